"""The DejaGnu directives in a test of GCC's, as they apply to C on x86-64 Linux."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

TRIPLET = "x86_64-pc-linux-gnu"
# The effective targets that do not hold here. The suites name hundreds, and any other is taken to hold.
ABSENT = re.compile(r"c\+\+.*|ia32|ilp32|x32|llp64|int16|short_eq_int|avr_tiny|(arm|aarch64|powerpc|riscv|s390|mips|vmx|vsx|p[89])_?.*"
                    r"|newlib.*|uclibc|tls_emulated|unwrapped_not|wrapped|simulator|stack_size|nonpic|keeps_null_pointer_checks|fixed_point"
                    r"|float128x.*|default_packed|short_enums|offload_.*")
DIRECTIVE = re.compile(r"\{\s*(dg-[\w-]+)\s(.*)\}")
WORD = re.compile(r'"(?:\\.|[^"\\])*"|[{}]|[^\s{}]+')
# These only report on GCC's work.
REPORTS = re.compile(r"-(fdump-|fopt-info|fcompare-debug|fchecking|fdiagnostics-|save-temps|pedantic|W(?![alp],)).*")

Word = str | list["Word"]


@dataclass
class Directives:
    runs: bool = False
    options: list[str] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)


def parse_list(words: list[str]) -> list[Word]:
    """Consumes the words of a Tcl list up to its closing brace."""
    items: list[Word] = []
    while words and (word := words.pop(0)) != "}":
        items.append(parse_list(words) if word == "{" else word.strip('"'))
    return items


def holds(selector: Word) -> bool:
    if isinstance(selector, str):
        return fnmatch(TRIPLET, selector) if "-" in selector else not ABSENT.fullmatch(selector)
    if "||" in selector:
        return holds(selector[:selector.index("||")]) or holds(selector[selector.index("||") + 1:])
    if "&&" in selector:
        return holds(selector[:selector.index("&&")]) and holds(selector[selector.index("&&") + 1:])
    return not holds(selector[1:]) if selector[:1] == ["!"] else any(map(holds, selector))


def applies(conditions: list[Word]) -> bool:
    """A directive may end in `{ target SELECTOR }`, or in `{ xfail SELECTOR }` where it is expected to fail."""
    return all(holds(each[1:]) == (each[0] == "target") for each in conditions if each[:1] in (["target"], ["xfail"]))


def split(value: Word) -> list[str]:
    return value.split() if isinstance(value, str) else [word for item in value for word in split(item)]


def read_directives(test: Path) -> Directives:
    found, options, additions, is_supported = Directives(), [], [], True
    for name, text in DIRECTIVE.findall(test.read_text(errors="replace")):
        value, *conditions = parse_list(WORD.findall(text)) or [""]
        if not applies(conditions):
            continue
        if name == "dg-do":
            found.runs = value == "run"
        elif name == "dg-options":
            options = split(value)
        elif name == "dg-additional-options":
            additions += split(value)
        elif name == "dg-additional-sources":
            found.sources += [test.parent / source for source in split(value)]
        elif name == "dg-require-effective-target":
            is_supported &= holds(value)
        elif name == "dg-shouldfail":
            is_supported = False
    found.runs &= is_supported
    found.options = [option for option in options + additions if not REPORTS.fullmatch(option)]
    return found
