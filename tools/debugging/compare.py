#!/usr/bin/env python3
"""Stops a program's -O0 and optimized builds at the same calls, and compares every variable that gdb prints.

Without sources it takes generated programs. Other words are for the compiler, and those after -- for the program.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GCC = os.environ.get("GCC_DRIVER", "gcc")
Frame = tuple[str, int, dict[str, str | None]]  # function, line and variables
# Each value that enters a generated program's checksum is a stop.
OBSERVED_NOTE = "void observe(void);\n#define NOTE(value) (h = h * 1000003 + (u64)(value), observe())"
WRITE_PROGRAM = """import sys, cases, programs
print(cases.one_file([programs.generate(seed) for seed in range(*map(int, sys.argv[1:]))])["program.c"])"""


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    wrong: list[str] = field(default_factory=list)


def generated_sources(directory: Path, first: int, count: int) -> list[str]:
    text = subprocess.run([sys.executable, "-c", WRITE_PROGRAM, str(first), str(first + count)], check=True, text=True,
                          cwd=ROOT / "tools/generators", stdout=subprocess.PIPE).stdout
    lines = [OBSERVED_NOTE if line.startswith("#define NOTE(") else line for line in text.splitlines()]
    (directory / "program.c").write_text("\n".join(lines))
    (directory / "observe.c").write_text("void observe(void) {}\n")
    return [str(directory / "program.c"), str(directory / "observe.c"), "-lm"]


def stops_of(build: list[str], options: argparse.Namespace, directory: Path) -> list[list[Frame]]:
    program, log = directory / "program", directory / "stops"
    subprocess.run([*build, "-w", "-g", "-o", program], check=True)
    settings = {"STOP_AT": options.at, "STOP_COUNT": str(options.stops), "STOP_SKIP": str(options.skip), "STOPS_FILE": str(log)}
    subprocess.run(["gdb", "-q", "-nx", "-batch", "-x", Path(__file__).with_name("stops.gdb"), "--args", program, *options.arguments],
                   env=os.environ | settings, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return [json.loads(line) for line in log.read_text().splitlines()]


def score(truth: list[list[Frame]], other_truth: list[list[Frame]], stops: list[list[Frame]]) -> Score:
    """The two -O0 builds start unset variables differently. Where they disagree, any value is right."""
    result = Score()
    for number, (frames, other_frames, seen_frames) in enumerate(zip(truth, other_truth, stops, strict=False)):
        places = Counter((function, line) for function, line, _ in frames)
        seen = {(function, line): variables for function, line, variables in seen_frames}
        for (function, line, variables), (_, _, others) in zip(frames, other_frames, strict=False):
            if places[function, line] > 1:  # recursion, whose frames may have been merged
                continue
            for name, value in variables.items():
                given = seen.get((function, line), {}).get(name)
                is_known = value not in (None, "there") and value == others.get(name)
                result.counts.update(["variables"] + ["shown"] * (given is not None) + ["checked"] * (is_known and given is not None))
                if is_known and given is not None and given != value:
                    result.wrong.append(f"stop {number}: {function}:{line}: {name} is {value}, not {given}")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--hunch", default=str(ROOT / "build/hunch"))
    parser.add_argument("--level", default="2")
    parser.add_argument("--at", default="observe", help="the function whose calls are the stops; no build may drop one")
    parser.add_argument("--stops", type=int, default=400)
    parser.add_argument("--skip", type=int, default=0, help="calls to pass before each stop")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=20, help="of generated programs")
    parser.add_argument("--list", action="store_true", help="list the wrong values")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, words = parser.parse_known_args(sys.argv[1:end])
    options.arguments = sys.argv[end + 1:]
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        words = words or generated_sources(directory, options.first, options.count)
        truth, other = (stops_of([GCC, "-O0", flag, f"-ftrivial-auto-var-init={fill}", *words], options, directory)
                        for fill, flag in (("zero", "-no-pie"), ("pattern", "-pie")))
        scores = {title: score(truth, other, stops_of([compiler, f"-O{options.level}", *words], options, directory))
                  for title, compiler in (("gcc", GCC), ("hunch", options.hunch))}
    print(f"{len(truth)} stops\n\n| compiler | variables | with a value | numbers checked | wrong |\n|---|--:|--:|--:|--:|")
    for title, result in scores.items():
        print(f"| {title} |", *(f"{result.counts[column]} |" for column in ("variables", "shown", "checked")), f"{len(result.wrong)} |")
    for title, result in scores.items() if options.list else ():
        print(*(f"{title}: {line}" for line in result.wrong), sep="\n")
    return len(scores["hunch"].wrong) > len(scores["gcc"].wrong)


if __name__ == "__main__":
    sys.exit(main())
