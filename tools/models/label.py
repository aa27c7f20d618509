#!/usr/bin/env python3
"""Builds the corpus with -fprofile-generate, runs it, and writes each program's labelled samples.

A program whose samples exist is skipped, so an interrupted run resumes. Validation and test programs are also built by
GCC, which must print the same and whose branch estimates go into the samples.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "corpus"))
import corpus
from corpus import Program
from recipe import DRIVERS, SYSTEM_COMPILER, Word, words

# Contexts come from a plain size rule, so that the labels depend on no model.
PIPELINE = ["-O2", "-w", "--predict=backend", "--inline=size:60"]
# GCC's early inliner would move branches into other functions, where they could not be matched with ours.
GCC_FLAGS = ["-O2", "-w", "-fno-early-inlining", "-fno-partial-inlining"]
# uthash is all macros, so its branches stand in the driver.
MACRO_PROJECTS = ("uthash",)


class StepFailed(Exception):
    pass


def step(command: Sequence[Word], directory: Path, stdin: Path = Path(os.devnull), **variables: str) -> bytes:
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C", "TZ": "UTC", **variables}
    with open(stdin, "rb") as source:
        result = subprocess.run(words(command), cwd=directory, stdin=source, env=environment, capture_output=True)
    if result.returncode:
        raise StepFailed(
            f"status {result.returncode} from {' '.join(words(command))}\n"
            f"{result.stderr.decode(errors='replace')[-2000:]}"
        )
    return result.stdout


def run_all(program: Program, executable: Path, **variables: str) -> list[bytes]:
    """Addresses and the program's own path are kept the same each time, since some programs hash them."""
    shutil.rmtree(program.directory)
    program.directory.mkdir()
    (program.directory / "program").symlink_to(executable)
    return [
        step(["setarch", "--addr-no-randomize", "./program", *arguments], program.directory, program.stdin, **variables)
        for arguments in program.runs
    ]


def gcc_dumps(program: Program, directory: Path, expected: list[bytes]) -> list[Path]:
    build: list[Word] = [SYSTEM_COMPILER, *GCC_FLAGS, *program.compile_flags, "-c", *program.sources]
    step([*build, "-fprofile-generate"], directory)
    step(
        [SYSTEM_COMPILER, "-fprofile-generate", *sorted(directory.glob("*.o")), "-o", "by-gcc", *program.link_flags],
        directory,
    )
    if run_all(program, directory / "by-gcc") != expected:
        raise StepFailed("the builds by hunch and by GCC print different things")
    # With -flto GCC stops soon after the pass that we want.
    step([*build, "-fprofile-use", "-Werror=missing-profile", "-fdump-ipa-profile-details", "-flto"], directory)
    return sorted(directory.glob("*.profile"))


def label(hunch: Path, program: Program, samples: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        sources: list[Word] = [*PIPELINE, *program.compile_flags, *program.sources]
        step(
            [hunch, *sources, "-fprofile-generate=counts", "-Xbackend", "-O0", "-o", "by-hunch", *program.link_flags],
            directory,
        )
        printed = run_all(program, directory / "by-hunch")
        dumps = [] if program.split == "training" else gcc_dumps(program, directory, printed)
        skipped = [] if program.project in MACRO_PROJECTS else [f"--skip={DRIVERS}"]
        step(
            [
                hunch,
                "train",
                "collect",
                *sources,
                "-fprofile-use=counts",
                *skipped,
                *(f"--gcc-dump={dump}" for dump in dumps),
                "-o",
                samples,
            ],
            directory,
        )


def label_all(hunch: Path, output: Path, programs: Sequence[Program], jobs: int) -> bool:
    def attempt(number: int, program: Program) -> bool:
        samples = output / program.split / f"{program.name}.samples"
        samples.parent.mkdir(parents=True, exist_ok=True)
        if samples.exists():
            return True
        try:
            label(hunch, program, samples)
        except StepFailed as failure:
            print(f"error: {program.name}: {failure}", file=sys.stderr, flush=True)
            return False
        print(f"[{number}/{len(programs)}] labelled {program.name}", flush=True)
        return True

    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(attempt, range(1, len(programs) + 1), programs)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="gets a directory of samples for each split")
    parser.add_argument("--split", action="append", choices=corpus.SPLITS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("names", nargs="*", help="only these programs")
    options = parser.parse_args()
    programs = [
        program
        for program in corpus.programs(*options.split or corpus.SPLITS)
        if not options.names or program.name in options.names
    ]
    return 0 if label_all(options.hunch.resolve(), options.output.resolve(), programs, options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
