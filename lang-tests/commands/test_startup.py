"""What makes a compile start quickly changes nothing else."""

import resource

from harness import HUNCH, ROOT, CommandTest


class Startup(CommandTest):
    def test_a_compile_does_not_load_what_only_other_commands_need(self):
        loaded = self.execute("ldd", HUNCH).stdout
        self.assertIn("libgccjit", loaded)
        self.assertNotRegex(loaded, "papi|capstone|openblas")

    def test_the_code_does_not_depend_on_the_heap(self):
        def limit():  # under which hunch leaves the C library's allocator as it is
            resource.setrlimit(resource.RLIMIT_DATA, (1 << 50, resource.getrlimit(resource.RLIMIT_DATA)[1]))

        arguments = ("-O2", "-g", "-S", "-o", "-", "-D_GNU_SOURCE", "-I", ROOT / "src", ROOT / "src/support/text.c")
        code = self.hunch(*arguments).stdout
        self.assertIn("text_append:", code)
        self.assertEqual(code, self.hunch(*arguments, preexec_fn=limit).stdout)
