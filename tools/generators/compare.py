#!/usr/bin/env python3
"""Builds generated programs, systems or ABI cases with hunch and with GCC, and compares what they do."""

import argparse
import re
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import programs
import signatures
import systems
from cases import Case
from names import NUMBERS
from settings import ABI_SETTINGS, PROGRAM_SETTINGS, SANITIZED, SYSTEM_SETTINGS, Workshop, recipe, reference, with_random_flags

ROOT = Path(__file__).resolve().parents[2]
GENERATORS = {"programs": (programs.generate, PROGRAM_SETTINGS), "systems": (systems.generate, SYSTEM_SETTINGS),
              "abi": (signatures.generate, ABI_SETTINGS)}
SYSTEM_OUTCOME = re.compile(r"(\w+),stack=(\d+),unprotected=(\d+)")
# Frames differ by a few spilled registers, and a case has up to 16 of them. A needless copy takes 4,096 bytes or more.
STACK_FACTOR, STACK_SLACK = 1.1, 2048


@dataclass
class Difference:
    case: Case
    setting: str
    actual: str
    expected: str

    def __str__(self) -> str:
        return f"seed {self.case.seed}{f' ({self.case.topic})' * bool(self.case.topic)}, {self.setting}"


def agrees(actual: str, expected: str) -> bool:
    """A system may take less stack than under GCC, and have more protections."""
    ours, theirs = SYSTEM_OUTCOME.fullmatch(actual), SYSTEM_OUTCOME.fullmatch(expected)
    if not ours or not theirs:
        return actual == expected and " " not in expected
    fits = int(ours[2]) <= int(theirs[2]) * STACK_FACTOR + STACK_SLACK
    is_protected = not int(ours[3]) & ~int(theirs[3])
    return ours[1] == theirs[1] and fits and is_protected


def differences(hunch: Path, cases: list[Case], settings: list[str]) -> list[Difference]:
    """A case that fails under GCC too is a difference: the generator is at fault."""
    with tempfile.TemporaryDirectory() as directory:
        workshop = Workshop(Path(directory), cases)
        expected = workshop.outcomes(reference(settings[0]))
        return [Difference(case, setting, actual, wanted) for setting in settings
                for case, actual, wanted in zip(cases, workshop.outcomes(recipe(hunch, setting)), expected)
                if not agrees(actual, wanted)]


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
    (directory / "commands").write_text("".join(shlex.join(command) + "\n" for command in build.prerequisites + build.commands))
    return (f"{difference}: {difference.actual}, but GCC gives {difference.expected}; "
            f"kept in {directory}" + f" with {len(cases) - 1} others" * (len(cases) > 1))


def try_batch(options: argparse.Namespace, first: int) -> tuple[int, int]:
    """Returns how many cases were tried, and how many of them differ."""
    generate, rotation = GENERATORS[options.kind]
    cases = [generate(seed) for seed in range(first, min(first + options.batch, options.first + options.count))]
    cases = [case for case in cases if not options.topic or case.topic in options.topic]
    settings = options.setting or [with_random_flags(each, first) for each in rotation[first // options.batch % len(rotation)]]
    found = differences(options.hunch, cases, [setting.replace("SEED", str(first)) for setting in settings]) if cases else []
    if found:
        print(report(options, cases, found[0]), *(f"  also {each}: {each.actual[:80]}" for each in found[1:6]), sep="\n", flush=True)
    return len(cases), len({difference.case.seed for difference in found})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=GENERATORS)
    parser.add_argument("--hunch", type=lambda path: Path(path).resolve(), default=ROOT / "build/hunch")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=800)
    parser.add_argument("--batch", type=int, default=100, help="how many cases share a file")
    parser.add_argument("--setting", action="append", help="in place of the rotation, as in --setting='-O2 -flto'")
    parser.add_argument("--topic", action="append", choices=systems.TOPICS, help="of the systems, try only the seeds on this topic")
    parser.add_argument("--sanitize", dest="setting", action="append_const", const=SANITIZED,
                        help="check the generator itself, under GCC's sanitizers")
    parser.add_argument("--stop", action="store_true", help="stop after the first batch that differs")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, default=ROOT / "build/generated", help="where a case that differs is kept")
    options = parser.parse_args()
    if options.kind == "systems" and options.batch > NUMBERS:
        parser.error(f"the names of more than {NUMBERS} systems would clash in one batch")
    if options.kind != "systems" and options.topic:
        parser.error("only systems have topics")
    if any(each.startswith("--system") != (options.kind == "systems") for each in options.setting or []):
        parser.error("the settings of systems, and no others, start with --system")
    starts = range(options.first, options.first + options.count, options.batch)
    tried = differing = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for count, failures in pool.map(lambda first: try_batch(options, first), starts):
            tried, differing = tried + count, differing + failures
            if failures and options.stop:
                pool.shutdown(cancel_futures=True)
                break
    print(f"{options.kind}: {tried} tried, {differing} differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
