#!/usr/bin/env python3
"""Times hunch wcet, compiling and linking included, on a generated program of at least 10,000 lines."""

import argparse
import itertools
import resource
import subprocess
import tempfile
from pathlib import Path

from generate import generate

COMMANDS = ["-O2", "wcet -O2 --inline=none", "wcet -O2 --no-reanalysis", "wcet -O2"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    hunch = parser.parse_args().hunch
    texts = (generate(100, functions) for functions in itertools.count(5, 5))
    text = next(text for text in texts if text.count("\n") >= 10000)
    print(f"| for {len(text.splitlines())} lines in flash | processor seconds | peak so far, in MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / "large.c"
        source.write_text(text)
        for command in COMMANDS:
            start = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([hunch, *command.split(), source, "-lm", "--memory=flash", "-o", source.with_suffix("")],
                           check=True, capture_output=True)
            end = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
            print(f"| `hunch {command}` | {seconds:.1f} | {end.ru_maxrss / 1024:.0f} |", flush=True)


if __name__ == "__main__":
    main()
