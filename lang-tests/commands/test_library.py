"""The installed library: its interface and its namespace."""

import os
import re
import shlex

from harness import BUILD, GCC, ROOT, CommandTest

TWICE = "int main(int count, char **words) { return count * 2; }"


class Library(CommandTest):
    def setUp(self):
        super().setUp()
        self.prefix = prefix = self.directory / "prefix"
        self.execute("make", "-s", "-C", ROOT, "install", f"BUILD={os.path.relpath(BUILD, ROOT)}", f"PREFIX={prefix}",
                     environment={"MAKEFLAGS": "", "MAKELEVEL": ""})
        self.environment = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
        self.write("twice.c", TWICE)

    def flags(self, *options):
        return shlex.split(self.execute("pkg-config", "--cflags", *options, "hunch", environment=self.environment).stdout)

    def test_the_manual_s_examples(self):
        examples = re.findall(r"(?s)```c\n(.*?)```\n\n```sh\n(.*?)```", (ROOT / "docs/library.md").read_text())
        printed = (r"add (%\d+), \1", r"(?s)scale:.*\(%rdi,%rdi,2\)", r"(?s)\A(?!.*call @abort.*call @abort).* 0\.001, .*call @abort")
        for (source, commands), expected in zip(examples, printed, strict=True):
            self.write(commands.split()[1], source)
            self.assertRegex(self.execute("sh", "-ec", commands, environment=self.environment).stdout, expected)
        self.hunch("run", "-O2", "--add-pass=values:./my_pass", "twice.c", "--", "a", "b", status=6)

    def test_the_programs_of_the_first_manual_build_unchanged(self):
        stored = ROOT / "lang-tests/library/0.1.0"
        self.hunch(stored / "my_pass.c", "-o", "my_pass", *self.flags("--libs"))
        self.assertRegex(self.hunch("-O2", "--add-pass=values:./my_pass", "--emit=ir", "twice.c").stdout, r"add (%\d+), \1")
        self.hunch(stored / "embed.c", "-o", "embed", *self.flags("--libs", "--static"))
        self.assertRegex(self.execute("./embed", environment=self.environment).stdout, r"(?s)scale:.*\(%rdi,%rdi,2\)")

    def test_a_host_keeps_its_names_and_outlives_errors(self):
        self.execute(GCC, ROOT / "lang-tests/library/host.c", "-o", "host", *self.flags("--libs", "--static"))
        (self.directory / "temporary").mkdir()
        ran = self.execute("./host", environment={**self.environment, "TMPDIR": "temporary"})
        self.assertEqual((ran.stdout, ran.stderr), ("buffered\nalive\nexit handler\n", ""))
        self.assertEqual(os.listdir(self.directory / "temporary"), [])
        self.write("user.c", "int scale(int); int other(int x) { return x; } int main(void) { return scale(6); }")
        self.hunch("run", "user.c", "scale.o", status=41)
        self.write("user.c", "int total(int), seen; void skipped(int i) { seen = i; } int main(void) { return total(6) * 10 + seen; }")
        self.hunch("run", "user.c", "total.o", status=123)

    def test_one_header_is_installed_and_every_symbol_has_the_prefix(self):
        self.assertEqual(os.listdir(self.prefix / "include/hunch"), ["library.h"])
        names = self.execute("nm", "--defined-only", "--extern-only", "--format=just-symbols", "prefix/lib/libhunch.a").stdout.split()
        self.assertIn("hunch_read_module", names)
        self.assertEqual([name for name in names if not name.startswith("hunch_")], [])
