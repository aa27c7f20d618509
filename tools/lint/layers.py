#!/usr/bin/env python3
"""Checks that every #include points from a module to one below it, and that the driver stays thin."""

import argparse
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A module may include those of earlier rows, and those of its own row if that makes no cycle.
LAYERS = ["support runtime", "learn machine", "ir measure", "target analysis remarks",
          "front opt profile predict heat inline back interpret", "pipeline", "link", "options train wcet report explore library", "driver"]
RANKS = {module: rank for rank, row in enumerate(LAYERS) for module in row.split()}
# These are meant to be of use outside a compiler.
ONLY_SUPPORT = ("learn", "machine")
# A module's interface is the header that is named for it, and these.
PUBLIC = {"support/document.h", "support/table.h", "support/parameters.h", "support/elf_file.h", "target/intrinsics.h", "ir/debug.h",
          "learn/network.h", "profile/keys.h", "predict/samples.h", "heat/regions.h", "wcet/wcet_inline.h", "wcet/wcet_task.h",
          "runtime/regions.h"}
MOST_DRIVER_LINES = 1500
EMITTER = Path("src/back/gccjit")


def module_of(path: Path) -> str:
    return path.stem if path.parts[0] == "include" else path.parts[1]


def includes(root: Path, path: Path) -> Iterator[tuple[int, Path]]:
    for number, line in enumerate((root / path).read_text().splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*"(.*?)"', line):
            places = [(root / directory / match[1]).resolve() for directory in (path.parent, Path("src"), Path("include"))]
            yield number, next((place for place in places if place.exists()), places[1]).relative_to(root)


def problems(root: Path) -> Iterator[str]:
    files = sorted(path.relative_to(root) for top in ("src", "include/hunch") for path in (root / top).rglob("*.[ch]"))
    needs: dict[str, set[str]] = {}
    for path in files:
        module = module_of(path)
        if module not in RANKS:
            yield f"{path}: its module has no place in {Path(__file__).name}"
            continue
        if EMITTER not in path.parents and re.search(r"#\s*include\s*[<\"]libgccjit", (root / path).read_text()):
            yield f"{path}: only {EMITTER} may include libgccjit.h"
        for number, header in includes(root, path):
            other = module_of(header)
            if other == module or other not in RANKS:
                continue
            if RANKS[other] > RANKS[module] or (module in ONLY_SUPPORT and other != "support"):
                yield f"{path}:{number}: {module} must not include {other}"
            else:
                needs.setdefault(module, set()).add(other)
            if header.parts[0] == "src" and "/".join(header.parts[1:]) not in {f"{other}/{other}.h", *PUBLIC}:
                yield f"{path}:{number}: {header} is private to {other}"
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        yield f"these modules include each other in a cycle: {' <- '.join(error.args[1])}"
    lines = sum(len((root / path).read_text().splitlines()) for path in files if path.parts[:2] == ("src", "driver"))
    if lines >= MOST_DRIVER_LINES:
        yield f"src/driver has {lines} lines; keep it under {MOST_DRIVER_LINES} by moving work into the modules"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, nargs="?", default=ROOT)
    found = list(problems(parser.parse_args().root.resolve()))
    print(*found, sep="\n", end="\n" * bool(found), file=sys.stderr)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
