#!/usr/bin/env python3
"""Builds generated programs or ABI cases with hunch and with gcc -O0, and compares their checksums."""

import argparse
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import programs
import signatures
from cases import Case
from settings import ABI_SETTINGS, PROGRAM_SETTINGS, SANITIZED, Workshop, recipe, reference

ROOT = Path(__file__).resolve().parents[2]
GENERATORS = {"programs": (programs.generate, PROGRAM_SETTINGS), "abi": (signatures.generate, ABI_SETTINGS)}


@dataclass
class Difference:
    case: Case
    setting: str
    actual: str
    expected: str


def differences(hunch: Path, cases: list[Case], settings: list[str]) -> list[Difference]:
    """A case that fails under GCC too is a difference: the generator is at fault."""
    with tempfile.TemporaryDirectory() as directory:
        workshop = Workshop(Path(directory), cases)
        expected = workshop.outcomes(reference(settings[0]))
        return [Difference(case, setting, actual, wanted) for setting in settings
                for case, actual, wanted in zip(cases, workshop.outcomes(recipe(hunch, setting)), expected)
                if actual != wanted or " " in wanted]


def isolate(hunch: Path, cases: list[Case], difference: Difference) -> tuple[list[Case], Difference]:
    """As few cases as still differ. A fault may need its neighbours, since they change what is inlined."""
    for part in ([difference.case], cases[:len(cases) // 2], cases[len(cases) // 2:]) if len(cases) > 1 else ():
        if found := differences(hunch, part, [difference.setting]):
            return isolate(hunch, part, found[0])
    return cases, difference


def report(options: argparse.Namespace, cases: list[Case], difference: Difference) -> str:
    cases, difference = isolate(options.hunch, cases, difference)
    directory, build = options.keep / f"{options.kind}-{difference.case.seed}", recipe(options.hunch, difference.setting)
    Workshop(directory, cases).write(build)
    (directory / "commands").write_text("".join(shlex.join(command) + "\n" for command in build.commands))
    return (f"seed {difference.case.seed}, {difference.setting}: {difference.actual}, but GCC gives {difference.expected}; "
            f"kept in {directory}" + f" with {len(cases) - 1} others" * (len(cases) > 1))


def try_batch(options: argparse.Namespace, first: int) -> set[int]:
    """Returns the seeds that differ."""
    generate, rotation = GENERATORS[options.kind]
    cases = [generate(seed) for seed in range(first, min(first + options.batch, options.first + options.count))]
    settings = options.setting or rotation[first // options.batch % len(rotation)]
    found = differences(options.hunch, cases, [setting.replace("SEED", str(first)) for setting in settings])
    if found:
        print(report(options, cases, found[0]), *(f"  also seed {each.case.seed}, {each.setting}: {each.actual[:80]}"
                                                  for each in found[1:6]), sep="\n", flush=True)
    return {difference.case.seed for difference in found}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=GENERATORS)
    parser.add_argument("--hunch", type=lambda path: Path(path).resolve(), default=ROOT / "build/hunch")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=800)
    parser.add_argument("--batch", type=int, default=100, help="how many cases share a file")
    parser.add_argument("--setting", action="append", help="in place of the rotation, as in --setting='-O2 -flto'")
    parser.add_argument("--sanitize", dest="setting", action="append_const", const=SANITIZED,
                        help="check the generator itself, under GCC's sanitizers")
    parser.add_argument("--stop", action="store_true", help="stop after the first batch that differs")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, default=ROOT / "build/generated", help="where a case that differs is kept")
    options = parser.parse_args()
    starts, end = range(options.first, options.first + options.count, options.batch), options.first + options.count
    tried = differing = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for first, seeds in zip(starts, pool.map(lambda first: try_batch(options, first), starts)):
            tried, differing = min(first + options.batch, end) - options.first, differing + len(seeds)
            if seeds and options.stop:
                pool.shutdown(cancel_futures=True)
                break
    print(f"{options.kind}: {tried} tried, {differing} differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
