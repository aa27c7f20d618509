#!/usr/bin/env python3
"""Builds the corpus with -fprofile-generate and runs it. It leaves the IR of each module and a profile of each workload.

What has its profiles is skipped, so an interrupted run resumes. The test applications are also built by GCC, which must
print the same, and whose estimates are kept.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "corpus"))
import corpus
from recipe import SYSTEM_COMPILER, Application, Program, Word, Workload, words

# Contexts come from a plain size rule, so that the counts depend on no model.
PIPELINE = ["-O2", "-w", "--inline=size:60"]
# GCC's early inliner would move branches into other functions, where they could not be matched with ours.
GCC_FLAGS = "-O2 -w -fno-early-inlining -fno-partial-inlining"
LONGEST_TEST_SUITE = 1800  # seconds


class StepFailed(Exception):
    pass


def step(command: Sequence[Word], directory: Path, stdin: Path = Path(os.devnull), **variables: str) -> bytes:
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C", "TZ": "UTC", **variables}
    with open(stdin, "rb") as source:
        result = subprocess.run(words(command), cwd=directory, stdin=source, env=environment, capture_output=True)
    if result.returncode:
        raise StepFailed(f"status {result.returncode} from {' '.join(words(command))[:500]}\n"
                         f"{(result.stdout[-500:] + result.stderr[-2000:]).decode(errors='replace')}")
    return result.stdout


def run_workload(workload: Workload, directory: Path, **variables: str) -> list[bytes]:
    """Addresses are kept the same each time, since some programs hash them."""
    printed = []
    for command in workload.commands:
        limit = ["timeout", str(LONGEST_TEST_SUITE)] if workload.is_test_suite else []
        try:
            printed.append(step([*limit, "setarch", "--addr-no-randomize", *command], directory, workload.stdin, **variables))
        except StepFailed:
            if not workload.is_test_suite:
                raise
    return printed


def build(application: Application, directory: Path, compiler: Word, flags: str) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    application.prepare(directory)
    settings = {"CC": str(compiler), "CFLAGS": flags}
    for command in application.build:
        expanded = [part for word in command for part in (flags.split() if word == "{CFLAGS}" else [word.format_map(settings)])]
        step(expanded, directory, CC=str(compiler), CFLAGS=flags)


@dataclass(frozen=True)
class Counter:
    hunch: Path
    work: Path

    @property
    def flags(self) -> list[str]:
        return [*PIPELINE, "--predict=backend", "-Xbackend", "-O0", "-fprofile-generate=/dev/null", f"--keep-ir={self.work / 'ir'}"]

    def profile_path(self, split: str, workload: Workload) -> Path:
        return self.work / "profiles" / split / f"{workload.name}.{'tests' if workload.is_test_suite else 'profile'}"

    def count(self, split: str, workload: Workload, directory: Path) -> list[bytes]:
        partial = self.profile_path(split, workload).with_suffix(".partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        printed = run_workload(workload, directory, HUNCH_PROFILE=str(partial))
        if not partial.exists():
            raise StepFailed(f"{workload.name} ran none of the code")
        partial.rename(self.profile_path(split, workload))
        return printed

    def keep_gcc_estimates(self, application: Application, workload: Workload, expected: list[bytes]) -> None:
        directory, counts = self.work / "builds" / f"{application.name}-gcc", self.work / "builds" / f"{application.name}-counts"
        build(application, directory, SYSTEM_COMPILER, f"{GCC_FLAGS} -fprofile-generate={counts}")
        if run_workload(workload, directory) != expected:
            raise StepFailed("the builds by hunch and by GCC print different things")
        build(application, directory, SYSTEM_COMPILER, f"{GCC_FLAGS} -fprofile-use={counts} -fdump-ipa-profile-details")
        dumps = b"".join(path.read_bytes() for path in sorted(directory.rglob("*i.profile")))
        self.profile_path(application.split, workload).with_suffix(".gcc").write_bytes(dumps)
        shutil.rmtree(directory)

    def count_application(self, application: Application) -> None:
        def is_done(workload: Workload) -> bool:
            path = self.profile_path(application.split, workload)
            return (path.with_suffix(".gcc") if application.split == "test" else path).exists()

        waiting = [workload for workload in application.workloads() if not is_done(workload)]
        directory = self.work / "builds" / application.name
        if waiting and not (directory / ".built").exists():
            build(application, directory, self.hunch, " ".join(self.flags))
            (directory / ".built").touch()
        for workload in waiting:
            printed = self.count(application.split, workload, directory)
            if application.split == "test":
                self.keep_gcc_estimates(application, workload, printed)

    def count_program(self, program: Program) -> None:
        workload = Workload(program.name, [["./program", *arguments] for arguments in program.runs], program.stdin)
        if not self.profile_path(program.split, workload).exists():
            step([self.hunch, *self.flags, *program.compile_flags, *program.sources, "-o", "program", *program.link_flags],
                 program.directory)
            self.count(program.split, workload, program.directory)

    def attempt(self, item: Application | Program) -> bool:
        start = time.monotonic()
        try:
            self.count_application(item) if isinstance(item, Application) else self.count_program(item)
        except StepFailed as failure:
            print(f"error: {item.name}: {failure}", file=sys.stderr, flush=True)
            return False
        print(f"counted {item.name} in {time.monotonic() - start:.0f} s", flush=True)
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("names", nargs="*", help="only these applications, or 'libraries'")
    options = parser.parse_args()
    items: list[Application | Program] = [item for item in corpus.APPLICATIONS if item.name in (options.names or [item.name])]
    if not options.names or "libraries" in options.names:
        items += corpus.programs()
    with ThreadPoolExecutor(options.jobs) as pool:
        return int(not all(list(pool.map(Counter(options.hunch.resolve(), options.work.resolve()).attempt, items))))


if __name__ == "__main__":
    sys.exit(main())
