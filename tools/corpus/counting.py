"""Where a built program of the corpus spends its instructions, by Valgrind's count."""

import os
import subprocess
from collections import Counter
from pathlib import Path

from recipe import Program, run


def source_function(symbol: str) -> str:
    """GCC's clones and cold parts count towards the function that they came from."""
    for suffix in (".cold", ".constprop", ".isra", ".part"):
        symbol = symbol.split(suffix)[0]
    return symbol


def count_functions(program: Program, executable: Path) -> tuple[Counter[str], Counter[str]]:
    """The instructions that each function executes, and its bytes."""
    counts = executable.with_suffix(".counts")
    sizes: Counter[str] = Counter()
    for fields in map(str.split, run(["nm", "-S", executable], executable.parent).splitlines()):
        if len(fields) == 4 and fields[2] in "tTW":
            sizes[source_function(fields[3])] += int(fields[1], 16)
    with open(program.stdin or os.devnull, "rb") as stdin:
        subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}", executable,
                        *program.arguments], cwd=program.directory, stdin=stdin, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL)
    executed: Counter[str] = Counter()
    function = ""
    for line in counts.read_text(errors="replace").splitlines():
        if line.startswith("fn="):
            function = source_function(line[3:])
        elif line[:1].isdigit() and function in sizes:
            executed[function] += int(line.split()[1])
    return executed, sizes
