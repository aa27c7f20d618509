"""hunch wcet on firmware as it is written: objects, several tasks, libraries, recursion, stacks and limits."""

import json
import os
import shutil

from harness import HUNCH
from test_wcet import MACHINE, PROLOGUE, REALTIME, WcetTest

# Each is run by single steps, which checks the registers that it changed against those that the analysis expects.
FORMS = """cmpxchg %ecx,(%rdi); lock cmpxchg %rcx,8(%rdi); lock cmpxchg8b (%rdi); lock cmpxchg16b (%rdi); xadd %ecx,(%rdi)
    xchg %rax,%rdx; xchg %ecx,(%rdi); mul %ecx; imul %rcx; mulb %cl; imul $3,%ecx,%edx; xor %edx,%edx; or $1,%ecx; div %ecx
    cltq; cwtl; cbtw; cqto; cltd; cwtd; idiv %ecx; lahf; sahf; rdtsc; bswap %eax; bsf %ecx,%eax; bt $1,%eax; bts $9,%eax
    shld $3,%eax,%edx; rcl %eax; adc %eax,%edx; sbb %eax,%edx; setc %dl; cmovc %eax,%edx; neg %eax; movsbq %cl,%rdx
    movd %xmm0,%edx; pmovmskb %xmm0,%eax; cvttsd2si %xmm0,%rdx; pextrw $1,%xmm0,%edx; pcmpistri $0,%xmm1,%xmm0
    pcmpestri $0,%xmm1,%xmm0; fnstsw %ax; crc32b %cl,%eax; popcnt %ecx,%edx; mov %rdi,%rsi; lodsb; movsb; stosb; scasb; cmpsb
    movsl; mov %rdi,%rbx; xlat"""


class Soundness(WcetTest):
    def test_what_each_instruction_form_writes(self):
        lines = "\\n\\t".join(form.strip() for line in FORMS.splitlines() for form in line.split(";")).replace("%", "%%")
        self.analyse(f'_Alignas(16) char memory[512] = "text";\nint main(void) {{ char *at = memory;\n__asm__ volatile("{lines}" : "+D"(at) : : '
                     '"rax", "rbx", "rcx", "rdx", "rsi", "memory"); return 0; }', "--observe=step")

    def test_a_size_does_not_survive_cmpxchg(self):
        self.analyse('char to[4096], from[4096]; long word = 4000;\nint main(void) { __asm__ volatile("mov $8,%%eax\\n\\t'
                     'cmpxchg %%rcx,%0\\n\\tmov %%rax,%%rdx\\n\\tcall memcpy" : "+m"(word) : "D"(to), "S"(from) : "rax", "rcx", "rdx"); return 0; }', status=1)
        self.assertIn("is not a constant", self.result.stderr)

    def test_libm_is_bounded_from_its_code(self):
        calls = " + ".join(f"{name}(x)" for name in "sinf cosf expf logf exp2f log2f exp log floorf".split())
        findings = self.analyse(f"#include <math.h>\nvolatile float in[] = {{0, 1e-20f, 0.7f, 3, -100, 1e30f, INFINITY, NAN}}, out;\n"
                                f"void task(float x) {{ out = {calls} + powf(x, x); }}\n"
                                "int main(void) { for (int i = 0; i < 8; i++) task(in[i]); }", "-lm", "--entry=task", "--observe=step")
        self.assertGreater(findings["wcet_cycles"], 500)
        self.analyse("#include <string.h>\nchar text[9]; int main(void) { return strlen(text); }", status=1)
        self.assertIn("'strlen' has no stated cost", self.result.stderr)

    def test_libgcc_is_bounded_from_its_code(self):
        """Single steps hold each call against its function's bound."""
        source = """#include <math.h>
            typedef unsigned __int128 Wide;
            volatile Wide in[] = {1, 7, -7, 1ul << 63, (Wide)3 << 64, ((Wide)1 << 100) + 5, -((Wide)1 << 90) - 1}, out;
            volatile double real[] = {0, 1e-310, 0.3, 1e19, 1e38, INFINITY, NAN}, sum;
            void task(int i, int j) {
                __int128 a = in[i], b = in[j];
                out = in[i] / in[j], out = in[i] % in[j], out = a / in[j] + a / b + a % b, out = (__int128)in[j] / a;
                out = (__int128)in[i] % b + __builtin_popcountl(a);
                sum = (double)a + (float)b + (double)in[i] + (float)in[j];
                out = (__int128)real[i] + (Wide)real[j] + (__int128)(float)real[i] + (Wide)(float)real[j];
                _Complex double z = __builtin_complex((double)real[i], (double)real[j]);
                sum = __imag__(z * (z + 1) / (z - 1));
            }
            int main(void) { for (int i = 0; i < 49; i++) task(i / 7, i % 7); }"""
        findings = self.analyse(source, "--entry=task", "--observe=step", "-o", "program")
        symbols = self.execute("nm", "program").stdout.split()
        for name in "divti3 udivti3 modti3 umodti3 divmodti4 popcountdi2 floattidf floatuntisf fixunsdfti muldc3 divdc3".split():
            self.assertIn(f"__{name}", symbols)
        dearer = self.analyse(source, "--entry=task", self.machine(instructions={"bsr": 10000}))
        self.assertGreater(dearer["wcet_cycles"], findings["wcet_cycles"] + 40000)
        self.analyse("volatile double x; int main(void) { x = __builtin_powi(x, input); }", status=1)
        self.assertIn("'__powidf2' has no stated cost", self.result.stderr)


