#!/usr/bin/env python3
"""Runs a student's work for one lab, and prints its score as JSON. The exit status is 0 if every case passed."""

import argparse
import json
import runpy
import shutil
import sys
import tempfile
import zlib
from pathlib import Path
from random import Random

from grading import COURSE, Case, Failure, Grader


def run_case(name: str, case: Case) -> dict[str, object]:
    try:
        return {"name": name, "passed": True, "message": case()}
    except Failure as failure:
        return {"name": name, "passed": False, "message": str(failure)}


def main() -> int:
    labs = {path.parent.name.split("-")[0]: path for path in sorted(COURSE.glob("*/checker.py"))}
    labs = dict(sorted(labs.items(), key=lambda lab: int(lab[0])))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", choices=labs)
    parser.add_argument("work", type=Path, help="a Python file or any executable; for lab 8, a C file")
    parser.add_argument("--hunch", default="hunch", help="the compiler (default: the one on PATH)")
    parser.add_argument("--seed", type=int, help="for the random cases (default: a checksum of the work)")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each run of the work (default: 60)")
    options = parser.parse_args()
    hunch = shutil.which(options.hunch)
    if not hunch:
        parser.error(f"cannot find '{options.hunch}'; put hunch on PATH, or name it with --hunch")
    try:
        contents = options.work.read_bytes()
    except OSError as error:
        parser.error(f"cannot read '{options.work}': {error.strerror}")
    seed = zlib.crc32(contents) if options.seed is None else options.seed
    with tempfile.TemporaryDirectory(prefix="hunch-lab-") as scratch:
        grader = Grader(Path(hunch).absolute(), options.work.absolute(), Path(scratch), Random(seed), options.timeout)
        cases = runpy.run_path(str(labs[options.lab]))["cases"](grader)
        results = [run_case(name, case) for name, case in cases.items()]
    passed = sum(result["passed"] is True for result in results)
    print(json.dumps({"format": "hunch-lab-score", "version": 1, "lab": labs[options.lab].parent.name, "seed": seed,
                      "score": 100 * passed // len(results), "passed": passed == len(results), "cases": results}, indent=2))
    failures = [f"{result['name']}: {result['message']}" for result in results if not result["passed"]]
    if failures and sys.stderr.isatty():
        print(min(failures, key=lambda text: ("\nexpected: " not in text, len(text))), file=sys.stderr)
    return int(passed < len(results))


if __name__ == "__main__":
    sys.exit(main())
