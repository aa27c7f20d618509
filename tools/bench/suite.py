#!/usr/bin/env python3
"""Times the corpus's workloads with `hunch bench`, and reports the network's time for each graph.

Arguments that this script does not know go to `hunch bench`.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools/corpus"))
import corpus  # noqa: E402
import intrinsic_projects  # noqa: E402

# A command that starts with an option is hunch's. Each set is timed beside gcc -O2, and gcc -O2 beside itself.
SAME_FLAGS = ("gcc -O3 -fno-split-paths -fno-tree-loop-distribution -fno-ipa-cp-clone -fno-align-jumps -fno-plt "
              "--param=max-rtl-if-conversion-unpredictable-cost=64 --param=max-completely-peeled-insns=60")
PASSES = ("heat", "unroll", "specialise", "split", "recursion", "copies", "stores", "ranges", "library", "switches",
          "unreached")
SETS: dict[str, list[str]] = {
    "none": [],
    "main": ["-O2"],
    "peers": ["-O2", "-O3", "-O2 -fprofile-use", "gcc -O3", "clang -O2", "gcc -O2 -fprofile-use"],
    "size": ["-Os", "gcc -Os"],
    "predictors": ["-O2", *(f"-O2 --predict={name}" for name in ("gnn-parse", "trees", "wu-larus", "uniform")),
                   "-O2 --guards=off"],
    "ablation": ["-O2", "-O2 --predict=backend --inline=backend", "-O2 --inline=size:20", "-O2 --heat=branches", SAME_FLAGS,
                 *(f"-O2 --disable-pass={name}" for name in PASSES)],
}


def describe(command: str) -> dict[str, object]:
    words = command.split()
    if command.startswith("-"):
        return {"name": f"hunch {command}", "flags": words}
    return {"name": command, "compiler": words[0], "flags": words[1:]}


def network_milliseconds(hunch: Path, program: corpus.Program) -> tuple[float, int]:
    """The parse model's pass, with loading and features, over the functions that have a branch."""
    command: list[str | Path] = [hunch, "-O2", "-w", "--inline=none", "--time-passes", "--emit=probabilities",
                                 *program.compile_flags, *program.sources]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    graphs = len({branch["function"] for branch in json.loads(result.stdout)["branches"]})
    return float(re.findall(r"(?m)^predict +(\S+)", result.stderr)[0]) / graphs, graphs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--split", choices=("test", "validation", "intrinsics"), default="test", help="tune on validation only")
    parser.add_argument("--set", choices=SETS, action="append", help="which configurations; may be repeated")
    parser.add_argument("--in-turn", action="store_true", help="time one whole run after another, not time-sliced")
    options, rest = parser.parse_known_args()
    programs = list(intrinsic_projects.programs() if options.split == "intrinsics" else corpus.programs(options.split))
    commands = dict.fromkeys(["gcc -O2", *(command for name in options.set or ["main"] for command in SETS[name])])
    suite = {
        "format": "hunch-bench-suite", "version": 1, "reference": "gcc -O2",
        "configurations": [describe(command) for command in commands],
        "programs": [{"name": program.name, "sources": program.sources, "flags": ["-w", *program.compile_flags],
                      "link_flags": program.link_flags, "arguments": program.arguments, "directory": program.directory,
                      **({"stdin": program.stdin} if program.stdin else {})} for program in programs],
    }
    path = options.hunch.parent / f"{options.split}-suite.json"
    path.write_text(json.dumps(suite, default=str))
    status = subprocess.run([options.hunch, "bench", "--suite", path, *([] if options.in_turn else ["--time-sliced"]), *rest]).returncode
    for program in programs:
        if program.name == "duktape-objects":
            milliseconds, graphs = network_milliseconds(options.hunch, program)
            print(f"\nThe network takes {milliseconds:.3f} ms for each of Duktape's {graphs} graphs.")
    return status


if __name__ == "__main__":
    sys.exit(main())
