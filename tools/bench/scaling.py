#!/usr/bin/env python3
"""Compiles three very large inputs and a tenth of each, and prints how time and memory grow: scaling.py HUNCH."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def long_function(lines: int) -> str:
    choose = random.Random(1)
    forms = ["{0} += {1} * {n};", "if ({0} > {n}) {1} ^= {0};", "{0} = g({1}, {n});", "table[{n}] = {0} - {1};"]
    body = (choose.choice(forms).format(*choose.sample("abcdefh", 2), n=choose.randrange(1000)) for _ in range(lines))
    return ("unsigned g(unsigned, int), table[1000];\nunsigned run(unsigned a, unsigned b) {\nunsigned c = 1, d = 2, e = 3, f = 4, h = 5;\n"
            + "\n".join(body) + "\nreturn a + b + c + d + e + f + h; }\n")


def wide_switch(cases: int) -> str:
    body = "\n".join(f"case {3 * i}: x = g(x + {i}); break;" for i in range(cases))
    return f"int g(int);\nint run(int n, int x) {{ switch (n) {{\n{body}\n}} return x; }}\n"


def large_initializer(size: int) -> str:
    choose = random.Random(1)
    return "const unsigned char data[] = {" + "".join(f"{choose.randrange(100, 256)}," for _ in range(size // 4)) + "};\n"


def cost(hunch: str, level: str, source: str) -> tuple[float, float]:
    """Processor seconds, and the largest process's MiB."""
    with tempfile.TemporaryDirectory() as directory:
        (Path(directory) / "large.c").write_text(source)
        compiler = subprocess.Popen([os.path.abspath(hunch), level, "-c", "large.c"], cwd=directory)
        _, compiler.returncode, usage = os.wait4(compiler.pid, 0)
    if compiler.returncode:
        sys.exit("the compiler failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(hunch: str) -> None:
    inputs: list[tuple[str, Callable[[int], str], int]] = [("100,000-line function", long_function, 100_000),
                                                           ("20,000-case switch", wide_switch, 20_000),
                                                           ("10 MB initializer", large_initializer, 10_000_000)]
    print("| Input | Level | Seconds | Over a tenth | MiB | Over a tenth |\n|---|---|---|---|---|---|")
    for name, generate, size in inputs:
        for level in ("-O0", "-O2"):
            small, large = cost(hunch, level, generate(size // 10)), cost(hunch, level, generate(size))
            print(f"| {name} | `{level}` | {large[0]:.1f} | {large[0] / small[0]:.1f} | {large[1]:.0f} | {large[1] / small[1]:.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
