"""The ways to build and run a batch of cases."""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from cases import Case, one_file, system_files, two_files

GCC = [os.environ.get("GCC_DRIVER", "gcc"), "-w", "-Wno-psabi", "-Wno-packed-bitfield-compat"]
# The parameters make even these small frames share their stack slots.
RANDOM = "--predict=random:SEED --inline=random:SEED --param=shared-slot=1 --param=shared-frame=1"
# Each batch gets the next row. A row's settings share one run of GCC, and most rows cost about the same.
PROGRAM_SETTINGS = [["-O2"], [f"-O2 {RANDOM}"], ["-O3"], ["-O0", "--interpret -O2"], ["-O2 -flto"], ["-Os"],
                    [f"-O3 -flto {RANDOM}"], ["-O1", "--interpret -O0"]]
ABI_SETTINGS = [[f"--caller {level}", f"--callee {level}"] for level in ("-O2", "-O0", "-O1", "-O0", "-Os", "-O3")]
SYSTEM_SETTINGS = [[f"--system {level}"] for level in ("-O2", "-O0", "-O2", "-O1", "-Os", "-O2 -flto", "-O3", "-O0")]
# A batch also gets one choice from each of these rows.
FLAGS = [["", "", "-fstack-protector", "-fstack-protector-strong", "-fstack-protector-strong", "-fstack-protector-all",
          "-fstack-protector-all"],
         ["", "-D_FORTIFY_SOURCE=2", "-D_FORTIFY_SOURCE=3"],
         ["", "", "-fPIC", "-fno-pie -no-pie", "-static", "-fno-pie -static", "-static-pie"],
         ["", "", "-fcf-protection"], ["", "", "-fstack-clash-protection"], ["", "", "-fcommon"],
         ["", "", "", "-mcmodel=small", "-fno-plt", "-Wl,-z,relro,-z,now", "-ftls-model=initial-exec"],
         ["", "", "", "-g", "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables", "-ffunction-sections -fdata-sections",
          "-ftrivial-auto-var-init=zero", "-fzero-call-used-regs=used-gpr"]]
STANDARDS = ["-std=c89", "-std=c89", "-std=c99", "-std=c11", "-std=c17"]
# This one tests the generator: the sanitizers stop a program that is not well defined.
SANITIZED = "--gcc -O0 -fsanitize=address,undefined -fno-sanitize-recover=all"


@dataclass
class Recipe:
    """The last command runs the cases."""

    layout: Callable[[list[Case]], dict[str, str]]
    commands: list[list[str]]
    prerequisites: list[list[str]] = field(default_factory=list)  # GCC's part, which several recipes share


def with_random_flags(setting: str, seed: int) -> str:
    random = Random(f"flags {seed}")
    flags = [] if setting.startswith("--interpret") else [random.choice(row) for row in FLAGS]
    return " ".join(filter(None, [setting, *flags, random.choice(STANDARDS) * setting.startswith("--system")]))


def system_recipe(compiler: list[str], options: list[str]) -> Recipe:
    """A -std= option is for `strict.c` alone."""
    standard = next((option for option in options if option.startswith("-std=")), "-std=c11")
    flags = [option for option in options if option != standard]
    is_static = any(flag.startswith("-static") for flag in flags)
    binds_now = is_static or any(flag == "-fno-plt" or flag.endswith(",now") for flag in flags)
    macros = {"-DBINDS_LAZILY": not binds_now, "-DPROTECTS_STACK": any(flag.startswith("-fstack-protector") for flag in flags),
              "-DFORTIFIES": any(flag.startswith("-D_FORTIFY") for flag in flags), "-DMARKS_BRANCHES": "-fcf-protection" in flags,
              "-DINTERPOSABLE=__attribute__((weak))": is_static, "-DINTERPOSABLE=": not is_static}
    start = [*compiler, *flags, *(macro for macro, holds in macros.items() if holds)]
    prerequisites = [[*GCC, "-c", "-fPIC", "runtime.c"]]
    commands = [[*start, standard, "-c", "strict.c"]]
    libraries = ["library.c"]
    if not is_static:
        prerequisites += [[*GCC, "-shared", "-fPIC", "newer.c", "-Wl,-soname,./older.so", "-o", "newer.so"],
                          [*GCC, "-shared", "-xc", os.devnull, "-o", "older.so"]]
        commands.append([*(word for word in start if word != "-no-pie"), "-shared", "-fPIC", "library.c", "-o", "library.so"])
        libraries = ["./library.so", "newer.so"]
    commands += [[*start, "main.c", "other.c", "strict.o", "runtime.o", *libraries, "-lm", "-o", "program"], ["./program"]]
    return Recipe(system_files, commands, prerequisites)


def recipe(hunch: Path, setting: str) -> Recipe:
    """A setting is hunch's options, after at most one word that says how to use them."""
    mode, *flags = setting.split()
    compiler, link = [str(hunch), "-w", "--verify"], ["-lm", "-o", "program"]
    if mode == "--system":
        return system_recipe(compiler, flags)
    if mode == "--gcc":
        return Recipe(one_file, [[*GCC, *flags, "program.c", *link], ["./program"]])
    if mode == "--interpret":
        return Recipe(one_file, [[str(hunch), "run", "--interpret", *compiler[1:], *flags, "program.c", "-lm", "--"]])
    if mode in ("--caller", "--callee"):
        other = "callee" if mode == "--caller" else "caller"
        return Recipe(two_files, [[*compiler, *flags, f"{mode[2:]}.c", f"{other}.o", *link], ["./program"]],
                      [[*GCC, "-c", f"{other}.c"]])
    if "-flto" in flags:
        return Recipe(two_files, [[*compiler, mode, *flags, "caller.c", "callee.c", *link], ["./program"]])
    return Recipe(one_file, [[*compiler, mode, *flags, "program.c", *link], ["./program"]])


def reference(setting: str) -> Recipe:
    mode, *flags = setting.split()
    if mode == "--system":
        # The stack and the protections depend on the options, so GCC gets the same. Its own tables may clash with an odd name.
        own = [flag for flag in flags if flag != "-flto" and not flag.startswith(("--", "-Xbackend"))]
        return system_recipe([*GCC, "-fno-tree-switch-conversion"], own)
    if mode in ("--caller", "--callee"):
        return Recipe(two_files, [[*GCC, "caller.o", "callee.o", "-lm", "-o", "program"], ["./program"]],
                      [[*GCC, "-c", "caller.c"], [*GCC, "-c", "callee.c"]])
    return Recipe(one_file, [[*GCC, "program.c", "-lm", "-o", "program"], ["./program"]])


class Workshop:
    """A directory with one batch of cases, in which no object is compiled twice."""

    def __init__(self, directory: Path, cases: list[Case]) -> None:
        self.directory, self.cases = directory, cases
        self.done: list[list[str]] = []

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
        for command in [each for each in build.prerequisites if each not in self.done] + build.commands[:-1]:
            if failure := self.execute(command, 900)[1]:
                return [f"not built: {failure}"] * len(self.cases)
            self.done.append(command)
        found: list[str] = []
        for _ in range(8):
            lines, failure = self.execute([*build.commands[-1], str(len(found))], 10 if build.commands[1:] else 300)
            found += lines + [f"stopped: {failure}"] * (len(found) + len(lines) < len(self.cases))
            if len(found) >= len(self.cases):
                break
        return (found + ["not run: too many before it stopped"] * len(self.cases))[:len(self.cases)]
