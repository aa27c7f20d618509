"""Runs the commands that the README, the explorer's page and the labs show in their `sh` blocks."""

import os
import re
import shutil

from harness import BUILD, ROOT, CommandTest

# These install packages, rebuild hunch, run this very suite or write outside the scratch directory. So each is not run,
# but rewritten into a check that it would start: the first pattern that matches a command gives what runs instead.
ONLY_CHECKED = (
    (r"tools/install-packages\b.*", r"test -x tools/install-packages"),
    (r"(?:sudo )?make\b(.*)", rf'make -n -C "{ROOT}" BUILD="{BUILD}"\1 >/dev/null'),
    (r"(?:sudo )?(apt|apt-get|dpkg|git|man)\b.*", r"command -v \1"),
)


def commands(page):
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
        for line in block.replace("\\\n", "").splitlines():
            yield from filter(None, map(str.strip, re.sub(r"(^|\s)#.*", "", line).split("&&")))


class Documents(CommandTest):
    def follow(self, page):
        """Runs a page's commands in one shell, in order, and returns those that were only checked."""
        script, checked = [], []
        for command in commands(page):
            stand_in = next((match.expand(instead) for pattern, instead in ONLY_CHECKED if (match := re.fullmatch(pattern, command))), None)
            checked += [command] if stand_in else []
            script.append(stand_in or command)
        self.assertTrue(script, f"{page} shows no commands")
        self.output = self.execute("bash", "-euxo", "pipefail", "-c", "\n".join(script), environment={
            "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}", "HOME": str(self.directory), "MAKEFLAGS": ""}).stdout
        return checked

    def copy_the_checkout(self):
        for name in ("docs", "include", "lang-tests", "tools"):
            shutil.copytree(ROOT / name, self.directory / name)
        (self.directory / "build").symlink_to(BUILD)

    def test_the_readme(self):
        self.copy_the_checkout()
        print("README.md, checked but not run:", *self.follow(ROOT / "README.md"), sep="\n    ")

    def test_the_explorer(self):
        self.copy_the_checkout()
        self.assertEqual(self.follow(ROOT / "docs/explore.md"), [])
        self.assertIn("count_words", self.read("tour.html"))

    def test_the_small_compiler(self):
        shutil.copytree(ROOT / "docs/course", self.directory, dirs_exist_ok=True)
        self.assertEqual(self.follow(self.directory / "small/language.md"), [])
        self.assertRegex(self.output, r"mine .*(slower|faster|no measurable)")

    def test_the_labs_and_that_each_solution_passes(self):
        """In a copy of the course alone, as a student whose edits turn each starter into the solution."""
        shutil.copytree(ROOT / "docs/course", self.directory, dirs_exist_ok=True)
        for solution in self.directory.glob("*/solution.*"):
            shutil.copy(solution, solution.with_stem("starter"))
        pages = sorted(self.directory.glob("**/README.md"))
        self.assertEqual(len(pages), 18)
        for page in pages:
            with self.subTest(page=page.parent.name):
                self.assertEqual(self.follow(page), [])
                self.assertIn('"score": 100', self.output)
