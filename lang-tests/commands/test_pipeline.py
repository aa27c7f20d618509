"""hunch's decisions reach the machine code."""

import json
import re
import sys

from harness import GCC, HUNCH, ROOT, CommandTest

BRANCH = """hunch-ir 1
function @f (i32) void {
entry:
    %n = i32 parameter index 0
    %test = bool equal %n, i32 7
    branch %test to yes P, no Q predicted
yes:
    call @on_true as () void
    jump to end
no:
    call @on_false as () void
    jump to end
end:
    call @after as () void
    return
}
symbol @on_true external function
symbol @on_false external function
symbol @after external function
"""

CALLS = """void sink(int);
static int tiny(int n) { return n + 1; }
void bulky(int n) { %s }
int total(int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += tiny(values[i]);
    bulky(sum);
    return sum;
}
""" % " ".join(f"sink(n * {i});" for i in range(80))


class Decisions(CommandTest):
    def assembly(self, *arguments):
        return self.hunch("-S", "-o", "-", *arguments).stdout

    def test_flipping_a_probability_flips_the_block_order(self):
        for probability, first in ((0.9, "on_true"), (0.1, "on_false")):
            self.write("branch.hir", BRANCH.replace("P", str(probability)).replace("Q", str(1 - probability)))
            self.assertEqual(re.search(r"on_\w+", self.assembly("-O2", "--passes=", "branch.hir")).group(), first)

    def test_the_forest_decides_and_gcc_does_not(self):
        self.write("calls.c", CALLS)
        assembly = self.assembly("-O2", "calls.c", "--remarks=remarks.json")
        decisions = {remark["message"].split("'")[1]: (remark["kind"], remark["reason"])
                     for remark in json.loads(self.read("remarks.json"))["remarks"] if remark["pass"] == "inline"}
        self.assertEqual(decisions, {"tiny": ("passed", "no larger than its call"), "bulky": ("missed", "forest's vote")})
        self.assertRegex(assembly, r"call\s+bulky")
        self.assertNotIn("tiny", assembly)
        # GCC would inline this one if it were allowed to.
        self.assertRegex(self.assembly("-O2", "calls.c", "--no-inline-at=calls.c:7:16"), r"call\s+tiny")
        self.assertNotIn("tiny", self.assembly("-O2", "calls.c", "--inline=backend"))

    def test_a_hinted_loop_is_still_vectorized(self):
        self.write("loop.c", "void f(int *a, int n) { for (int i = 0; __builtin_expect_with_probability(i < n, 1, 0.99); i++) a[i] += 3; }")
        self.assertIn("paddd", self.assembly("-O3", "loop.c"))

    def test_a_clamp_with_one_test_stays_a_branch(self):
        self.write("clamp.c", "void f(char *out, int *in, int n) { for (int i = 0; i < n; i++) { int x = in[i] * 77 >> 8;"
                   "if ((unsigned)x > 255) { if (x < 0) x = 0; else x = 255; } *out = x; out += in[i + 1]; } }")
        self.assertNotIn("cmov", self.assembly("-O2", "clamp.c"))

    def test_the_most_negative_integer_has_a_magnitude(self):
        for negation in "-n", "0 - n", "n * -1":
            self.write("digits.c", "static int digits(unsigned long n) { return 1 + (n > 9) + (n > 99); }\n"
                       f"int width(long n) {{ if (n < 0) n = {negation}; return digits(n); }}\n"
                       "int (*volatile call)(long) = width; int main(void) { return call(-__LONG_MAX__ - 1) != 3; }")
            self.hunch("run", "-O2", "digits.c")

    def test_noclone_and_noipa_keep_a_function_whole(self):
        for attribute in "noinline, noclone", "noipa":
            self.write("whole.c", f"static int twice(int n) {{ return 2 * n; }} __attribute__(({attribute})) static int f(int unused, int *p)"
                       "{ return twice(*p); } int g(int *p) { return f(1, p) + 1; }")
            assembly = self.assembly("-O2", "whole.c")
            self.assertRegex(assembly, r"(?s)\$1, %edi.*call\s\*?f[@\n]")
            self.assertNotIn("twice", assembly)

    def test_a_very_wide_switch_finds_every_case(self):
        cases = "".join(f"case {3 * n - 4000}: return {n % 7 + 1};" for n in range(4200))
        self.write("wide.c", f"int pick(int n) {{ switch (n) {{ {cases} }} return 0; }}\n"
                   "int main(void) { for (int n = -9; n < 12609; n++) "
                   "if (pick(n - 4000) != (n < 0 || n > 12597 || n % 3 ? 0 : n / 3 % 7 + 1)) return 1; return 0; }")
        for level in ("-O0", "-O2"):
            self.hunch("run", level, "wide.c")

    def test_gcc_still_sees_idioms(self):
        self.write("idioms.c", "unsigned swapped(unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }\n"
                   "int rows(int (*table)[256], long i, long j) { return table[1][i] + table[2][j]; }")
        self.assertRegex(self.assembly("-O2", "idioms.c"), r"(?s)bswap.*\s1024\(%rdi,")

    def test_a_fresh_struct_is_cleared_and_copied_without_a_stall(self):
        self.write("a.c", "#include <string.h>\nstruct mark { long index, line, rest[14]; };\n"
                   "void step(struct mark *to, struct mark *from) { from->index++; *to = *from; }\n"
                   "void reset(struct mark *mark) { memset(mark, 0, sizeof *mark); }")
        slow = r"movdqu\s+\(%rsi\)", "rep stos"
        plain = self.assembly("-O2", "--disable-pass=forwarding", "--disable-pass=clears", "a.c")
        for pattern in slow:
            self.assertRegex(plain, pattern)
            self.assertNotRegex(self.assembly("-O2", "a.c"), pattern)

    def test_every_known_library_function_compiles(self):
        table = (ROOT / "src/ir/library.c").read_text()
        kinds = dict(zip("vilLzfdepPsS", ["void", "int", "long", "long long", "unsigned long", "float", "double", "long double",
                                          "void *", "const void *", "char *", "const char *"]))
        known = re.findall(r'(?:BUILTIN|PLAIN)\("(\w+)", "(\w+)"', table)
        for suffix, letter in (("f", "f"), ("", "d"), ("l", "e")):
            known += [(name + suffix, letter * (2 if form == "UNARY" else 3)) for form, name in re.findall(r'(UNARY|BINARY)\("(\w+)"', table)]
            known += [(row[0] + suffix, row[1 + "fde".index(letter)]) for row in re.findall(r'MATH\("(\w+)", "(\w+)", "(\w+)", "(\w+)"', table)]
        self.assertGreater(len(known), 130)
        self.write("all.c", "".join(
            f"{kinds[shape[0]]} use_{name}({', '.join(f'{kinds[letter]} a{i}' for i, letter in enumerate(shape[1:])) or 'void'}) "
            f"{{ return __builtin_{name}({', '.join(f'a{i}' for i in range(len(shape) - 1))}); }}\n" for name, shape in known))
        for flags in (["-O0"], ["-O2"], ["-O2", "-ffast-math"]):
            self.hunch("-c", *flags, "all.c")
        self.assertRegex(self.assembly("-O2", "all.c"), r"\bsqrtsd\b")