class Reach(WcetTest):
    def test_objects_and_archives_without_main(self):
        self.write("task.c", "void drive(int); int scale(int);\nvoid fast(void) { drive(scale(3)); }\n"
                   "void slow(void) { for (int i = 0; i < 9; i++) drive(scale(i)); }\n")
        self.write("scale.c", 'volatile int gain;\nint scale(int n) { _Pragma("loopbound min 0 max 5") while (gain) n++; return n; }\n')
        self.write("spare.c", "int spare(void) { return 1; }\n")
        self.hunch("-O2", "--objective=wcet", "-c", "task.c", "scale.c", "spare.c")
        self.execute("ar", "rcs", "libparts.a", "spare.o", "scale.o")
        machine = self.machine(externals={"drive": {"cycles": 100}})
        self.hunch("wcet", "task.o", "-L.", "-lparts", "--entry", "fast", "--entry", "slow", machine, "--json", "out.json")
        fast, slow = json.loads(self.read("out.json"))["tasks"]
        self.assertEqual((fast["entry"], slow["entry"]), ("fast", "slow"))
        self.assertTrue(100 < fast["wcet_cycles"] < 200 < 900 < slow["wcet_cycles"])
        self.hunch("wcet", "task.o", "libparts.a", "--entry", "fast", machine, "--deadline", int(fast["wcet_cycles"]))
        self.assertIn("over the deadline", self.hunch("wcet", "task.o", "libparts.a", "--entry", "fast", machine, "--deadline", 99, status=1).stderr)

    def test_a_makefile_s_link_gives_the_analysed_code(self):
        self.hunch("-O2", "--objective=wcet", "-c", REALTIME / "modbus.c")
        self.hunch("-O2", "--objective=wcet", "modbus.o", "-o", "linked")
        self.hunch("wcet", "modbus.o", "-o", "analysed")
        self.assertEqual(*(self.execute("objdump", "-d", name).stdout.partition("Disassembly")[2] for name in ("linked", "analysed")))

    def test_missing_facts_come_as_lines_to_paste(self):
        source = "int main(void) {\nwhile (output < input)\nwhile (output < input)\noutput++;\ndo output--;\nwhile (output);\n}"
        self.analyse(source, "-O0", status=1)
        lines = [line.split("--facts: ")[1] for line in self.result.stderr.splitlines() if "--facts: " in line]
        self.assertEqual(sorted(lines), [f"task.c:{line} loopbound min 0 max M" for line in (3, 4, 7)])
        self.write("facts", "\ufeff# bounds\r\n" + "\r\n".join(lines).replace("M", "3"))
        self.analyse(source, "--facts", "facts", "--observe")
        for text, message in (("task.c:5 loopbound min 0 max 3", "facts:1:1: error: no statement"), ("\nnonsense", "facts:2:1")):
            self.analyse(source, "--facts", self.write("facts", text).name, status=1)
            self.assertIn(message, self.result.stderr)

    def test_recursion_and_the_stack(self):
        for level in ("-O0", "-O2"):
            findings = self.analyse("static int fib(int n) { output = n; return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                                    "int main(void) { output = fib(10) + fib(4); }", level, "--observe")
            self.assertLess(findings["wcet_cycles"], 2 * findings["observed_cycles"])
            self.assertTrue(findings["observed_stack_bytes"] <= findings["stack_bytes"] < 2 * findings["observed_stack_bytes"])
        walk = 'static void walk(int n) {{ _Pragma("recursion depth {}") if (n) walk(n - 1), walk(n - 1); output++; }}\nint main(void) {{ walk(input); }}'
        self.analyse(walk.format(4), "--observe")
        self.analyse(walk.format(3), "--observe", status=1)
        self.assertIn("the run broke", self.result.stderr)
        self.assertIsNone(self.analyse("int main(void) { volatile char line[input]; line[0] = 1; }")["stack_bytes"])


class Tightness(WcetTest):
    def ratio(self, source, *flags):
        findings = self.analyse(source, "--observe", "--inline=none", *flags)
        return findings["wcet_cycles"] / findings["observed_cycles"]

    def test_triangular_nests(self):
        for inner in ("int j = 0; j < i; j++", "int j = i + 1; j < 40; j++", "int j = i; j > 0; j--"):
            self.assertLess(self.ratio(f"int main(void) {{ for (int i = 0; i < 40; i++) for ({inner}) output = j; }}"), 1.1, inner)

    def test_each_call_has_its_own_bound(self):
        self.assertLess(self.ratio("static void fill(int n) { for (int i = 0; i < n; i++) output = i; }\n"
                                   "int main(void) { fill(200); fill(2); fill(3); fill(4); }"), 1.1)

    def test_branches_that_exclude_each_other(self):
        source = ("static void work(void) {{ for (int i = 0; i < 99; i++) output = i; }}\nint main(void) {{ int mode = input;\n"
                  "if (mode == 1) work(); output = 0; if (mode < 0) work(); output = 1; if (mode {}) work(); }}")
        self.assertLess(self.ratio(source.format("> 2"), "-O0"), 1.1)
        calls = {function["name"]: function["calls"] for function in self.analyse(source.format("> 0"), "-O0")["functions"]}
        self.assertEqual(calls["work"], 2)

    def test_the_trip_that_only_breaks_is_not_counted(self):
        self.ratio('int main(void) { _Pragma("loopbound min 3 max 3") while (1) { if (output == input) break; output++; } }')

    def test_a_wide_gap_names_its_line(self):
        self.ratio('int main(void) { _Pragma("loopbound min 0 max 500") while (output < input)\noutput++; }')
        self.assertRegex(self.result.stdout, r"task.c:\d runs 50[01] times on the worst path, but ran [34] times")


class Limits(WcetTest):
    def test_the_code_budget_and_the_scratchpad_limit_inlining(self):
        source = REALTIME / "kalman.c"
        plain, free = self.analyse(source, "--inline=none"), self.analyse(source, "--no-reanalysis")
        budget = int(plain["code_bytes"] + free["code_bytes"]) // 2
        self.assertLess(budget, free["code_bytes"])
        for limit in (f"--code-budget={budget}", self.machine(scratchpad={**MACHINE["scratchpad"], "bytes": budget})):
            limited = self.analyse(source, "--no-reanalysis", limit)
            self.assertLessEqual(limited["code_bytes"], budget)
            self.assertLess(limited["wcet_cycles"], plain["wcet_cycles"])
        self.analyse(source, "--no-reanalysis", "--code-budget=10", status=1)
        self.assertIn("over the code budget", self.result.stderr)

    def test_a_budget_that_only_inlining_can_meet(self):
        source = REALTIME / "attitude.c"
        plain, rule = (self.analyse(source, f"--inline={policy}") for policy in ("none", "size:100"))
        self.assertLess(rule["code_bytes"], plain["code_bytes"])
        limited = self.analyse(source, "--no-reanalysis", f"--code-budget={rule['code_bytes']}")
        self.assertLess(limited["wcet_cycles"], plain["wcet_cycles"] / 2)

    def test_the_allowance_of_work_limits_trial_builds(self):
        """Each build runs the assembler once, and a wrapper counts the runs."""
        self.write("as", f'#!/bin/sh\necho >> "{self.directory}/builds"\nexec {shutil.which("as")} "$@"\n').chmod(0o755)

        def build(*flags):
            self.write("builds", "")
            self.execute("env", f"PATH={self.directory}:{os.environ['PATH']}", HUNCH, "wcet", "-O2", "--memory=flash",
                         REALTIME / "kalman.c", "--json", "out.json", *flags)
            return len(self.read("builds")), json.loads(self.read("out.json"))

        (_, plain), (many, _), (few, findings) = build("--inline=none"), build(), build("--param", "wcet-work=0")
        self.assertTrue(2 < few < many <= 8)
        self.assertGreater(build("--param", "wcet-work=30000")[0], many)
        self.assertLess(findings["wcet_cycles"], plain["wcet_cycles"])
        budget = int(plain["code_bytes"] + findings["code_bytes"]) // 2
        few, findings = build("--param", "wcet-work=0", f"--code-budget={budget}")
        self.assertLessEqual(few, 5)
        self.assertLessEqual(findings["code_bytes"], budget)
        self.assertLess(findings["wcet_cycles"], plain["wcet_cycles"])

    def test_a_deep_call_tree_does_not_run_away(self):
        functions = "".join(f"static void f{i + 1}(void) {{ f{i}(); output++; f{i}(); }}\n" for i in range(24))
        self.write("tree.c", f"{PROLOGUE}static void f0(void) {{ output++; }}\n{functions}int main(void) {{ f24(); }}")
        plain, inlined = (self.analyse(self.directory / "tree.c", *flags)["code_bytes"] for flags in (["--inline=none"], []))
        self.assertLess(inlined, 5 * plain)
