"""Installing and packaging, and what a user meets first: help, the man page, completion and colour."""

import json
import os
import pty
import re
import shutil
import subprocess
import tarfile

from harness import BUILD, GCC, HUNCH, ROOT, CommandTest

COMMANDS = re.findall(r'\{"(\w+)", command_', (ROOT / "src/driver/main.c").read_text())
PLAIN_MAKE = {"MAKEFLAGS": "", "MAKELEVEL": ""}


def files_under(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}


class Installing(CommandTest):
    def make(self, directory, *words):
        return self.execute("make", "-s", "-C", directory, *words, environment=PLAIN_MAKE)

    def test_uninstall_removes_exactly_what_was_installed(self):
        places = [f"BUILD={os.path.relpath(BUILD, ROOT)}", f"DESTDIR={self.directory}/a stage", "PREFIX=/opt/own"]
        prefix = self.directory / "a stage/opt/own"
        others = {"bin/other", "share/hunch/models/mine.json"}
        for name in others:
            self.write(prefix / name, "kept")
        self.make(ROOT, "install", *places)
        self.assertLessEqual({"bin/hunch", "lib/libhunch.a", "lib/pkgconfig/hunch.pc", "include/hunch/library.h", "share/man/man1/hunch.1",
                              "share/bash-completion/completions/hunch", "share/hunch/docs/ir.md", "share/hunch/docs/course/tour.c"},
                             files_under(prefix))
        self.make(ROOT, "uninstall", *places)
        self.assertEqual(files_under(prefix), others)
        self.assertFalse((prefix / "share/hunch/docs").exists() or (prefix / "include/hunch").exists())

    def check_installed(self, hunch):
        self.execute(hunch, "-O2", "sieve.c", "-o", "sieve")
        self.assertIn("25 primes", self.execute("./sieve", "100").stdout)
        self.assertIn("25 primes", self.execute(hunch, "run", "--interpret", "sieve.c", "--", "100").stdout)
        self.execute(hunch, "bench", "sieve.c", "--against", f"{GCC} -O2", "--rounds", "6", "--json", "bench.json", "--", "1000")
        self.assertIn(GCC, json.dumps(json.loads(self.read("bench.json"))))
        self.execute(hunch, "report", "sieve.c", "--levels", "0,2", "--no-scores", "--rounds", "6", "--samples", "1",
                     "-o", "report.html", "--", "100000")
        self.execute(hunch, "explore", "sieve.c", "-o", "explore.html")
        for page in ("report.html", "explore.html"):
            self.assertIn("chain_length", self.read(page))
            (self.directory / page).unlink()

    def test_a_clone_and_its_deb_work_with_the_checkout_gone(self):
        if not (ROOT / ".git").exists():
            self.skipTest("this is not a git checkout")
        clone = self.directory / "clone"
        self.execute("git", "clone", "-q", "--depth=1", ROOT.as_uri(), clone)
        self.make(clone, "-j2", "CFLAGS=-O0", f"PREFIX={self.directory}/prefix", "install", "deb", "dist")
        version = self.execute("prefix/bin/hunch", "--version").stdout.split()[1]
        with tarfile.open(clone / f"build/hunch-{version}.tar.gz") as archive:
            self.assertEqual({member.name for member in archive if not member.isdir()},
                             {f"hunch-{version}/{name}" for name in self.execute("git", "-C", clone, "ls-files").stdout.splitlines()})
        shutil.move(clone / f"build/hunch_{version}_amd64.deb", self.directory / "hunch.deb")
        shutil.copy(clone / "lang-tests/bench/sieve.c", self.directory)
        shutil.rmtree(clone)

        needs = {need.split()[0] for need in self.execute("dpkg-deb", "-f", "hunch.deb", "Depends").stdout.split(",")}
        self.assertLessEqual({GCC, "binutils", "libc6-dev", "libgccjit0", "libffi8", "libcjson1", "libopenblas0", "graphviz"}, needs)
        self.execute("dpkg-deb", "-x", "hunch.deb", "unpacked")
        for prefix in ("prefix", "unpacked/usr"):
            with self.subTest(prefix=prefix):
                self.check_installed(self.directory / prefix / "bin/hunch")


class FirstMeeting(CommandTest):
    def test_each_command_has_help_with_an_example_and_is_listed(self):
        self.assertIn("explore", COMMANDS)
        overview = self.hunch("--help").stdout
        page = self.execute("man", "--warnings", "-l", ROOT / "tools/package/hunch.1.in", environment={"MANWIDTH": "100", "LC_ALL": "C"})
        self.assertEqual(page.stderr, "")
        for command in COMMANDS:
            with self.subTest(command=command):
                self.assertRegex(self.hunch(command, "--help").stdout, rf"(?m)^(Example: |  )hunch {command} .*\b[a-z]+\.[a-z]+")
                self.assertRegex(overview, rf"(?m)^  {command} ")
                self.assertRegex(page.stdout, rf"(?m)^ +{command}\b")
                self.assertIn(command, self.complete("hunch "))
        for option in set(re.findall(r"--[a-z-]+", overview)):
            self.assertIn(option, page.stdout)

    def complete(self, line):
        script = ('source "$1"; COMP_LINE=$3; COMP_POINT=${#3}; read -ra COMP_WORDS <<<"$3."; COMP_CWORD=$((${#COMP_WORDS[@]} - 1));'
                  '_hunch "$2"; echo "${COMPREPLY[@]}"')
        return self.execute("bash", "-c", script, "bash", ROOT / "tools/package/completion.bash", HUNCH, line).stdout.split()

    def test_completion(self):
        self.write("example.c", "")
        for line, expected in [("hunch ex", ["explore", "example.c"]), ("hunch run --inte", ["--interpret"]), ("hunch --inte", []),
                               ("hunch a.c --emit=ir", ["ir", "ir-json"]), ("hunch --passes=cfg,prom", ["cfg,promote"]),
                               ("hunch bench --aga", ["--against"]), ("hunch --pred", ["--predict="]),
                               ("hunch prof", ["profile"]), ("hunch profile --w", ["--weighted"])]:
            self.assertEqual(self.complete(line), expected, line)

    def test_colour_needs_a_terminal_and_no_no_color(self):
        self.write("bad.c", "int f(void) { return x; }")

        def on_terminal(**variables):
            ours, theirs = pty.openpty()
            subprocess.run([HUNCH, "-c", "bad.c"], cwd=self.directory, stderr=theirs, env={**os.environ, "TERM": "xterm", **variables})
            printed = os.read(ours, 4096)
            os.close(ours), os.close(theirs)
            self.assertIn(b"error", printed)
            return printed

        self.assertIn(b"\033[", on_terminal(NO_COLOR=""))
        self.assertNotIn(b"\033", on_terminal(NO_COLOR="1"))
        self.assertNotIn(b"\033", on_terminal(NO_COLOR="", TERM="dumb"))
        self.assertNotIn("\033", self.hunch("-c", "bad.c", status=1).stderr)
