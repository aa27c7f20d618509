#!/usr/bin/env python3
"""Compiles Csmith's random programs with hunch and with GCC, and compares the checksums that they print."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Small programs find as many faults for each second spent. Every tenth seed gets Csmith's own, larger, default.
SMALL = ["--max-funcs", "3", "--max-block-depth", "3", "--max-array-dim", "2", "--max-array-len-per-dim", "5"]
COMMON = ["-w", "-I/usr/include/csmith"]


def output_of(compiler: list[str], source: Path, seconds: float) -> str | None:
    """What the program prints, or why it printed nothing; None if it ran too long."""
    program = source.with_suffix("")
    built = subprocess.run([*compiler, *COMMON, source, "-o", program], capture_output=True, text=True)
    if built.returncode:
        return f"not compiled: {built.stderr[:300]}"
    try:
        ran = subprocess.run([program], capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return None
    return f"status {ran.returncode}: {ran.stdout}"


def try_seed(options: argparse.Namespace, seed: int) -> str:
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / "random.c"
        subprocess.run(["csmith", "--seed", str(seed), "-o", source, *(SMALL if seed % 10 or options.small else [])], cwd=directory, check=True)
        expected = output_of(["gcc-12", "-O0"], source, 0.1)
        if expected is None:
            return "ran too long under GCC"
        configurations = [["-O0"], ["-O2"]]
        if seed % options.random_every == 0:
            configurations.append(["-O2", f"--predict=random:{seed}", f"--inline=random:{seed}"])
        for flags in configurations:
            actual = output_of([str(options.hunch), "--verify", *flags], source, 20)
            if actual != expected or not expected.startswith("status 0: checksum"):
                options.keep.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, options.keep / f"{seed}.c")
                print(f"seed {seed}, {' '.join(flags)}: {actual!r}, but GCC gives {expected!r}", flush=True)
                return "differ"
    return "agree, with random decisions too" if len(configurations) > 2 else "agree"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--random-every", type=int, default=4, help="how often to try random probabilities and inlining")
    parser.add_argument("--small", action="store_true", help="make no large programs")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, default=ROOT / "build/differential", help="where failing programs go")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(lambda seed: try_seed(options, seed), range(options.first, options.first + options.count)):
            counts[outcome] += 1
            if counts.total() % 100 == 0 or counts.total() == options.count:
                print("; ".join(f"{count} {name}" for name, count in sorted(counts.items())), flush=True)
    return int(counts["differ"] > 0)


if __name__ == "__main__":
    sys.exit(main())
