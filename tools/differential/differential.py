#!/usr/bin/env python3
"""Compiles Csmith's random programs with hunch and with GCC, and compares the checksums that they print."""

import argparse
import contextlib
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Small programs find as many faults for each second spent. Every tenth seed gets Csmith's own, larger, default.
SMALL = ["--max-funcs", "3", "--max-block-depth", "3", "--max-array-dim", "2", "--max-array-len-per-dim", "5"]
COMMON = ["-w", "-I/usr/include/csmith"]
# Starting a compiler and reading Csmith's header cost more than a small program does, so several share one file.
BATCH = 10
OWN_NAMES = re.compile(r"\b(g_\d+|func_\d+|[SU]\d+|__undefined|main)\b")


def write_batch(source: Path, seeds: range, is_small: bool) -> None:
    """The programs under their own names, and a main that runs the one whose seed is its argument."""
    parts = []
    for seed in seeds:
        command = ["csmith", "--seed", str(seed), "--no-argc", *(SMALL if seed % 10 or is_small else [])]
        text = subprocess.run(command, cwd=source.parent, check=True, capture_output=True, text=True).stdout
        parts.append(OWN_NAMES.sub(rf"\1_of_{seed}", text))
    cases = "".join(f"case {seed}: return main_of_{seed}();\n" for seed in seeds)
    source.write_text("".join(parts) + "int atoi(const char *);\n"
                      f"int main(int count, char **words) {{ switch (atoi(words[1])) {{\n{cases}}} return 1; }}\n")


def outputs_of(compiler: list[str], source: Path, seeds: Iterable[int], seconds: float) -> dict[int, str]:
    """What each program prints, or why it printed nothing. Those that run too long are left out."""
    program = source.with_suffix("")
    built = subprocess.run([*compiler, *COMMON, source, "-o", program], capture_output=True, text=True)
    if built.returncode:
        return dict.fromkeys(seeds, f"not compiled: {built.stderr[:300]}")
    outputs = {}
    for seed in seeds:
        with contextlib.suppress(subprocess.TimeoutExpired):
            ran = subprocess.run([program, str(seed)], capture_output=True, text=True, timeout=seconds)
            outputs[seed] = f"status {ran.returncode}: {ran.stdout}"
    return outputs


def try_batch(options: argparse.Namespace, number: int) -> Counter[str]:
    first = options.first + number * BATCH
    seeds = range(first, min(first + BATCH, options.first + options.count))
    configurations = [["-O0"], ["-O2"]]
    if number % options.random_every == 0:
        configurations.append(["-O2", f"--predict=random:{first}", f"--inline=random:{first}"])
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / "random.c"
        write_batch(source, seeds, options.small)
        expected = outputs_of([os.environ.get("GCC_DRIVER", "gcc"), "-O0"], source, seeds, 0.1)
        outcomes = dict.fromkeys(expected, "agree, with random decisions too" if len(configurations) > 2 else "agree")
        for flags in configurations:
            actual = outputs_of([str(options.hunch), "--verify", *flags], source, expected, 20)
            for seed, wanted in expected.items():
                if actual.get(seed) != wanted or not wanted.startswith("status 0: checksum"):
                    options.keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, options.keep / f"{seed}.c")
                    print(f"seed {seed}, {' '.join(flags)}: {actual.get(seed)!r}, but GCC gives {wanted!r}", flush=True)
                    outcomes[seed] = "differ"
    return Counter(outcomes.get(seed, "ran too long under GCC") for seed in seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--random-every", type=int, default=4, help="one batch in this many also gets random decisions")
    parser.add_argument("--small", action="store_true", help="make no large programs")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, default=ROOT / "build/differential",
                        help="where failing files go; each takes the seed as its argument")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for outcomes in pool.map(lambda number: try_batch(options, number), range(math.ceil(options.count / BATCH))):
            counts += outcomes
            if counts.total() % 100 == 0 or counts.total() == options.count:
                print("; ".join(f"{count} {name}" for name, count in sorted(counts.items())), flush=True)
    return int(counts["differ"] > 0)


if __name__ == "__main__":
    sys.exit(main())
