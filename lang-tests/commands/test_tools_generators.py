"""A seeded slice of each generator, through every setting of their rotations."""

import sys

from harness import GCC, HUNCH, ROOT, CommandTest


class Generated(CommandTest):
    def compare(self, kind, *options, hunch=HUNCH, status=0):
        return self.execute(sys.executable, ROOT / "tools/generators/compare.py", kind, "--hunch", hunch, "--jobs", 1,
                            "--keep", "kept", *options, status=status).stdout

    def gcc_with(self, flag):
        """A stand-in for hunch. Its arguments start with -w --verify."""
        script = self.write("stand-in", f'#!/bin/sh\nshift 2\nexec {GCC} -w "$@" {flag}\n')
        script.chmod(0o755)
        return script

    def test_programs(self):
        self.assertIn("320 tried, 0 differ", self.compare("programs", "--count", 320, "--batch", 40))

    def test_abi(self):
        self.assertIn("360 tried, 0 differ", self.compare("abi", "--count", 360, "--batch", 60))

    def test_systems(self):
        self.assertIn("400 tried, 0 differ", self.compare("systems", "--count", 400, "--batch", 50))

    def test_systems_ask_for_no_more_than_gcc_gives(self):
        self.assertIn("100 tried, 0 differ", self.compare("systems", "--count", 100, "--setting=--system -O2 -fstack-protector-strong",
                                                          hunch=self.gcc_with("-fno-tree-switch-conversion")))

    def test_more_stack_and_less_protection_are_differences(self):
        for topic, lost in (("tail_calls", "-fno-optimize-sibling-calls"), ("fortified_calls", "-U_FORTIFY_SOURCE"),
                            ("protected_frames", "-fno-stack-protector")):
            self.assertIn(f"({topic})", self.compare("systems", "--count", 100, "--topic", topic, "--setting=--system -O2 -fstack-protector-strong "
                                                     "-D_FORTIFY_SOURCE=2", hunch=self.gcc_with(lost), status=1))

    def test_programs_are_well_defined(self):
        self.assertIn("100 tried, 0 differ", self.compare("programs", "--count", 100, "--sanitize"))

    def test_a_wrong_compiler_is_caught_and_its_program_kept(self):
        wrong = self.write("wrong", f'#!/bin/sh\nexec "{HUNCH}" -funsigned-char "$@"\n')
        wrong.chmod(0o755)
        self.assertRegex(self.compare("programs", "--count", 30, "--setting=-O0", hunch=wrong, status=1), r"^seed \d+, -O0")
        [kept] = self.directory.glob("kept/*/program.c")
        self.assertEqual(kept.read_text().count("u64 case_"), 1)
        self.assertIn("-O0 program.c", (kept.parent / "commands").read_text())
