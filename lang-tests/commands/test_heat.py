"""The passes that spend code where the time is expected to go. language/variants.c and reshaped.c check that they keep its meaning."""

import json
import re
import shutil

from harness import ROOT, PassTest

VARIANTS = ROOT / "lang-tests/language/variants.c"
RESHAPED = ROOT / "lang-tests/language/reshaped.c"

INTERPRETER = """#include <stdio.h>
__attribute__((noinline)) unsigned run(const unsigned char *code, unsigned value) {
    for (;;) switch (*code++) { %s default: return value; }
}
int main(void) { printf("%%u", run((const unsigned char *)"\\1\\2\\3\\17\\20", 1)); }
""" % " ".join(f"case {n}: value = value * {2 * n + 1} + {n}; break;" for n in range(1, 17))


UNWOUND = r"""#include <execinfo.h>
#include <stdio.h>
static int depth;
__attribute__((noinline)) void count_frames(void) { void *frames[32]; depth = backtrace(frames, 32); }
void (*rarely)(void) = count_frames;
__attribute__((noinline)) long inner(long a, long b, long c, long d) {
    if (__builtin_expect(a == 1, 0))
        rarely();
    return a * b - c * d;
}
__attribute__((noinline)) long outer(long a, long b, long c) { return __builtin_expect(a == 1, 0) ? inner(a, b, c, 7) * b + c : 0; }
int main(int count, char **words) {
    count_frames();
    int here = depth;
    long result = outer(count, count + 1, count + 2);
    printf("%ld %d", result, depth - here);
}
"""


