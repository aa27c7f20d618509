#!/usr/bin/env python3
"""Compiles the corpus's files with GCC and with hunch, and counts the warnings that they share, by option and line."""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools" / "corpus"))
import corpus  # noqa: E402

NAMED = """vla strict-prototypes cast-qual bad-function-cast conversion sign-conversion float-conversion declaration-after-statement
    redundant-decls nested-externs pointer-arith type-limits nonnull float-equal switch-default""".split()
FLAGS = ["-O2", "-Wall", "-Wextra", "-Wshadow", "-Wmissing-prototypes", *(f"-W{name}" for name in NAMED)]
OPTIONS = """format format-extra-args uninitialized maybe-uninitialized unused-variable unused-parameter unused-function
    unused-label unused-value unused-result unused-but-set-variable unused-but-set-parameter return-type sign-compare
    parentheses dangling-else misleading-indentation switch implicit-fallthrough return-local-addr array-bounds
    sizeof-pointer-memaccess sizeof-pointer-div sizeof-array-argument shift-count-overflow shift-count-negative
    shift-overflow shift-negative-value overflow div-by-zero shadow missing-prototypes deprecated-declarations""".split() + NAMED
Finding = tuple[str, str, int]  # option, file and line


def findings(command: list[str]) -> set[Finding]:
    errors = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    found = set()
    # GCC places a warning in a macro's definition, with notes that lead to its use. hunch places it at the use.
    for message in re.split(r"\n(?=\S+: warning: )", "\n" + errors):
        if (match := re.match(r"(\S+?):(\d+):\d+: warning: .*\[-W([\w-]+)", message)) and match[3] in OPTIONS:
            trail = re.match(r"(?:\n\S+: note: in (?:expansion|definition) of macro.*)*", message[len(message.split("\n")[0]):])
            uses = re.findall(r"(\S+?):(\d+):\d+: note: in expansion", trail[0] if trail else "")
            file, line = uses[-1] if uses else (match[1], match[2])
            found.add((match[3], os.path.normpath(file), int(line)))
    return found


def near(finding: Finding, others: set[Finding]) -> bool:
    """The two may point at different ends of a statement."""
    option, file, line = finding
    return any((option, file, line + distance) in others for distance in range(-3, 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", default=str(ROOT / "build" / "hunch"))
    parser.add_argument("--splits", nargs="+", default=["fold-1", "fold-3"])
    parser.add_argument("--list", action="store_true", help="list each warning that only one compiler gives")
    options = parser.parse_args()
    jobs = {str(source): [*(flag for flag in program.compile_flags if flag != "-w"), *FLAGS, str(source)]
            for program in corpus.programs() if program.split in options.splits for source in program.sources}
    gcc = [os.environ.get("GCC_DRIVER", "gcc"), "-S", "-o", os.devnull, "-fno-diagnostics-show-caret"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        theirs = set[Finding]().union(*pool.map(lambda words: findings(gcc + words), jobs.values()))
        ours = set[Finding]().union(*pool.map(lambda words: findings([options.hunch, "-fsyntax-only", *words]), jobs.values()))
    missed = sorted(finding for finding in theirs if not near(finding, ours))
    extra = sorted(finding for finding in ours if not near(finding, theirs))
    counts = [Counter(option for option, _, _ in group) for group in (theirs, missed, extra)]
    print(f"{len(jobs)} files\n\n| warning | GCC finds | hunch misses | only hunch |\n|---|--:|--:|--:|")
    for option in OPTIONS:
        if any(count[option] for count in counts):
            print(f"| {option} |", *(f"{count[option]} |" for count in counts))
    print(f"| all | {len(theirs)} | {len(missed)} | {len(extra)} |")
    for title, group in (("missed", missed), ("only hunch", extra)) if options.list else ():
        print(*(f"{title}: {file}:{line}: {option}" for option, file, line in group), sep="\n")


if __name__ == "__main__":
    main()
