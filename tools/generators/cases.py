"""A generated test case, and how many of them become one C program."""

from dataclasses import dataclass, field
from pathlib import Path

SUPPORT = Path(__file__).with_name("support.h").read_text()
SYSTEM = Path(__file__).with_name("system.h").read_text()
SYSTEM_RUNTIME = Path(__file__).with_name("system_runtime.c").read_text()
LIBRARY_HEADERS = "\n".join(f"#include <{name}.h>" for name in ("fenv", "math", "stdio", "stdlib", "string"))
# Runs the cases from the one that its argument counts to, so that a run can go on after a crash.
MAIN = r"""
int main(int count, char **words) {
    for (size_t i = count > 1 ? atoi(words[1]) : 0; i < sizeof cases / sizeof *cases; i++) {
        printf("%016lx\n", cases[i]());
        fflush(stdout);
    }
}
"""


@dataclass
class Case:
    """Its names end in its seed. `entry` is the body of a function that returns a checksum."""

    seed: int
    types: list[str] = field(default_factory=list)
    symbols: list[tuple[str, str]] = field(default_factory=list)  # a declaration, and what makes it a definition
    entry: str = ""
    units: dict[str, list[str]] = field(default_factory=dict)  # of a system: the declarations that it adds to each file
    topic: str = ""


def braces(*lines: str) -> str:
    return "{\n" + "".join(f"    {line}\n" for text in lines for line in text.splitlines()) + "}"


def entries(cases: list[Case]) -> list[str]:
    table = ", ".join(f"case_{case.seed}" for case in cases)
    return [*(f"u64 case_{case.seed}(void) {case.entry}" for case in cases),
            f"u64 (*cases[])(void) = {{{table}}};", MAIN]


def one_file(cases: list[Case]) -> dict[str, str]:
    types = [line for case in cases for line in case.types]
    symbols = [f"static {head} {body}" for case in cases for head, body in case.symbols]
    return {"program.c": "\n".join([SUPPORT, *types, *symbols, *entries(cases)])}


def two_files(cases: list[Case]) -> dict[str, str]:
    """The entries are in one file, and all that they use in the other."""
    symbols = [symbol for case in cases for symbol in case.symbols]
    shared = [SUPPORT, *(line for case in cases for line in case.types), *(f"extern {head};" for head, _ in symbols)]
    return {"caller.c": "\n".join(shared + entries(cases)),
            "callee.c": "\n".join(shared + [f"{head} {body}\n" for head, body in symbols])}


def system_files(cases: list[Case]) -> dict[str, str]:
    """`main` and `other` are the executable, with `strict`, which is ISO C. `library` is shared.

    GCC compiles `runtime`, and `newer`: a library that is there when the program is linked, and empty when it runs.
    """
    names = [f"case_{case.seed}" for case in cases]
    endings = {"main": [f"u64 {name}(void) {case.entry}" for name, case in zip(names, cases)],
               "runtime": [*(f"u64 {name}(void);" for name in names), f"u64 (*cases[])(void) = {{{', '.join(names)}}};", SYSTEM_RUNTIME]}
    return {f"{unit}.c": "\n".join([*[LIBRARY_HEADERS] * (unit == "main"), SYSTEM,
                                    *dict.fromkeys(line for case in cases for line in case.units.get(unit, [])),
                                    *endings.get(unit, []), ""])
            for unit in ("main", "other", "strict", "library", "runtime", "newer")}
