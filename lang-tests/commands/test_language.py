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


class Overflow(CommandTest):
    def test_every_mix_with_128_bits_agrees_with_gcc(self):
        types = ["int", "unsigned long", "__int128", "unsigned __int128"]
        cases = "".join(f'{{ {result} r; int over = __builtin_{name}_overflow(({left})a, ({right})b, &r); printf("%d%lx ", over, (long)(r % 997)); }}\n'
                        for name in ("add", "sub", "mul") for left in types for right in types[1:3] for result in types[::2] + types[3:])
        self.write("a.c", "#include <stdio.h>\nstatic unsigned __int128 edge(int n) { unsigned __int128 x = (unsigned __int128)1 << "
                   "(int[]){0, 63, 64, 127}[n % 4]; x += n / 4 % 3 - 1; return n < 12 ? x : -x; }\n"
                   f"int main(void) {{ for (int i = 0; i < 576; i++) {{ unsigned __int128 a = edge(i % 24), b = edge(i / 24);\n{cases} }} }}")
        self.execute(GCC, "a.c")
        self.assertTrue(self.hunch("run", "-O1", "--verify", "a.c").stdout == self.execute("./a.out").stdout)
