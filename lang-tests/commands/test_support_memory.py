"""Under any limit on memory, a compile finishes or says that memory ran out."""

import resource

from harness import CommandTest

SMALL = "#include <stdio.h>\nint main(int n, char **words) { while (--n) if (*words[n] != '-') puts(words[n]); }"


class Limits(CommandTest):
    def limited(self, kind, megabytes, *arguments):
        def set_limits():
            resource.setrlimit(kind, (megabytes * 10 ** 6,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # OpenBLAS would spin
        return self.hunch(*arguments, status=None, preexec_fn=set_limits, environment={"TMPDIR": str(self.directory)})

    def assert_ran_out(self, result):
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("out of memory", result.stderr)
        self.assertEqual([path.name for path in self.directory.iterdir()], ["a.c"])

    def test_a_small_file_needs_250_megabytes_at_most(self):
        self.write("a.c", SMALL)
        for level in "-O0", "-O2", "-O3":
            self.assertEqual(self.limited(resource.RLIMIT_AS, 250, level, "-g", "a.c").returncode, 0)
            self.assertEqual(self.execute("./a.out", "-x", "y").stdout, "y\n")

    def test_every_limit_gets_an_answer(self):
        self.write("a.c", SMALL)
        for kind in resource.RLIMIT_AS, resource.RLIMIT_DATA:
            statuses = set()
            for megabytes in range(60, 480, 11):
                with self.subTest(kind=kind, megabytes=megabytes):
                    result = self.limited(kind, megabytes, "-O2", "-c", "a.c")
                    statuses.add(result.returncode)
                    if result.returncode:
                        self.assert_ran_out(result)
                    else:
                        (self.directory / "a.o").unlink()
            self.assertEqual(statuses, {0, 1})

    def test_a_stack_that_the_limit_made_too_small(self):
        self.write("a.c", "int f(int x) { return x" + " + x" * 90000 + "; }")
        self.assert_ran_out(self.limited(resource.RLIMIT_AS, 240, "-c", "a.c"))
