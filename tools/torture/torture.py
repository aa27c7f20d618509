#!/usr/bin/env python3
"""Runs GCC's c-torture execute tests, from Debian's GCC source, and counts them as passed, refused or failed."""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Only the options that give a test its meaning are taken from its dg-options line.
MEANINGFUL = re.compile(r"-(std=\w+|fwrapv|fno-strict-\w+|fgnu89-inline|fno-builtin\S*|fsigned-char|fpermissive"
                        r"|fnon-call-exceptions|finstrument-functions|fno-common)")
# A refusal with one of these words concerns something that docs/language.md lists as left out.
OUTSIDE = re.compile(r"not supported|is supported|are supported")


def unpack(cache: Path) -> list[Path]:
    if not cache.exists():
        partial = cache.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        version = subprocess.check_output([os.environ.get("GCC_DRIVER", "gcc"), "-dumpversion"], text=True).strip()
        archive = next(Path(f"/usr/src/gcc-{version}").glob("gcc-*.tar.xz"))
        subprocess.run(["tar", "xf", archive, "-C", partial, "--strip-components=3", "--wildcards",
                        "*/gcc/testsuite/gcc.c-torture/execute/*", "*/gcc/testsuite/gcc.dg/*.[ch]"], check=True)
        partial.rename(cache)
    return sorted((cache / "gcc.c-torture/execute").glob("*.c"))


def run_test(test: Path, hunch: Path, flags: list[str]) -> tuple[str, str]:
    """Without __OPTIMIZE__, a test checks what the program does and not which of GCC's optimizations were made."""
    lines = [line for line in test.read_text(errors="replace").splitlines() if re.search(r"dg-\S*options", line)]
    own = [match.group(0) for match in MEANINGFUL.finditer(" ".join(lines))]
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory) / "test"
        try:
            built = subprocess.run([hunch, "-w", "--verify", "-U__OPTIMIZE__", *flags, *own, test, "-o", program, "-lm"],
                                   capture_output=True, text=True, errors="replace", timeout=300)
            message = next((line for line in built.stderr.splitlines() if "error" in line or "undefined" in line), "")
            if built.returncode in (1, 2):
                return "refused, left out" if OUTSIDE.search(message) else "refused, other", message
            if built.returncode:
                return "failed", message
            status = subprocess.run([program], cwd=directory, capture_output=True, timeout=60).returncode
        except subprocess.TimeoutExpired:
            return "failed", "timed out"
    return ("failed", f"exit status {status}") if status else ("passed", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--flags", default="-O2", help="as in --flags=-O0")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--sample", type=int, help="run only so many, chosen by --seed")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("names", nargs="*", help="tests to run; all by default")
    options = parser.parse_args()
    tests = [test for test in unpack(ROOT / "build/torture") if not options.names or test.stem in options.names]
    if options.sample:
        tests = sorted(random.Random(options.seed).sample(tests, min(options.sample, len(tests))))
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda test: run_test(test, options.hunch, options.flags.split()), tests)
        for test, (outcome, message) in zip(tests, results):
            counts[outcome] += 1
            if outcome != "passed":
                print(f"{outcome}: {test.stem}: {message.split(test.name)[-1]}", flush=True)
    print(f"of {len(tests)}: " + "; ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items())))
    return int(counts["failed"] > 0 or not counts["passed"])


if __name__ == "__main__":
    sys.exit(main())
