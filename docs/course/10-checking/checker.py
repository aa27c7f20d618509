"""Right programs beside near twins that have one error. The names are random, and the bodies lie at random depths."""

import re
from functools import partial

from grading import Case, Grader, require_equal
from small.checking import answers, trees

GROUPS = {
    "scopes": {"{ long y = 1; } long y = 2;": None, "{ long y = 1; } x = y;": "undeclared", "{ long p = 1; x = p; } p[0] = 1;": None,
               "long y = 1; long y[2];": "redeclared", "{ long *x = p; x[0] = 1; }": None, "x = y; long y = 1;": "undeclared",
               "{ long p = 1; p[0] = 1; }": "type"},
    "types": {"p = t; x = p[t[x]];": None, "x = p;": "type", "p = 1;": "type", "x = x[0];": "type", "x = t[p];": "type",
              "x = 1 + p;": "type", "if (p) x = 1;": "type", "return t;": "type", "if (x) x = 1; else x = p;": "type",
              "while (x) { long *y = x; }": "type", "{ long *x = t; p = x; }": None},
    "calls": {"x = g(t, g(p, 1));": None, "f(1, t);": None, "g(p);": "arguments", "print(1, 2);": "arguments", "g(1, p);": "type",
              "later();": "undeclared", "g(p, y);": "undeclared", "{ long *x = t; g(x, 1); }": None},
    "assignments": {"t[0] = 1; p[1] = x;": None, "t = p;": "not assignable", "1 = x;": "not assignable", "x + 1 = 2;": "not assignable",
                    "{ long t = 1; t = 2; }": None, "t[0] = p;": "type"}}
WHOLE = {"long f(long x) { long x = 1; }": "redeclared", "long f(long x, long x) { }": "redeclared",
         "long f() { } long f() { }": "redeclared", "long f(long x) { } long g() { return x; }": "undeclared"}


def check(grader: Grader, bodies: dict[str, str | None], whole: dict[str, str]) -> str:
    programs = list[tuple[str, str | None]](whole.items())
    for body, error in bodies.items():
        depth, suffix = grader.random.randrange(3), grader.random.randrange(1000)
        text = f"long g(long *p, long x) {{ }} long f(long x, long *p) {{ long t[4]; {'{' * depth} {body} {'}' * depth} }}"
        programs.append((re.sub(r"\b[xyptfg]\b", rf"\g<0>{suffix}", text + " long later() { }"), error))
    grader.random.shuffle(programs)
    for (text, error), found in zip(programs, answers(grader, [trees(text) for text, _ in programs])):
        require_equal("the verdict differs", text, str(error), str(found))
    return f"{len(programs)} programs are judged rightly"


def cases(grader: Grader) -> dict[str, Case]:
    return {name: partial(check, grader, bodies, WHOLE if name == "scopes" else {}) for name, bodies in GROUPS.items()}
