#!/usr/bin/env python3
"""Measures what annotation adds to the run time of the benchmark programs at -O2."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools/corpus"))
import corpus  # noqa: E402
import library_workloads  # noqa: E402


def measure(hunch: Path, budget: str, program: corpus.Program) -> list[float]:
    """Annotated time over plain time: the estimate and the ends of its interval."""
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "report.json"
        command: list[str | Path] = [
            hunch, "report", "--levels=2", "--no-scores", "--samples=0", "--time-sliced", "--budget", budget, "--json", result,
            *(["--stdin", str(program.stdin)] if program.stdin else []),
            "-w", *program.compile_flags, *program.sources, *program.link_flags, "--", *program.arguments]
        subprocess.run(command, cwd=program.directory, check=True, stdout=subprocess.DEVNULL)
        return [float(ratio) for ratio in json.loads(result.read_text())["levels"][0]["overhead"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--budget", default="4", help="seconds of timing for each program")
    parser.add_argument("names", nargs="*", help="programs of the test split (default: all)")
    options = parser.parse_args()
    programs = {program.name: program for program in library_workloads.programs()}
    if unknown := set(options.names) - set(programs):
        parser.error(f"unknown program {min(unknown)}; the choices are: {' '.join(programs)}")
    estimates = []
    print("| Program | Overhead | 95% interval |\n|---|---|---|")
    for name in options.names or programs:
        estimate, low, high = measure(options.hunch.resolve(), options.budget, programs[name])
        estimates.append(estimate)
        print(f"| {name} | {estimate - 1:+.1%} | {low - 1:+.1%} to {high - 1:+.1%} |", flush=True)
    print(f"| geometric mean | {statistics.geometric_mean(estimates) - 1:+.1%} | |")


if __name__ == "__main__":
    main()
