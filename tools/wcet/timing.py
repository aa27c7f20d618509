#!/usr/bin/env python3
"""Holds the default hunch wcet against a plain compile, in processor time, and against --inline=none, in its bounds."""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from analysis import MEMORIES, NESTS, PROGRAMS, ROOT
from generate import generate
from routines import HELD_OUT, TRAINING, bounded_flags

GENERATED_LINES = (500, 2000, 10000)
NOTICEABLE_SECONDS, MOST_TIMES_PLAIN = 1.0, 5.0


@dataclass
class Timing:
    name: str
    plain: float
    default: float
    bound_share: float  # of the bound with no inlining

    def is_slow(self) -> bool:
        return self.default > max(NOTICEABLE_SECONDS, MOST_TIMES_PLAIN * self.plain)


def run(*command: str | Path) -> tuple[float, str]:
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime, output


def measure(hunch: Path, source: Path, flags: list[str], memory: str, executable: Path) -> Timing:
    """Other work on the machine only ever adds time, so what looks slow is timed again and the least counts."""
    plain_flags = [flag for flag in flags if not flag.startswith("--facts")]
    analysis: list[str | Path] = [hunch, "wcet", "-O2", source, *flags, "-lm", f"--memory={memory}", "--json", "-"]
    reference = json.loads(run(*analysis, "--inline=none")[1])["wcet_cycles"]
    timing = Timing(f"{source.stem} in {memory}", float("inf"), float("inf"), 0)
    for _ in range(3):
        seconds, output = run(*analysis)
        timing.default = min(timing.default, seconds)
        timing.plain = min(timing.plain, run(hunch, "-O2", source, *plain_flags, "-lm", "-o", executable)[0])
        timing.bound_share = json.loads(output)["wcet_cycles"] / reference
        if not timing.is_slow():
            break
    return timing


def corpus(hunch: Path, directory: Path, has_routines: bool) -> Iterator[tuple[Path, list[str]]]:
    for source in PROGRAMS + NESTS:
        yield source, [f"-I{ROOT / 'lang-tests/realtime'}"]
    for source in HELD_OUT + TRAINING if has_routines else []:
        yield source, bounded_flags(hunch, source, directory / "routine.facts")
    for lines in GENERATED_LINES:
        texts = (generate(100, functions) for functions in itertools.count(5, 5))
        source = directory / f"generated-{lines}.c"
        source.write_text(next(text for text in texts if text.count("\n") >= lines))
        yield source, []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("--no-routines", action="store_true", help="leave out those that need Debian's source packages")
    parser.add_argument("--only", default="", metavar="WORD", help="the programs with this in their path")
    options = parser.parse_args()
    timings = []
    print("| program | plain, s | default, s | times plain | bound over that of no inlining |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        for number, (source, flags) in enumerate(corpus(options.hunch, Path(name), not options.no_routines)):
            if options.only not in str(source):
                continue
            memory = "flash" if source.parent == Path(name) else MEMORIES[number % 2]  # the largest fit no scratchpad
            timing = measure(options.hunch, source, flags, memory, Path(name) / "plain")
            timings.append(timing)
            if timing.default > NOTICEABLE_SECONDS or timing.bound_share > 1:
                print(f"| {timing.name} | {timing.plain:.2f} | {timing.default:.2f} | {timing.default / timing.plain:.1f} "
                      f"| {timing.bound_share:.3f} |", flush=True)
    slow, worse = sum(timing.is_slow() for timing in timings), sum(timing.bound_share > 1 for timing in timings)
    print(f"\n{len(timings)} programs, median {statistics.median(timing.default for timing in timings):.2f} s, mean bound "
          f"{statistics.mean(timing.bound_share for timing in timings):.3f} of no inlining; {slow} too slow, {worse} above it")
    return int(slow + worse > 0)


if __name__ == "__main__":
    sys.exit(main())
