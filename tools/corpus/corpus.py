#!/usr/bin/env python3
"""The corpus: real programs from Debian packages, with drivers and inputs of our own.

Import `programs`, or run this to list them. Sources and inputs are prepared on first use in build/corpus, or in the
directory that HUNCH_CORPUS_CACHE names. Validation and test programs run for some tens of milliseconds and print a
checksum of what they computed, so they also serve as benchmarks.
"""

import argparse
import shlex

import test_projects
import training_libraries
import training_tools
import validation_projects
from recipe import SPLITS, Program

__all__ = ["SPLITS", "Program", "programs"]
RECIPES = {
    "training": [training_libraries, training_tools],
    "validation": [validation_projects],
    "test": [test_projects],
}


def programs(*splits: str) -> list[Program]:
    """The programs of these splits, prepared and ready to build."""
    found = [(split, program) for split in splits for recipes in RECIPES[split] for program in recipes.programs()]
    for split, program in found:
        if program.split != split:
            raise ValueError(f"split.json puts {program.project} under {program.split}, not {split}")
    return [program for _, program in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", nargs="+", choices=SPLITS)
    for program in programs(*parser.parse_args().splits):
        print(f"{program.split}/{program.project}/{program.name}")
        print("  build:", shlex.join([*program.compile_flags, *map(str, program.sources), *program.link_flags]))
        for arguments in program.runs:
            print("  run:", shlex.join(arguments))


if __name__ == "__main__":
    main()
