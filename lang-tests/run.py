#!/usr/bin/env python3
"""Runs the unit tests, the command tests and, through them, the language tests. Words select tests by name."""

import argparse
import os
import subprocess
import sys
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def unit_test(program: Path) -> unittest.TestCase:
    def run() -> None:
        result = subprocess.run([program], cwd=HERE.parent, capture_output=True, text=True, errors="replace")
        assert result.returncode == 0, f"exit status {result.returncode}\n{result.stdout}{result.stderr}"

    run.__name__ = f"unit.{program.name}"
    return unittest.FunctionTestCase(run)


def run_test(test: unittest.TestCase) -> str:
    result = unittest.TestResult()
    start = time.monotonic()
    unittest.TestSuite([test]).run(result)
    outcome = "failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed"
    details = "".join(f"\n{case}\n{text}" for case, text in result.failures + result.errors + result.skipped)
    print(f"{outcome:7} {time.monotonic() - start:5.1f}s {test.id()}{details}\n", end="", flush=True)
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ["HUNCH_BUILD"] = str(build)
    tests = [unit_test(build / "unit" / source.stem) for source in sorted((HERE / "unit").glob("*.c"))]
    tests += flatten(unittest.defaultTestLoader.discover(str(HERE / "commands")))
    tests = [test for test in tests if not options.words or any(word in test.id() for word in options.words)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(run_test, tests))
    print(", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in ("passed", "failed", "skipped")))
    return int("failed" in outcomes or not outcomes)


if __name__ == "__main__":
    sys.exit(main())
