"""--coverage as gcov and lcov see it."""

import json

from harness import GCC, CommandTest

GCOV = GCC.replace("gcc", "gcov")


class Coverage(CommandTest):
    def report(self, source, *flags):
        self.write("a.c", source)
        self.hunch("--coverage", *flags, "a.c", "-o", "a")
        self.execute("./a")
        return json.loads(self.execute(GCOV, "-jt", "a.c").stdout)["files"][0]

    def test_counts_across_fork_and_exec(self):
        report = self.report('#include <unistd.h>\n#include <sys/wait.h>\nint main(void) {\nint child = fork();\nif (child)\n'
                             'return wait(0) < 0;\nexecl("/bin/true", "true", (char *)0);\nreturn 1;\n}\n')
        counts = {line["line_number"]: line["count"] for line in report["lines"]}
        self.assertEqual([counts[line] for line in (3, 5, 7, 8)], [1, 2, 1, 0])  # GCC 14 itself counts line 6 twice
        self.assertEqual([(function["start_line"], function["end_line"]) for function in report["functions"]], [(3, 9)])

    def test_the_level_is_kept(self):
        report = self.report("int main(int count, char **words) {\nif (count > 1)\nreturn *words[1];\nreturn !__OPTIMIZE__;\n}\n", "-O2")
        self.assertEqual([line["count"] for line in report["lines"] if line["line_number"] in (2, 3)], [1, 0])
        self.assertNotIn("%rbp", self.hunch("--coverage", "-O2", "-S", "a.c", "-o", "-").stdout)

    def test_two_programs_in_one_folder(self):
        for name in ("first", "second"):
            self.write(f"{name}.d/main.c", "int main(void) { return 0; }")
            self.hunch("--coverage", "-fstack-usage", f"{name}.d/main.c", "-o", name)
            self.execute(f"./{name}")
        self.assertEqual(sorted(path.name for path in self.directory.glob("*-main.*")),
                         [f"{name}-main.{ending}" for name in ("first", "second") for ending in ("gcda", "gcno", "su")])

    def test_with_address_sanitizer(self):
        name = "long" * 40  # more than the path that GCC made room for
        self.write("a.c", 'int puts(const char *);\nint main(void) {\nreturn puts("a") < 0;\n}\n')
        self.hunch("--coverage", "-fsanitize=address", "a.c", "-o", name)
        self.execute(f"./{name}")
        counts = self.execute(GCOV, "-t", f"{name}-a.gcda")
        self.assertRegex(counts.stdout, r" 1: +3:return")
        self.assertEqual(counts.stderr, "")
