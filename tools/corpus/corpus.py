#!/usr/bin/env python3
"""The corpus: real programs from Debian packages, with drivers and inputs of our own.

Import it, or run it to list the programs. Sources and inputs are prepared on first use in build/corpus, or in the
directory that HUNCH_CORPUS_CACHE names.
"""

import shlex

import binutils
import kernel_libraries
import library_workloads
import small_libraries
import test_applications
import training_applications
import training_libraries
import training_tools
from recipe import Application, Program, words

__all__ = ["APPLICATIONS", "Application", "Program", "programs"]
APPLICATIONS = [binutils.APPLICATION, *training_applications.APPLICATIONS, *test_applications.APPLICATIONS]


def programs() -> list[Program]:
    """The libraries with their drivers, prepared and ready to build."""
    return [program for recipes in (library_workloads, small_libraries, kernel_libraries, training_libraries, training_tools)
            for program in recipes.programs()]


def main() -> None:
    for program in programs():
        print(f"{program.split}/{program.project}/{program.name}")
        print("  build:", shlex.join([*program.compile_flags, *map(str, program.sources), *program.link_flags]))
        for arguments in program.runs:
            print("  run:", shlex.join(arguments))
    for application in APPLICATIONS:
        print(f"{application.split}/{application.name}", *(f"  build: {shlex.join(step)}" for step in application.build),
              *(f"  run: {shlex.join(words(command))}" for load in application.workloads() for command in load.commands), sep="\n")


if __name__ == "__main__":
    main()
