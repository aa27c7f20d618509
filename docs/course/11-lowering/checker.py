"""The IR, interpreted, must print what hunch's build of the same source prints."""

from functools import partial

from grading import COURSE, Case, Grader, require_equal
from small.checking import answers, trees, using_the_answer
from small.interpreter import Interpreter

HELPERS = "long say(long n) { print(n); return n; } long sum(long *p, long n) { if (!n) return 0; return p[n - 1] + sum(p, n - 1); }"
BODIES = {
    "expressions": "print(a - b - 3 * -a); print(a / (b + 9) + a % 4); print((a < b) + (a >= b) * 2 + !a); print(a && b); print(a || b);",
    "short circuits": "print(say(a) && say(b)); print(say(a) || say(b)); if (b && a / b > 1 || say(7)) print(1);",
    "control flow": "while (a > 0) { if (a % 2) print(a); else if (b || a > 4) print(-a); else return 1; a = a - 1; } print(a && 5);",
    "scopes": "long c = a; { long a = b + 1; { long c = 9; print(c); } a = a + c; print(a); } print(a); c = 0; print(a + c);",
    "arrays": "long t[3]; long *p = t; t[0] = a; p[1] = b; t[2] = t[0] - p[1]; { long t[1]; t[0] = 8; } print(sum(t, 3));"}


def check(grader: Grader, body: str) -> str:
    values = [0, grader.random.randrange(2, 9), -grader.random.randrange(2, 9)]
    calls = " ".join(f"f({a}, {b});" for a in values for b in values)
    source = f"{HELPERS} long f(long a, long b) {{ {body} return 0; }} long run() {{ {calls} return 0; }}\n"
    functions = answers(grader, trees(source))
    with using_the_answer(source):
        interpreter = Interpreter(functions)
        interpreter.call("run", [])
    expected = grader.output_of("-include", COURSE / "small/runtime.h", grader.write("small.c", source), COURSE / "small/runtime.c")
    require_equal("your IR prints something else", source, " ".join(expected.split()), " ".join(map(str, interpreter.printed)))
    return "it prints what hunch's build does"


def cases(grader: Grader) -> dict[str, Case]:
    return {name: partial(check, grader, body) for name, body in BODIES.items()}
