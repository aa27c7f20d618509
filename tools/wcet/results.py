#!/usr/bin/env python3
"""Tabulates the bound and the code size of each inlining policy. A forest never decides a program that it has seen."""

import argparse
import json
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from analysis import MEMORIES, PROGRAMS, analyse

SIZES = (10, 25, 50, 100)
POLICIES: dict[str, list[str]] = {
    "no inlining": ["--inline=none"],
    **{f"size {size}": [f"--inline=size:{size}"] for size in SIZES},
    "GCC's inliner": ["--inline=backend"],
    "gain forest": ["--no-reanalysis", "--large-gains-only"],
    "both forests": ["--no-reanalysis"],
    "re-analysed": [],
}
OPTIMUM = "exhaustive optimum"
Results = dict[str, dict[str, tuple[float, float]]]  # memory, then policy: the bound and the code size


def measure(hunch: Path, work: Path, source: Path) -> Results:
    optimum = json.loads((work / "labels" / f"{source.stem}.json").read_text()).get("optimum")
    settings = [f"--models={work / 'held-out' / source.stem}"]
    results: Results = {memory: {} for memory in MEMORIES}
    for memory in MEMORIES:
        for policy, flags in POLICIES.items():
            findings = analyse(hunch, source, *settings, f"--memory={memory}", *flags)
            results[memory][policy] = findings["wcet_cycles"], findings["code_bytes"]
        for size in SIZES:
            budget = f"--code-budget={results[memory][f'size {size}'][1]}"
            findings = analyse(hunch, source, *settings, f"--memory={memory}", "--no-reanalysis", budget, may_be_over=True)
            results[memory][f"forests in the code of size {size}"] = findings["wcet_cycles"], findings["code_bytes"]
        if optimum:
            results[memory][OPTIMUM] = optimum[memory][memory], optimum[memory]["code_bytes"]
    return results


def shares(programs: list[Results], memory: str, policy: str, figure: int) -> list[float]:
    return [100 * results[memory][policy][figure] / results[memory]["no inlining"][figure] for results in programs]


def summary_row(policy: str, programs: list[Results]) -> str:
    cells = [policy, str(len(programs))]
    for memory in MEMORIES:
        bounds = shares(programs, memory, policy, 0)
        cells += [f"{statistics.mean(bounds):.1f}%", f"{max(bounds):.1f}%",
                  f"{statistics.mean(shares(programs, memory, policy, 1)):.1f}%"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("work", type=Path, help="holds labels/ and held-out/, and gets results.json")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        programs = list(pool.map(lambda source: measure(options.hunch, options.work, source), PROGRAMS))
    document = {"format": "hunch-wcet-results", "version": 1,
                "programs": {source.stem: results for source, results in zip(PROGRAMS, programs)}}
    draft = options.work / "results.json.new"
    draft.write_text(json.dumps(document, indent=1))
    draft.replace(options.work / "results.json")

    print("| policy | programs | scratchpad bound | worst | code | flash bound | worst | code |")
    print("|---" + "|--:" * 7 + "|")
    for policy in POLICIES:
        print(summary_row(policy, programs))
        if policy.startswith("size"):
            print(summary_row(f"forests in the code of {policy}", programs))
    small = [results for results in programs if OPTIMUM in results[MEMORIES[0]]]
    for policy in ["both forests", "re-analysed", OPTIMUM]:
        print(summary_row(policy, small))
    for memory in MEMORIES:
        losses = [source.stem for source, results in zip(PROGRAMS, programs)
                  if results[memory]["re-analysed"][0] > results[memory]["GCC's inliner"][0]]
        print(f"\nGCC's inliner beats the re-analysed forest in {memory} on: {', '.join(losses) or 'none'}")


if __name__ == "__main__":
    main()
