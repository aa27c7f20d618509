#!/usr/bin/env python3
"""Compares the forests with each size rule at that rule's code size, on third-party routines that they never saw.

The routines have no flow facts, so their loop bounds are the most that the runs show.
"""

import argparse
import os
import re
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from analysis import MEMORIES, ROOT, AnalysisError, analyse

TASKS = sorted(Path(__file__).with_name("tasks").glob("*.c"))
SIZES = (10, 25, 50, 100)
FLAGS = ["-w", "-DNDEBUG", f"-I{ROOT / 'lang-tests/realtime'}"]
Point = tuple[float, float]  # the bound and the code size


def write_facts(hunch: Path, source: Path, path: Path) -> None:
    """Each failed analysis names loops that lack a bound, or that ran past theirs."""
    bounds: dict[str, int] = {}
    while True:
        places = list(bounds)
        path.write_text("".join(f"{place} loopbound min 0 max {bounds[place]}\n" for place in places))
        try:
            analyse(hunch, source, *FLAGS, f"--facts={path}", "--inline=none", "--observe")
            return
        except AnalysisError as error:
            before = dict(bounds)
            for place in re.findall(r"--facts: (\S+)", str(error)):
                bounds.setdefault(place, 1)
            for file, line, trips in re.findall(r"([\w.]+):(\d+):\d+: error: the run broke .* ran (\d+) times", str(error)):
                bounds[f"{file}:{line}"] = int(trips)
            if bounds == before:
                raise


def curve(hunch: Path, source: Path, *flags: str) -> dict[str, Point]:
    def point(*more: str) -> Point:
        findings = analyse(hunch, source, *flags, *more, may_be_over=True)
        return findings["wcet_cycles"], findings["code_bytes"]

    points = {"no inlining": point("--inline=none")}
    for size in SIZES:
        rule = points[f"size {size}"] = point(f"--inline=size:{size}")
        points[f"forests in the code of size {size}"] = point("--no-reanalysis", f"--code-budget={rule[1]}")
    return points


def measure(hunch: Path, source: Path) -> list[dict[str, Point]]:
    with tempfile.NamedTemporaryFile(suffix=".facts") as facts:
        write_facts(hunch, source, Path(facts.name))
        return [curve(hunch, source, *FLAGS, f"--facts={facts.name}", f"--memory={memory}") for memory in MEMORIES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        tasks = list(pool.map(lambda source: measure(options.hunch, source), TASKS))
    print("| policy | programs | scratchpad bound | code | flash bound | code |\n|---" + "|--:" * 5 + "|")
    for policy in list(tasks[0][0])[1:]:
        means = [statistics.mean(100 * task[memory][policy][figure] / task[memory]["no inlining"][figure] for task in tasks)
                 for memory in range(len(MEMORIES)) for figure in (0, 1)]
        print(f"| {policy} | {len(tasks)} |", *(f"{mean:.1f}% |" for mean in means))


if __name__ == "__main__":
    main()
