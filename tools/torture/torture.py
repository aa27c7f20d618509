#!/usr/bin/env python3
"""Runs GCC's run tests for C, from Debian's GCC source, and counts them as passed, refused or failed."""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from directives import read_directives
from known import KNOWN

ROOT = Path(__file__).resolve().parents[2]
GCC = os.environ.get("GCC_DRIVER", "gcc")
EXECUTE = "gcc.c-torture/execute"
# Left out are the directories that need a harness of their own: the sanitizers, the debugger, OpenMP and so on.
DG = ["gcc.dg", *(f"gcc.dg/{name}" for name in ("torture", "torture/stackalign", "torture/tls", "tree-ssa", "ipa", "atomic", "cpp", "tls",
                                                "vect", "graphite", "special", "debug")),
      "c-c++-common", "c-c++-common/torture", "c-c++-common/cpp"]
# Of the options of an execute test, only those that give it its meaning are taken.
MEANINGFUL = re.compile(r"-(std=\w+|fwrapv|fno-strict-\w+|fgnu89-inline|fno-builtin\S*|fsigned-char|fpermissive"
                        r"|fnon-call-exceptions|finstrument-functions|fno-common)")
# A refusal with one of these words concerns something that docs/language.md or docs/options.md lists as left out.
OUTSIDE = re.compile(r"not supported|is supported|are supported")


@dataclass
class Test:
    name: str  # its path in the test suite, without ".c"
    arguments: list[str]


def unpack(cache: Path) -> None:
    partial = cache.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([GCC, "-dumpversion"], text=True).strip()
    archive = next(Path(f"/usr/src/gcc-{version}").glob("gcc-*.tar.xz"))
    subprocess.run(["tar", "xf", archive, "-C", partial, "--strip-components=3", "--wildcards",
                    *(f"*/gcc/testsuite/{name}/*" for name in (EXECUTE, "gcc.dg", "c-c++-common"))], check=True)
    partial.rename(cache)


def execute_tests(cache: Path) -> list[Test]:
    """Without __OPTIMIZE__, a test checks what the program does and not which of GCC's optimizations were made."""
    tests = []
    for path in sorted((cache / EXECUTE).glob("*.c")):
        lines = [line for line in path.read_text(errors="replace").splitlines() if re.search(r"dg-\S*options", line)]
        own = [match.group(0) for match in MEANINGFUL.finditer(" ".join(lines))]
        tests.append(Test(f"{EXECUTE}/{path.stem}", ["-U__OPTIMIZE__", *own, str(path)]))
    return tests


def dg_tests(cache: Path) -> list[Test]:
    paths = [path for directory in DG for path in sorted((cache / directory).glob("*.c"))]
    return [Test(str(path.relative_to(cache).with_suffix("")), [*own.options, str(path), *map(str, own.sources), "-latomic"])
            for path in paths if (own := read_directives(path)).runs]


SUITES = {"execute": execute_tests, "dg": dg_tests}


def build_and_run(command: list[str]) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as directory:
        try:
            built = subprocess.run([*command, "-o", "test", "-lm"], cwd=directory, capture_output=True, text=True, errors="replace",
                                   timeout=300)
            message = next((line for line in built.stderr.splitlines() if "error" in line or "undefined" in line), "")
            if built.returncode in (1, 2):
                return "refused, left out" if OUTSIDE.search(message) else "refused, other", message
            if built.returncode:
                return "failed", message
            status = subprocess.run(["./test"], cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, timeout=60).returncode
        except subprocess.TimeoutExpired:
            return "failed", "timed out"
    return ("failed", f"exit status {status}") if status else ("passed", "")


def run_test(test: Test, hunch: Path, flags: list[str]) -> tuple[str, str]:
    """A test's own -O option overrides `flags`. GCC decides whether a test that does not pass is meant for these options."""
    outcome, message = build_and_run([str(hunch), "-w", "--verify", *flags, *test.arguments])
    if outcome in ("failed", "refused, other") and not test.name.startswith(EXECUTE):
        levels = [flag for flag in flags if flag.startswith("-O")]
        if build_and_run([GCC, "-w", *levels, *test.arguments])[0] != "passed":
            return "not passed by GCC either", message
    return ("known", KNOWN[test.name]) if outcome == "failed" and test.name in KNOWN else (outcome, message)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=lambda path: Path(path).resolve(), default=ROOT / "build/hunch")
    parser.add_argument("--suite", choices=SUITES, default="execute", help="c-torture's execute tests, or gcc.dg and c-c++-common")
    parser.add_argument("--flags", default="-O2", help="as in --flags=-O0")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--sample", type=int, help="run only so many, chosen by --seed")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("names", nargs="*", help="tests to run, as in pr123 or gcc.dg/pr123; all by default")
    options = parser.parse_args()
    cache = ROOT / "build/gcc-tests"
    if not cache.exists():
        unpack(cache)
    tests = [test for test in SUITES[options.suite](cache) if not options.names or {test.name, Path(test.name).name} & set(options.names)]
    if options.sample:
        tests = sorted(random.Random(options.seed).sample(tests, min(options.sample, len(tests))), key=lambda test: test.name)
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda test: run_test(test, options.hunch, options.flags.split()), tests)
        for test, (outcome, message) in zip(tests, results):
            counts[outcome] += 1
            if outcome != "passed":
                print(f"{outcome}: {test.name}: {message.split(f'{test.name}.c')[-1]}", flush=True)
    print(f"of {len(tests)}: " + "; ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items())))
    return int(counts["failed"] > 0 or not counts["passed"])


if __name__ == "__main__":
    sys.exit(main())
