#!/usr/bin/env python3
"""Compares the forests with each size rule at that rule's code size, on third-party routines that they never saw."""

import argparse
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from analysis import MEMORIES, analyse
from routines import HELD_OUT, TRAINING, bounded_flags

SIZES = (10, 25, 50, 100)
Point = tuple[float, float]  # the bound and the code size


def curve(hunch: Path, source: Path, *flags: str) -> dict[str, Point]:
    def point(*more: str) -> Point:
        findings = analyse(hunch, source, *flags, *more, may_be_over=True)
        return findings["wcet_cycles"], findings["code_bytes"]

    points = {"no inlining": point("--inline=none")}
    for size in SIZES:
        rule = points[f"size {size}"] = point(f"--inline=size:{size}")
        points[f"forests in the code of size {size}"] = point("--no-reanalysis", f"--code-budget={rule[1]}")
    points["every call inlined"] = point("--inline=size:100000")
    return points


def measure(hunch: Path, source: Path, held_out: Path | None) -> list[dict[str, Point]]:
    with tempfile.NamedTemporaryFile(suffix=".facts") as facts:
        flags = bounded_flags(hunch, source, Path(facts.name))
        flags += [f"--models={held_out / source.parent.name}"] if held_out else []
        return [curve(hunch, source, *flags, f"--memory={memory}") for memory in MEMORIES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("--cross-validate", type=Path, metavar="DIRECTORY",
                        help="score the training routines instead, with the forests of hunch wcet train --held-out")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        tasks = list(pool.map(lambda source: measure(options.hunch, source, options.cross_validate),
                              TRAINING if options.cross_validate else HELD_OUT))
    print("| policy | programs | scratchpad bound | code | flash bound | code |\n|---" + "|--:" * 5 + "|")
    for policy in list(tasks[0][0])[1:]:
        means = [statistics.mean(100 * task[memory][policy][figure] / task[memory]["no inlining"][figure] for task in tasks)
                 for memory in range(len(MEMORIES)) for figure in (0, 1)]
        print(f"| {policy} | {len(tasks)} |", *(f"{mean:.1f}% |" for mean in means))


if __name__ == "__main__":
    main()