class Heat(PassTest):
    def test_a_profile_puts_the_likeliest_cases_first(self):
        self.write("kinds.c", """#include <stdio.h>
            __attribute__((noinline)) void show(int kind) {
                switch (kind) { case 1: putchar('a'); break; case 2: puts("b"); break; case 5 ... 7: printf("%d", kind); break;
                                case 9: fflush(stdout); break; default: fputs("??", stdout); }
            }
            int main(void) { for (const char *kind = "\\6\\2\\5\\2\\7\\6\\2\\5\\2\\3\\1"; *kind; kind++) show(*kind); }""")
        printed = self.hunch("run", "-O2", "-fprofile-generate=kinds.profile", "kinds.c").stdout
        tested = [message.split(":")[0] for message in self.passed("switches", "kinds.c", "-fprofile-use=kinds.profile", "--verify")]
        self.assertEqual(tested, ["tested case 5 first", "tested case 2 first"])
        self.assertEqual(self.execute("./program").stdout, printed)
        self.assertEqual(printed, "6b\n5b\n76b\n5b\n??a")

    def test_an_interpreters_table_holds_addresses_where_a_loader_fills_them_in(self):
        self.write("interpreter.c", INTERPRETER)
        for options, entry in (((), ".quad"), (("-g",), ".quad"), (("-fPIC",), ".quad"), (("-ffreestanding",), ".long")):
            assembly = self.hunch("-O2", *options, "-S", "-o", "-", "interpreter.c").stdout
            self.assertEqual(set(re.findall(r"(\.\w+)\s+\.L\d+(?:-\.L\d+)?\n", assembly)), {entry}, options)

    def test_early_exits_are_split_off_unless_the_head_needs_the_frame(self):
        self.assertFalse(self.subjects("split", VARIANTS))
        self.hunch("-w", "-O2", "-fprofile-generate", VARIANTS)
        self.execute("./a.out")
        self.assertEqual(self.subjects("split", VARIANTS, "-fprofile-use"), {"fetch", "tally"})
        self.assertFalse(self.subjects("split", VARIANTS, "-fprofile-use", "--inline=none"))

    def test_a_function_pointer_argument_becomes_a_direct_call(self):
        self.assertEqual(self.subjects("specialise", VARIANTS), {"fold"})
        module = self.hunch("-w", "-O2", "--emit=ir", VARIANTS).stdout
        self.assertNotRegex(module, r"call %\w+")

    def test_a_switch_skips_its_constant_table(self):
        self.assertEqual(self.subjects("tables", VARIANTS), {"labels", "kinds"})

    def test_each_case_gets_its_own_dispatch(self):
        self.write("interpreter.c", INTERPRETER)
        jumps = [len(re.findall(r"jmp\s+\*", self.hunch(level, "-S", "-o", "-", "interpreter.c").stdout)) for level in ("-O2", "-Os")]
        self.assertGreater(jumps[0], 10)
        self.assertEqual(jumps[1], 1)
        value = 1
        for n in (1, 2, 3, 15, 16):
            value = value * (2 * n + 1) + n
        self.assertEqual(self.hunch("run", "-O2", "-g", "interpreter.c").stdout, str(value))

    def test_loops_past_the_budget_are_not_vectorized(self):
        loop = "void add%d(int *a, int *b, int n) { for (int i = 0; i < n; i++) a[i] += (b[i] ^ %d) + (b[i] >> 3) - (a[i] & 7) + (a[i] << 2); }\n"
        self.write("loops.c", "".join(loop % (n, n) for n in range(1, 41)))
        vectorized = {}
        for level in ("-O2", "-O3"):
            assembly = self.hunch(level, "-S", "-o", "-", "loops.c").stdout
            vectorized[level] = sum("paddd" in function for function in assembly.split(".globl"))
            self.assertNotIn(";;", assembly)
        self.assertEqual(vectorized["-O2"], len(self.passed("heat", "-c", "loops.c")))
        self.assertTrue(0 < vectorized["-O2"] < vectorized["-O3"] == 40, vectorized)

    def test_what_main_cannot_reach_is_cold_only_in_a_whole_program(self):
        self.write("a.c", "int spare(int n) { return n / 7; } int main(void) { return 0; }")
        self.write("b.c", "int spare(int); int other(void) { return spare(3); }")

        def cold(*arguments):
            return [message for message in self.passed("heat", *arguments) if "for size" in message]

        self.assertRegex("".join(cold("a.c", "-lm")), "^'spare'")
        self.assertIn(" T spare", self.execute("nm", "program").stdout)
        self.assertEqual(cold("a.c", "b.c") + cold("-c", "a.c") + cold("-shared", "-fPIC", "a.c"), [])

    def test_a_nest_of_constant_loops_folds_away(self):
        self.assertNotRegex(self.body("neighbours", RESHAPED), "phi|branch")
        self.assertRegex(self.body("neighbours", RESHAPED, "--disable-pass=unroll"), "phi")
        self.assertGreaterEqual(self.functions("unroll", RESHAPED, "-O3"), {"neighbours", "first_above", "two_in_a_row", "wrapping", "tangled"})

    def test_unrolling_keeps_to_its_budget(self):
        loop = "int sum%d(int *a) { int s = 0; for (int i = 0; i < 8; i++) s = s * a[3 * i] + %d; return s; }\n"
        self.write("loops.c", "".join(loop % (n, n) for n in range(1, 101)))
        rolled = {level: self.hunch(level, "--emit=ir", "loops.c").stdout.count("branch") for level in ("-O2", "-O3", "-Os")}
        self.assertTrue(rolled["-O3"] < rolled["-O2"] < rolled["-Os"] == 100, rolled)

    def test_only_branching_recursion_is_inlined(self):
        self.assertEqual(self.subjects("recursion", RESHAPED), {"fibonacci", "visit"})

    def test_a_small_loop_does_not_straddle_a_line(self):
        loop = "long walk%d(long *p, long n) { %s while ((p = (long *)*p)) n = n * 33 + p[1] + (p[2] ^ n >> 3); return n; }\n"
        self.write("walks.c", "".join(loop % (n, "n ^= n >> p[3];" * n) for n in range(12)))
        self.hunch("-O2", "-c", "walks.c")
        jumps = re.findall(r"(?m)^ +(\w+):\s+jne +(\w+)", self.execute("objdump", "-d", "--no-show-raw-insn", "walks.o").stdout)
        loops = [(int(start, 16), int(end, 16) + 1) for end, start in jumps if int(start, 16) < int(end, 16)]
        self.assertEqual([start // 64 == end // 64 for start, end in loops], [True] * 12)
        self.assertNotIn("[c=", self.hunch("-O2", "-S", "-o", "-", "walks.c").stdout)

    def test_heat_goes_to_the_inner_loop_and_follows_a_profile(self):
        self.write("a.c", """#include <stdio.h>
__attribute__((noinline)) void complain(int n) { for (int i = 0; i < n; i++) fprintf(stderr, "bad\\n"); }
__attribute__((noinline)) unsigned hash(const char *s) { unsigned h = 0; while (*s) h = h * 31 + *s++; return h; }
int main(int count, char **words) { for (int i = 1; i < count; i++) if (!hash(words[i])) return 1; complain(5 * (count == 1)); }
""")
        regions = json.loads(self.hunch("-O2", "--emit=regions", "a.c").stdout)["regions"]
        self.assertEqual(max(regions, key=lambda region: region["heat"])["function"], "hash")
        self.hunch("run", "-O2", "-fprofile-generate=counts", "a.c")
        regions = json.loads(self.hunch("-O2", "--emit=regions", "-fprofile-use=counts", "a.c").stdout)["regions"]
        self.assertEqual(max(regions, key=lambda region: region["measured"])["function"], "complain")
        self.assertEqual({region["heat"] for region in regions if region["function"] == "hash"}, {0})

    def test_a_damaged_heat_model_is_refused(self):
        shutil.copytree(ROOT / "models", self.directory / "models")
        self.write("models/heat.safetensors", (ROOT / "models/heat.safetensors").read_bytes()[:-100])
        self.assertIn("heat.safetensors", self.hunch("-O2", "--models=models", "-c", RESHAPED, status=1).stderr)
        (self.directory / "models/heat.safetensors").unlink()
        self.write("models/heat.json", (ROOT / "lang-tests/formats/0.1.0/models/heat.json").read_text().replace('"rank"', '"rang"'))
        self.assertRegex(self.hunch("-O2", "--models=models", "-c", RESHAPED, status=1).stderr, 'heat.json: "rank" needs a number')
        self.hunch("-O2", "--models=models", "--heat=branches", "-w", "-c", RESHAPED)


class Measured(PassTest):
    def test_what_follows_a_long_loop_is_not_taken_for_cold(self):
        self.write("a.c", "#include <string.h>\nstatic char text[40000];\nvolatile int marks;\nint main(int count, char **words) {\n"
                   "for (int i = 0; i < 39998 + count; i++) text[i] = \"a<!b\"[i % 4];\n"
                   'for (char *next = text; *next; next++) if (!strncmp(next, "<!", 2)) marks++;\n}\n')
        self.hunch("-O2", "-fprofile-generate", "a.c")
        self.execute("./a.out")
        self.assertNotIn("strncmp", self.hunch("-O2", "-fprofile-use", "-S", "a.c", "-o", "-").stdout)  # only hot code has it inline

    def test_a_loop_that_a_switch_seems_to_leave_is_not_taken_for_cold(self):
        for leave in ("return", "exit"):
            self.write("a.c", "#include <stdlib.h>\n#include <string.h>\nvolatile int marks, kind;\nconst char *volatile text = \"<!\";\n"
                       "int main(void) { for (;;) { switch (kind) { case 0: break;\n"
                       + "".join(f"case {n}: marks = {n}; {leave}({n - 4});\n" for n in range(1, 7)) + f"default: {leave}(9); }}\n"
                       'if (!strncmp(text, "<!", 2) && ++marks == 100000) kind = 4; } }\n')
            (self.directory / "hunch.profile").unlink(missing_ok=True)
            self.hunch("-O2", "-fprofile-generate", "a.c")
            self.execute("./a.out")
            self.hunch("-O2", "-fprofile-use", "--disable-pass=switches", "-save-temps", "a.c")
            self.assertNotIn("strncmp", self.read("a.s"))
            self.execute("./a.out")


class Partitions(PassTest):
    def test_a_shared_string_is_compared_inline_and_keeps_its_one_address(self):
        self.write("a.c", """#include <string.h>
            static inline const char *mark(void) { return "<!"; }
            const char *volatile text = "<!";
            __attribute__((cold, noinline)) const char *elsewhere(void) { return mark(); }
            int main(int count, char **words) {
                int marks = 0;
                for (int i = 0; i < 1000 * count; i++) marks += !strncmp(text, "<!", 2);
                return marks != 1000 || mark() != elsewhere() || memchr(mark(), '<' * count, 2) != elsewhere();
            }""")
        self.hunch("-O2", "-save-temps", "a.c")
        self.assertNotIn("strncmp", self.read("a.s"))
        self.execute("./a.out")


class MeasuredInlining(PassTest):
    def test_a_profile_keeps_the_layers_of_an_abstraction_inlined(self):
        triad = ROOT / "lang-tests/bench/triad.c"
        self.hunch("-O2", "-fprofile-generate", triad)
        self.execute("./a.out", "2000")
        self.hunch("-O2", "-fprofile-use", triad)
        self.assertNotRegex(self.execute("nm", "a.out").stdout, "forall|triad_")
