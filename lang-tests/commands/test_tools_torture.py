"""The reader of the directives in GCC's tests."""

import sys

from harness import ROOT, CommandTest

sys.path.insert(0, str(ROOT / "tools/torture"))
from directives import read_directives  # noqa: E402


class Directives(CommandTest):
    def directives(self, *lines):
        return read_directives(self.write("test.c", "".join(f"/* {{ {line} }} */\n" for line in lines)))

    def test_options_follow_their_selectors(self):
        found = self.directives("dg-do run", 'dg-options "-O1"', 'dg-options "-O2 -Wall -fdump-tree-all -Wl,-z,now" { target i?86-*-* x86_64-*-* }',
                                'dg-options "-O3" { target { x86_64-*-* && ia32 } }', 'dg-additional-options "-fwrapv" { target { ! c++ } }',
                                'dg-additional-options "-mieee" { target alpha*-*-* }', 'dg-additional-sources "aux.c"')
        self.assertEqual(found.options, ["-O2", "-Wl,-z,now", "-fwrapv"])
        self.assertEqual(found.sources, [self.directory / "aux.c"])

    def test_which_tests_run(self):
        for lines, runs in ((["dg-do run"], True), (["dg-do compile"], False), (["dg-do run { target { ilp32 || lp64 } }"], True),
                            (["dg-do run { target arm*-*-* }"], False), (["dg-do run { xfail *-*-* }"], False),
                            (["dg-do run", "dg-require-effective-target ia32"], False), (["dg-do run", 'dg-shouldfail "abort"'], False)):
            self.assertEqual(self.directives(*lines).runs, runs, lines)
