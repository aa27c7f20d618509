#!/usr/bin/env python3
"""Checks bounds against observed runs: of the real-time programs at every level, or of random programs."""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from analysis import MEMORIES, PROGRAMS, ROOT, AnalysisError, analyse
from generate import generate, has_single_path

LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"]
POLICIES = ["none", "size:30", "size:100", "backend"]
SINGLE_PATH_SLACK = 1.03


@dataclass
class Case:
    source: Path
    memory: str
    flags: list[str]
    is_single_path: bool


def realtime_cases() -> list[Case]:
    cases = []
    for number, source in enumerate(PROGRAMS):
        is_single_path = "Single path." in source.read_text().splitlines()[0]
        for index, (level, memory) in enumerate((level, memory) for level in LEVELS for memory in MEMORIES):
            flags = [level, f"--inline={POLICIES[(number + index) % len(POLICIES)]}", "--", str(index + 1)]
            cases.append(Case(source, memory, flags, is_single_path))
    return cases


def random_case(seed: int, directory: Path) -> Case:
    """Small caches make the evictions that a short program would not meet in 2 KB."""
    choose = random.Random(-seed).choice
    source, machine = directory / f"random-{seed}.c", directory / f"machine-{seed}.json"
    source.write_text(generate(seed))
    model = json.loads((ROOT / "models" / "machine.json").read_text())
    model["flash"].update(cache_bytes=choose([256, 512, 1024, 2048]), ways=choose([1, 2, 2, 4]))
    machine.write_text(json.dumps(model))
    flags = [choose(LEVELS), f"--inline={choose(POLICIES)}", f"--machine={machine}"]
    flags += choose([[], [], ["-fno-pie", "-no-pie"]])
    return Case(source, choose(MEMORIES), flags, has_single_path(seed))


def check(hunch: Path, case: Case) -> float | None:
    """The bound over the observed cost, or None after reporting a fault."""
    try:
        findings = analyse(hunch, case.source, "--observe", f"--memory={case.memory}", *case.flags)
    except AnalysisError as error:
        print(error, file=sys.stderr)
        return None
    ratio: float = findings["wcet_cycles"] / findings["observed_cycles"]
    if ratio < 1 or (case.is_single_path and case.memory == "scratchpad" and ratio > SINGLE_PATH_SLACK):
        print(f"{case}: the bound is {ratio:.3f} of the observed cost", file=sys.stderr)
        return None
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("--random", type=int, metavar="COUNT", help="check this many random programs instead")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(options.jobs) as pool:
        seeds = range(options.first_seed, options.first_seed + (options.random or 0))
        cases = [random_case(seed, Path(directory)) for seed in seeds] or realtime_cases()
        ratios = list(pool.map(lambda case: check(options.hunch, case), cases))
    print("| memory | paths | analyses | least | median | most |\n|---|---|--:|--:|--:|--:|")
    for memory in MEMORIES:
        for is_single_path in True, False:
            group = [ratio for case, ratio in zip(cases, ratios)
                     if ratio and (case.memory, case.is_single_path) == (memory, is_single_path)]
            if group:
                print(f"| {memory} | {'one' if is_single_path else 'many'} | {len(group)} | {min(group):.3f} "
                      f"| {statistics.median(group):.3f} | {max(group):.3f} |")
    print(f"\n{ratios.count(None)} faults in {len(cases)} analyses")
    return int(None in ratios)


if __name__ == "__main__":
    sys.exit(main())
