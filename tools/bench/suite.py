#!/usr/bin/env python3
"""Times the corpus's applications, each built by its own make files, its library workloads, or numeric kernels, with `hunch bench`.

Arguments that this script does not know go to `hunch bench`.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools/corpus"))
import corpus  # noqa: E402
import intrinsic_projects  # noqa: E402
import kernel_libraries  # noqa: E402
import library_workloads  # noqa: E402
import small_libraries  # noqa: E402
from recipe import cached, words  # noqa: E402

# A command that starts with an option is hunch's. Each set is timed beside gcc -O2, and gcc -O2 beside itself.
PASSES = ("heat", "unroll", "specialise", "targets", "switches", "strings", "barriers", "forwarding", "clears", "padding",
          "jump-tables", "dispatch")
SETS: dict[str, list[str]] = {
    "none": [],
    "main": ["-O2"],
    "peers": ["-O2", "-O3", "-O2 -fprofile-use", "gcc -O3", "clang -O2", "clang -O3", "gcc -O2 -fprofile-use"],
    "lto": ["-O2 -flto", "gcc -O2 -flto"],
    "size": ["-Os", "gcc -Os"],
    "models": ["-O2", "-O2 --predict=wu-larus --heat=branches", "-O2 --inline=backend", "-O2 --inline=size:30",
               "-O2 --predict=backend --inline=backend"],
    "predictors": ["-O2", *(f"-O2 --predict={name}" for name in ("gnn-parse", "trees", "wu-larus", "uniform")),
                   "-O2 --guards=off"],
    "ablation": ["-O2", "-O2 --heat=branches", *(f"-O2 --disable-pass={name}" for name in PASSES)],
}
STUDIED = ("unifdef",)  # the models hold these out, but their assembly has been read, so they are timed with the tuning half
SPLITS = ("test", "tuning", "libraries", "validation", "intrinsics", "kernels")


def describe(command: str) -> dict[str, object]:
    flags = command.split()
    if command.startswith("-"):
        return {"name": f"hunch {command}", "flags": flags}
    return {"name": command, "compiler": flags[0], "flags": flags[1:]}


def applications(is_test: bool) -> list[dict[str, object]]:
    return [{"name": workload.name, "project": cached(f"application-{application.name}", application.prepare), "flags": ["-w"],
             "build": [shlex.join(step) for step in application.build], "run": words(workload.commands[0]), "stdin": workload.stdin}
            for application in corpus.APPLICATIONS
            if application.is_benchmark and (application.split == "test" and application.name not in STUDIED) == is_test
            for workload in application.workloads() if workload.is_timed]


def libraries(split: str) -> list[dict[str, object]]:
    recipes = {"libraries": [library_workloads], "validation": [small_libraries, kernel_libraries], "intrinsics": [intrinsic_projects]}
    return [{"name": program.name, "sources": program.sources, "flags": ["-w", *program.compile_flags], "stdin": program.stdin,
             "link_flags": program.link_flags, "arguments": program.arguments, "directory": program.directory}
            for recipe in recipes[split] for program in recipe.programs()]


def programs(split: str) -> list[dict[str, object]]:
    if split == "kernels":
        return [{"name": path.stem, "sources": [path], "link_flags": ["-lm"]}
                for path in sorted((ROOT / "lang-tests/bench/kernels").glob("*.c"))]
    return applications(split == "test") if split in ("test", "tuning") else libraries(split)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--split", choices=SPLITS, action="append", help="may be repeated; never tune on test, the default, or kernels")
    parser.add_argument("--set", choices=SETS, action="append", help="which configurations; may be repeated")
    parser.add_argument("--in-turn", action="store_true", help="time one whole run after another, not time-sliced")
    parser.add_argument("--layouts", default="5", help="ways to link each build; 1 leaves layout out of the intervals (default: 5)")
    options, rest = parser.parse_known_args()
    splits = options.split or ["test"]
    commands = dict.fromkeys(["gcc -O2", *(command for name in options.set or ["main"] for command in SETS[name])])
    suite = {
        "format": "hunch-bench-suite", "version": 2, "reference": "gcc -O2",
        "configurations": [describe(command) for command in commands],
        "programs": [program for split in splits for program in programs(split)],
    }
    path = options.hunch.parent / f"{'-'.join(splits)}-suite.json"
    path.write_text(json.dumps(suite, default=str))
    # zic writes many files, and on a disk their cost depends on where its copy happens to lie.
    command = [options.hunch, "bench", "--suite", path, "--layouts", options.layouts,
               *([] if options.in_turn else ["--time-sliced"]), *rest]
    return subprocess.run(command, env={"TMPDIR": "/dev/shm", **os.environ}).returncode


if __name__ == "__main__":
    sys.exit(main())
