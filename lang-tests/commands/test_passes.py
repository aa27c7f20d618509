"""Each file in passes/ specifies the pass that it is named after, by what some IR becomes.

A case is a heading (";; what it shows"), perhaps "; with FLAGS", a module, and then "; stays", or "; becomes" and the
functions and symbols that change. "; without @name" says that one goes, and "; and more" that new ones are not shown.
A function needs no `symbol` line if it is external. For a pass on machine code, assembly stands in place of the module,
and all of it follows "; becomes".
"""

import re

from harness import ROOT, CommandTest

SPECIFICATIONS = sorted((ROOT / "lang-tests/passes").glob("*.cases"))


def parts_of(text):
    """The symbols and functions of a module, by their first two words."""
    return {" ".join(part.split()[:2]): part for part in re.findall(r"(?m)^(?:symbol .*\n|context .*\n|function (?s:.*?)^}\n)", text)}


class Passes(CommandTest):
    def after(self, parts, *flags):
        implied = {f"symbol {key.split()[1]}": f"symbol {key.split()[1]} external function defined\n" for key in parts if key.startswith("function")}
        parts = {**implied, **parts}
        self.write("case.hir", 'hunch-ir 3 "case"\n' + "".join(sorted(parts.values(), key=lambda part: part.startswith("function"))))
        if "-o" in flags:  # some passes run only when a program is linked
            return parts_of(self.hunch("-O2", "--verify", *flags, "--dump-after=all", "case.hir").stderr)
        return parts_of(self.hunch("-O2", "--verify", *flags, "--emit=ir", "case.hir").stdout)

    def check_assembly(self, before, after, *flags):
        self.write("case.s", before)
        origin, output = self.hunch("-O2", "--verify", *flags, "-S", "-o-", "case.s").stdout.split("\n", 1)
        self.assertEqual(origin, '# 1 "case.s"')
        self.assertEqual(output.strip(), after.strip() or before.strip())

    def check_specification(self, path):
        for case in re.split(r"(?m)^;; ", path.read_text())[1:]:
            with self.subTest(case.split("\n")[0]):
                before, changes = re.split(r"(?m)^; (?:stays|becomes)$", case)
                flags = " ".join(re.findall(r"(?m)^; with (.*)", before)).split()
                if not parts_of(before):
                    self.check_assembly(re.sub(r"(?m)^; .*\n", "", before.split("\n", 1)[1]), changes, f"--passes={path.stem}", *flags)
                    continue
                gone = re.findall(r"(?m)^; without (.*)", changes)
                wanted = {key: part for key, part in {**parts_of(before), **parts_of(changes)}.items() if key.split()[1] not in gone}
                self.maxDiff = None
                expected, actual = self.after(wanted, "--passes="), self.after(parts_of(before), f"--passes={path.stem}", *flags)
                shown = [part for key, part in actual.items() if key in wanted or "; and more" not in changes]
                listed = [part for key, part in expected.items() if key in wanted or "; and more" not in changes]
                self.assertEqual("".join(sorted(shown)), "".join(sorted(listed)))

    def test_every_pass_has_a_specification(self):
        names = {line.split()[0].removeprefix("early-") for line in self.hunch("--list-passes").stdout.splitlines()}
        self.assertEqual(names, {path.stem for path in SPECIFICATIONS})


for specification in SPECIFICATIONS:
    setattr(Passes, f"test_{specification.stem.replace('-', '_')}", lambda self, path=specification: self.check_specification(path))
