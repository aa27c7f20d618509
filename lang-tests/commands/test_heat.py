"""The passes that spend code where the time is expected to go. language/variants.c checks that they keep its meaning."""

import json
import re

from harness import ROOT, CommandTest

VARIANTS = ROOT / "lang-tests/language/variants.c"

INTERPRETER = """#include <stdio.h>
__attribute__((noinline)) unsigned run(const unsigned char *code, unsigned value) {
    for (;;) switch (*code++) { %s default: return value; }
}
int main(void) { printf("%%u", run((const unsigned char *)"\\1\\2\\3\\17\\20", 1)); }
""" % " ".join(f"case {n}: value = value * {2 * n + 1} + {n}; break;" for n in range(1, 17))


class Heat(CommandTest):
    def passed(self, name, *arguments):
        self.hunch("-w", "-O2", *arguments, "--remarks=remarks.json", "-o", "program")
        return [remark["message"] for remark in json.loads(self.read("remarks.json"))["remarks"]
                if remark["pass"] == name and remark["kind"] == "passed"]

    def subjects(self, name, *arguments):
        return {message.split("'")[1] for message in self.passed(name, *arguments)}

    def test_early_exits_are_split_off_unless_the_head_needs_the_frame(self):
        self.assertEqual(self.subjects("split", VARIANTS), {"fetch", "tally"})
        self.assertFalse(self.subjects("split", VARIANTS, "--inline=none"))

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

    def test_a_predicted_selection_stays_free_of_branches(self):
        self.write("order.c", "void order(int *v) { int a = v[0], b = v[1]; v[0] = a < b ? a : b; v[1] = a < b ? b : a; }")
        for seed in range(6):
            self.assertNotRegex(self.hunch("-O2", f"--predict=random:{seed}", "-S", "-o", "-", "order.c").stdout, r"\tj[^m]")

    def test_what_main_cannot_reach_is_cold_only_in_a_whole_program(self):
        self.write("a.c", "int spare(int n) { return n / 7; } int main(void) { return 0; }")
        self.write("b.c", "int spare(int); int other(void) { return spare(3); }")
        cold = lambda *arguments: [message for message in self.passed("heat", *arguments) if "for size" in message]
        self.assertRegex("".join(cold("a.c", "-lm")), "^'spare'")
        self.assertIn(" T spare", self.execute("nm", "program").stdout)
        self.assertEqual(cold("a.c", "b.c") + cold("-c", "a.c") + cold("-shared", "-fPIC", "a.c"), [])
