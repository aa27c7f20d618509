#!/usr/bin/env python3
"""Scores hunch's estimates of heat: how much of each program's run falls in the code that is expected to be hottest."""

import argparse
import os
import statistics
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from regions import ROOT, Region, profile, programs, read_regions

SHARES_OF_CODE = (0.1, 0.25, 0.5)
Ranking = Callable[[Region], float]
ROWS: list[tuple[str, str, Ranking]] = [
    ("Branch probabilities alone", "branches", lambda region: region.heat),
    ("The heat model", "model", lambda region: region.heat),
    ("The true counts", "branches", lambda region: region.measured / region.size),
]


def covered(regions: Sequence[Region], ranking: Ranking, share: float) -> float:
    """Takes regions from the hottest down, and the last one in proportion."""
    room, found = share * sum(region.size for region in regions), 0.0
    for region in sorted(regions, key=ranking, reverse=True):
        found += region.measured * min(max(room / region.size, 0), 1)
        room -= region.size
    return found / sum(region.measured for region in regions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=lambda path: Path(path).resolve(), default=ROOT / "build/hunch")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    options = parser.parse_args()
    print("| Regions ranked by |", *(f"Hottest {share:.0%} of the code |" for share in SHARES_OF_CODE))
    print("|---" * (len(SHARES_OF_CODE) + 1) + "|")
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(lambda program: profile(options.hunch, Path(cache), program, [], True), programs(options.split)))
        for name, source, ranking in ROWS:
            described = list(pool.map(lambda run: read_regions(options.hunch, run, f"--heat={source}"), runs))
            print(f"| {name} |", *(f"{statistics.mean(covered(regions, ranking, share) for regions in described):.0%} |"
                                   for share in SHARES_OF_CODE))


if __name__ == "__main__":
    main()
