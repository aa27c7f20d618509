"""Each program in language/ checks itself; each case in rejected/ names the error that its first line must get."""

import re

from harness import GCC, ROOT, CommandTest

LEVELS = [["-O0"], ["-O1"], ["-O2"], ["-Os", "-g"], ["-O3", "-fPIC", "--predict=random:1", "--inline=random:1"]]
LIBRARIES = ["-lm", "-latomic"]


class Language(CommandTest):
    def check_program(self, source):
        self.execute(GCC, "-w", "-O2", source, "-o", "reference", *LIBRARIES)
        self.execute("./reference")
        for flags in LEVELS:
            with self.subTest(flags=flags):
                self.hunch("run", "-w", "--verify", *flags, source, *LIBRARIES)
        # The IR reads back as it was printed, and still is the program.
        self.hunch("-w", "-O2", "--emit=ir", source, "-o", "first.hir")
        self.assertEqual(self.hunch("--passes=", "--emit=ir", "first.hir").stdout, self.read("first.hir"))
        self.hunch("run", "first.hir", *LIBRARIES)
        self.hunch("-w", "-E", source, "-o", "preprocessed.i")
        self.hunch("run", "-w", "preprocessed.i", *LIBRARIES)

    def check_cases(self, path):
        for case in path.read_text().split("// error: ")[1:]:
            message, source = case.split("\n", 1)
            with self.subTest(source=source):
                self.write("case.c", source)
                errors = self.hunch("-c", "case.c", status=1).stderr
                self.assertRegex(errors, r"(?m)^case\.c:1:\d+: error: .*" + re.escape(message))
                self.assertIn("^", errors)
                self.assertFalse((self.directory / "case.o").exists())


for program in (ROOT / "lang-tests/language").glob("*.c"):
    setattr(Language, f"test_{program.stem}", lambda self, source=program: self.check_program(source))
for cases in (ROOT / "lang-tests/rejected").glob("*.cases"):
    setattr(Language, f"test_rejected_{cases.stem}", lambda self, path=cases: self.check_cases(path))
