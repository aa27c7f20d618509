"""The installed library: its interface, its namespace, and programs that were written for version 0.1.0."""

import os
import re
import shlex

from harness import BUILD, GCC, ROOT, CommandTest

OLD = ROOT / "lang-tests/formats/0.1.0"
TWICE = "int main(int count, char **words) { return count * 2; }"


def uses_of_old_names():
    """For each header of 0.1.0, C that needs every name which it declared, and each symbol under its type."""
    uses, includes = {}, {}
    for line in (OLD / "names.txt").read_text().splitlines():
        kind, *words = [word.replace(":", " ") for word in line.split()]
        if kind == "header":
            header = words[0]
            own = uses[header] = []
        elif kind == "includes":
            includes[header] = words
        elif kind == "macros":
            own += [f"#ifndef {name}\n#error {name} is gone\n#endif" for name in words]
        elif kind == "enumerators":
            own += [f"(void)(char[{name} * 0 + 1]){{0}};" for name in words]
        elif kind == "types":
            own += [f"(void)({name} *)0;" for name in words]
        elif kind == "fields":
            own += [f"(void)sizeof(({words[0]} *)0)->{name};" for name in words[1:]]
        else:
            own += [f"kept = (const void *)&{words[0]};",
                    f'_Static_assert(__builtin_types_compatible_p(__typeof__({words[0]}), {" ".join(words[1:])}), "{words[0]}");']

    def reached(header):
        return {header}.union(*map(reached, includes.get(header, [])))

    return {header: [use for each in sorted(reached(header)) for use in uses[each]] for header in uses}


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
        for (source, commands), expected in zip(examples, (r"add (%\d+), \1", r"(?s)scale:.*\(%rdi,%rdi,2\)"), strict=True):
            self.write(commands.split()[1], source)
            self.assertRegex(self.execute("sh", "-ec", commands, environment=self.environment).stdout, expected)
        self.hunch("run", "-O2", "--add-pass=values:./my_pass", "twice.c", "--", "a", "b", status=6)

    def test_a_host_keeps_its_names_and_outlives_errors(self):
        self.execute(GCC, ROOT / "lang-tests/library/host.c", "-o", "host", *self.flags("--libs", "--static"))
        (self.directory / "temporary").mkdir()
        ran = self.execute("./host", environment={**self.environment, "TMPDIR": "temporary"})
        self.assertEqual((ran.stdout, ran.stderr), ("buffered\nalive\nexit handler\n", ""))
        self.assertEqual(os.listdir(self.directory / "temporary"), [])
        self.write("user.c", "int scale(int); int other(int x) { return x; } int main(void) { return scale(6); }")
        self.hunch("run", "user.c", "scale.o", status=41)

    def test_every_strong_symbol_has_the_prefix(self):
        table = self.execute("nm", "--defined-only", "--extern-only", "prefix/lib/libhunch.a").stdout
        strong = re.findall(r"(?m) [^WV] (\w+)$", table)
        self.assertIn("hunch_read_module", strong)
        self.assertEqual([name for name in strong if not name.startswith("hunch_")], [])

    def test_headers_stand_alone_and_together_in_either_order(self):
        headers = sorted(self.prefix.glob("include/hunch/*.h"))
        for name, order in (("forward.c", headers), ("backward.c", headers[::-1])):
            self.write(name, "".join(f"#include <hunch/{header.name}>\n" for header in order))
        self.execute(GCC, "-fsyntax-only", "-Wall", "-Werror", *self.flags(), "forward.c", "backward.c", *headers)

    def test_the_old_manual_s_pass(self):
        self.execute(self.prefix / "bin/hunch", OLD / "my_pass.c", "-o", "my_pass", *self.flags("--libs"))
        self.assertRegex(self.hunch("-O2", "--add-pass=values:./my_pass", "--emit=ir", "twice.c").stdout, r"add (%\d+), \1")
        self.hunch("run", "-O2", "--add-pass=values:./my_pass", "twice.c", "--", "a", "b", status=6)

    def test_every_old_name_compiles_and_links(self):
        uses = uses_of_old_names()
        self.assertEqual(len(uses), 23)
        for header, lines in uses.items():
            self.write(f"uses/{header[:-2]}.c", "\n".join([f"#include <hunch/{header}>", "extern const void *volatile kept;",
                                                           f"void use_{header[:-2]}(void) {{", *lines, "}"]))
        self.write("whole.c", "#include <hunch/driver.h>\nconst void *volatile kept;\n"
                   "int main(int count, char **words) { return command_run(count - 1, words + 1); }")
        self.execute(GCC, "whole.c", *self.directory.glob("uses/*.c"), "-o", "prefix/bin/whole", *self.flags("--libs", "--static"))
        self.execute("prefix/bin/whole", "twice.c", status=2)
