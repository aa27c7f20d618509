"""The check of the modules' includes finds each kind of fault."""

import sys

from harness import ROOT, CommandTest


class Layers(CommandTest):
    def check(self, status):
        return self.execute(sys.executable, ROOT / "tools/lint/layers.py", ".", status=status).stderr

    def test_each_fault_is_named(self):
        self.write("src/opt/own.h", '#include "ir/ir.h"\n')
        self.write("src/heat/a.c", '#include "opt/opt.h"\n')
        self.assertEqual(self.check(0), "")
        for name, text, message in [("src/ir/a.c", '\n#include "opt/opt.h"', "src/ir/a.c:2: ir must not include opt"),
                                    ("src/learn/network.h", '#include "machine/machine.h"', "learn must not include machine"),
                                    ("src/opt/deep/a.c", '#include "heat/heat.h"', "cycle"),
                                    ("src/link/a.c", '#include "../opt/own.h"', "private to opt"),
                                    ("src/back/a.c", "#include <libgccjit.h>", "only src/back/gccjit"),
                                    ("src/stray/a.c", "", "no place"), ("src/driver/a.c", "\n" * 1500, "1500 lines")]:
            path = self.write(name, text)
            self.assertIn(message, self.check(1))
            path.unlink()
