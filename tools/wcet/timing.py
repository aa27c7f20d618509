#!/usr/bin/env python3
"""Times hunch wcet, compiling and linking included, on a generated program of at least 2,000 lines."""

import argparse
import itertools
import subprocess
import tempfile
import time
from pathlib import Path

from generate import generate

SETTINGS = ["-O0", "-O2 --inline=none", "-O2 --no-reanalysis", "-O2"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    hunch = parser.parse_args().hunch
    texts = (generate(100, functions) for functions in itertools.count(1))
    text = next(text for text in texts if text.count("\n") >= 2000)
    print(f"| flags, for {len(text.splitlines())} lines in flash | seconds |\n|---|--:|")
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / "large.c"
        source.write_text(text)
        for flags in SETTINGS:
            start = time.monotonic()
            subprocess.run([hunch, "wcet", source, "--memory=flash", *flags.split()], check=True, capture_output=True)
            print(f"| `{flags}` | {time.monotonic() - start:.2f} |", flush=True)


if __name__ == "__main__":
    main()
