"""A seeded slice of both generators, through every setting of their rotations."""

import sys

from harness import GCC, HUNCH, ROOT, CommandTest


class Generated(CommandTest):
    def compare(self, kind, *options, hunch=HUNCH, status=0):
        return self.execute(sys.executable, ROOT / "tools/generators/compare.py", kind, "--hunch", hunch, "--jobs", 1,
                            "--keep", "kept", *options, status=status).stdout

    def test_programs(self):
        self.assertIn("320 tried, 0 differ", self.compare("programs", "--count", 320, "--batch", 40))

    def test_abi(self):
        self.assertIn("360 tried, 0 differ", self.compare("abi", "--count", 360, "--batch", 60))

    def test_unions_of_long_double_travel_as_under_gcc(self):
        declarations = ("union __attribute__((packed)) loose { long double x; };\n"
                        "union outer { long words[2]; union { long n; long double x; } inner; };\n"
                        "long f(union outer a, union loose b, long, long, long, long, long, long, long last, union loose c)")
        self.write("callee.c", declarations + "{ return a.words[1] + b.x + last + c.x; }")
        self.write("caller.c", declarations + "; int main(void) { union loose x = {20}, y = {4000};"
                   "return f((union outer){{0, 1}}, x, 0, 0, 0, 0, 0, 0, 300, y) != 4321; }")
        for ours, theirs in ("caller", "callee"), ("callee", "caller"):
            self.execute(GCC, "-w", "-c", f"{theirs}.c")
            self.hunch("run", "-O2", f"{ours}.c", f"{theirs}.o")

    def test_programs_are_well_defined(self):
        self.assertIn("100 tried, 0 differ", self.compare("programs", "--count", 100, "--sanitize"))

    def test_a_wrong_compiler_is_caught_and_its_program_kept(self):
        wrong = self.write("wrong", f'#!/bin/sh\nexec "{HUNCH}" -funsigned-char "$@"\n')
        wrong.chmod(0o755)
        self.assertRegex(self.compare("programs", "--count", 30, "--setting=-O0", hunch=wrong, status=1), r"^seed \d+, -O0")
        [kept] = self.directory.glob("kept/*/program.c")
        self.assertEqual(kept.read_text().count("u64 case_"), 1)
        self.assertIn("-O0 program.c", (kept.parent / "commands").read_text())
