"""The ways to build and run a batch of cases."""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cases import Case, one_file, two_files

GCC = [os.environ.get("GCC_DRIVER", "gcc"), "-w", "-Wno-psabi", "-Wno-packed-bitfield-compat"]
# The parameters make even these small frames share their stack slots.
RANDOM = "--predict=random:SEED --inline=random:SEED --param=shared-slot=1 --param=shared-frame=1"
# Each batch gets the next row. A row's settings share one run of GCC, and most rows cost about the same.
PROGRAM_SETTINGS = [["-O2"], [f"-O2 {RANDOM}"], ["-O3"], ["-O0", "--interpret -O2"], ["-O2 -flto"], ["-Os"],
                    [f"-O3 -flto {RANDOM}"], ["-O1", "--interpret -O0"]]
ABI_SETTINGS = [[f"--caller {level}", f"--callee {level}"] for level in ("-O2", "-O0", "-O1", "-O0", "-Os", "-O3")]
# This one tests the generator: the sanitizers stop a program that is not well defined.
SANITIZED = "--gcc -O0 -fsanitize=address,undefined -fno-sanitize-recover=all"


@dataclass
class Recipe:
    """The last command runs the cases."""

    layout: Callable[[list[Case]], dict[str, str]]
    commands: list[list[str]]


def recipe(hunch: Path, setting: str) -> Recipe:
    """A setting is hunch's options, after at most one word that says how to use them."""
    mode, *flags = setting.split()
    compiler, link = [str(hunch), "-w", "--verify"], ["-lm", "-o", "program"]
    if mode == "--gcc":
        return Recipe(one_file, [[*GCC, *flags, "program.c", *link], ["./program"]])
    if mode == "--interpret":
        return Recipe(one_file, [[str(hunch), "run", "--interpret", *compiler[1:], *flags, "program.c", "-lm", "--"]])
    if mode in ("--caller", "--callee"):
        other = "callee" if mode == "--caller" else "caller"
        return Recipe(two_files, [[*GCC, "-c", f"{other}.c"], [*compiler, *flags, f"{mode[2:]}.c", f"{other}.o", *link],
                                  ["./program"]])
    if "-flto" in flags:
        return Recipe(two_files, [[*compiler, mode, *flags, "caller.c", "callee.c", *link], ["./program"]])
    return Recipe(one_file, [[*compiler, mode, *flags, "program.c", *link], ["./program"]])


def reference(setting: str) -> Recipe:
    if setting.startswith(("--caller", "--callee")):
        return Recipe(two_files, [[*GCC, "-c", "caller.c"], [*GCC, "-c", "callee.c"],
                                  [*GCC, "caller.o", "callee.o", "-lm", "-o", "program"], ["./program"]])
    return Recipe(one_file, [[*GCC, "program.c", "-lm", "-o", "program"], ["./program"]])


class Workshop:
    """A directory with one batch of cases, in which no object is compiled twice."""

    def __init__(self, directory: Path, cases: list[Case]) -> None:
        self.directory, self.cases = directory, cases

    def write(self, build: Recipe) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        for name, text in build.layout(self.cases).items():
            (self.directory / name).write_text(text)

    def execute(self, command: list[str], seconds: int) -> tuple[list[str], str]:
        """The lines that it prints, and why it failed if it did."""
        environment = {**os.environ, "ASAN_OPTIONS": "allocator_may_return_null=1:detect_leaks=0"}
        try:
            done = subprocess.run(command, cwd=self.directory, env=environment, capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired as late:
            return (late.stdout or b"").decode(errors="replace").splitlines(), "timed out"
        failure = f"status {done.returncode} {done.stderr.decode(errors='replace')[:400]}".strip()
        return done.stdout.decode(errors="replace").splitlines(), failure if done.returncode else ""

    def outcomes(self, build: Recipe) -> list[str]:
        """For each case its checksum, or a sentence on what went wrong."""
        self.write(build)
        for command in build.commands[:-1]:
            if "-c" in command and (self.directory / command[-1]).with_suffix(".o").exists():
                continue
            if failure := self.execute(command, 900)[1]:
                return [f"not built: {failure}"] * len(self.cases)
        found: list[str] = []
        for _ in range(8):
            lines, failure = self.execute([*build.commands[-1], str(len(found))], 10 if build.commands[1:] else 300)
            found += lines + [f"stopped: {failure}"] * (len(found) + len(lines) < len(self.cases))
            if len(found) >= len(self.cases):
                break
        return (found + ["not run: too many before it stopped"] * len(self.cases))[:len(self.cases)]
