#!/usr/bin/env python3
"""Makes the installed libhunch.a, in which every global name starts with hunch_."""

import argparse
import subprocess
import tempfile
from pathlib import Path

PREFIX = "hunch_internal_"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("archive", type=Path)
    options = parser.parse_args()
    listed = subprocess.check_output(["nm", "--defined-only", "--extern-only", "--format=just-symbols", options.archive], text=True)
    names = sorted({name for name in listed.split() if not name.startswith(("hunch_", "_"))})
    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{name} {PREFIX}{name}\n" for name in names)
        renames.flush()
        subprocess.run(["objcopy", "-D", f"--redefine-syms={renames.name}", options.archive, options.output], check=True)


if __name__ == "__main__":
    main()