class Passes(CommandTest):
    def after(self, passes, source):
        self.write("a.c", source)
        return re.sub(r" at \S+", "", self.hunch("--verify", f"--passes={passes}", "--emit=ir", "a.c").stdout)

    def test_each_pass_does_its_job(self):
        promoted = self.after("promote", "int f(int n) { int sum = 0; while (n) sum += n--; return sum; }")
        self.assertEqual((promoted.count("phi"), promoted.count("slot")), (2, 0))
        self.assertIn("return i32 12", self.after("promote,constants", "int f(void) { int a = 3, b; if (a > 2) b = a * 4; else b = 0; return b; }"))
        self.assertEqual(self.after("promote,values", "int f(int a, int b) { return a * b + b * a; }").count("multiply"), 1)
        self.assertNotIn("phi", self.after("promote,dead-code", "void g(void); void f(void) { for (int i = 0;; i++) g(); }"))
        self.assertNotIn("b1:", self.after("cfg", "void g(void); void f(void) { goto a; b: g(); return; a: goto b; }"))

    def test_the_verifier_names_the_fault(self):
        for old, new, message in [("equal %n, i32 7", "equal %n, i64 7", "one type"), ("call @after as () void", "call @after, %n as () void", "signature"),
                                  ("%n, i32 7", "%m, i32 7", "never defined"), ("hunch-ir 1", "hunch-ir 9", "formats 1 to 3"),
                                  ("    %test", "    %a = i32 add %b, %n\n    %b = i32 add %n, %n\n    %test", "dominate")]:
            self.write("bad.hir", BRANCH.replace(" P", "").replace(" Q", "").replace(old, new, 1))
            self.assertRegex(self.hunch("-c", "bad.hir", status=1).stderr, r"bad\.hir.*error: .*" + message)


class RealCode(CommandTest):
    def test_a_configure_script_can_ask_for_the_toolchain_s_files(self):
        for question in (["--print-prog-name", "ld"], ["--print-file-name", "libc.so"], ["-print-prog-name=as"]):
            self.assertEqual(self.hunch(*question).stdout, self.execute(GCC, *question).stdout)

    def test_csmith_programs_agree_with_gcc(self):
        self.execute(sys.executable, ROOT / "tools/differential/differential.py", "--hunch", HUNCH, "--count", "19", "--jobs", "1",
                     "--keep", self.directory)

    def test_libraries_print_what_gcc_s_builds_print(self):
        sys.path.insert(0, str(ROOT / "tools/corpus"))
        import library_workloads

        wanted = {"jpeg-decode", "truetype", "vorbis", "xxhash-bulk", "duktape-objects"}
        programs = [program for program in library_workloads.programs() if program.name in wanted]
        self.assertEqual(len(programs), len(wanted))
        for program in programs:
            outputs = []
            for compiler in ([GCC, "-O0"], [HUNCH, "-O2", "--verify"]):
                flags = [flag for flag in program.compile_flags if flag != "-DSTBI_NO_SIMD"]  # as the library comes
                self.execute(*compiler, "-w", *flags, *program.sources, "-o", "program", *program.link_flags)
                outputs.append(self.execute("env", "-C", program.directory, self.directory / "program", *program.arguments).stdout)
            self.assertTrue(outputs[0])
            self.assertEqual(outputs[0], outputs[1], program.name)
