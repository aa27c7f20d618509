#!/usr/bin/env python3
"""Prints the time and memory of three very large inputs and a tenth of each, and inputs past the limits: scaling.py HUNCH."""

import os
import random
import re

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROUNDS = 3  # the one with the middle ratio of times is shown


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


def doubling_macros(levels: int) -> str:
    return "#define M0 1+\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(levels)) + f"int x = M{levels} 1;\n"


PAST_LIMITS = {
    "A million nested parentheses": "int x = " + "(" * 10**6 + "1" + ")" * 10**6 + ";\n",
    "A million nested blocks": "void f(void) " + "{" * 10**6 + "}" * 10**6 + "\n",
    "A million nested pointers": "int " + "*" * 10**6 + "x;\n",
    "A file that includes itself twice": '#include "large.c"\n#include "large.c"\n',
    "A macro that doubles 60 times": doubling_macros(60),
    "An argument that doubles 60 times": "#define D(x) x x\n" + "D(" * 60 + ";" + ")" * 60 + "\n",
    "A token that doubles 60 times": "#define P(x) x##x\n#define D(x) P(x)\nint " + "D(" * 60 + "a" + ")" * 60 + ";\n",
    "100,000 nested macro calls": "#define I(x) x\nint x = " + "I(" * 10**5 + "1" + ")" * 10**5 + ";\n",
}


def cost(hunch: str, level: str, source: str, is_refused: bool = False) -> tuple[float, float]:
    """Processor seconds, and the largest process's MiB."""
    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile() as errors:
        (Path(directory) / "large.c").write_text(source)
        compiler = subprocess.Popen([os.path.abspath(hunch), level, "-c", "large.c"], cwd=directory, stderr=errors)
        _, status, usage = os.wait4(compiler.pid, 0)
        compiler.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        message = errors.read()
    if compiler.returncode != is_refused or is_refused and not re.search(rb"large\.c:\d+:\d+: error", message):
        sys.exit(f"the compiler exited with {compiler.returncode}: {message[:500]!r}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(hunch: str) -> None:
    inputs: list[tuple[str, Callable[[int], str], int]] = [("100,000-line function", long_function, 100_000),
                                                           ("20,000-case switch", wide_switch, 20_000),
                                                           ("10 MB initializer", large_initializer, 10_000_000)]
    print("| Refused input | Seconds | MiB |\n|---|---|---|")
    for name, source in PAST_LIMITS.items():
        print("| {} | {:.2f} | {:.0f} |".format(name, *cost(hunch, "-O2", source, is_refused=True)), flush=True)
    print("\n| Input | Level | Seconds | Over a tenth | MiB | Over a tenth |\n|---|---|---|---|---|---|")
    for name, generate, size in inputs:
        for level in ("-O0", "-O2"):
            pairs = [(cost(hunch, level, generate(size // 10)), cost(hunch, level, generate(size))) for _ in range(ROUNDS)]
            small, large = sorted(pairs, key=lambda pair: pair[1][0] / pair[0][0])[ROUNDS // 2]
            print(f"| {name} | `{level}` | {large[0]:.1f} | {large[0] / small[0]:.1f} | {large[1]:.0f} | {large[1] / small[1]:.1f} |",
                  flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
