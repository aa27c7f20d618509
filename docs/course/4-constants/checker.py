"""Functions named known_* must come to return a constant. Their near twins, varying_*, punish a pass that guesses."""

from functools import partial
from random import Random

import hir
import tangle
from grading import Case, Grader, require

# Each body changes x only if DIFFERENCE is not 0. That is a variable, which the front end does not fold.
BODIES = {
    "arithmetic": "x += DIFFERENCE;",
    "phis": "if (n & 1) x = k + DIFFERENCE; else x = k;",
    "branches": "if (DIFFERENCE) x = n; if (zero) x /= zero;",
    "edges never taken": "x = 5000; if (!DIFFERENCE) x = k; else if (n & 1) x = n; if (one) x++;",
    "switches": "switch (k + DIFFERENCE) { case K: break; case 0: x = n; default: x += n; }",
    "loops": "for (int i = 0; i < n; i++) x = x + DIFFERENCE;",
    "branches in loops": "unsigned y = k; while (n-- > 0) { if (x != k) y++; x = y; y += DIFFERENCE; }",
}
STEPS = ["x = x * {big}u + {small};", "x = (int)x / -{small};", "x = (int)(x | 1u << 31) % {small};", "x = (signed char)x;",
         "x ^= (int)x >> {small};", "x = ~x << {small};", "x -= (int)x < {small};", "x = x * {big}ull * {big}ull >> 29;"]


def function(random: Random, name: str, body: str, difference: str) -> str:
    key = random.randrange(1, 1000)
    steps = [step.format(big=random.randrange(1 << 30, 1 << 32), small=random.randrange(2, 30)) for step in random.sample(STEPS, 4)]
    body = body.replace("DIFFERENCE", difference).replace("K", str(key))
    # Every case with control flow also has a phi whose other constant comes by an edge that is never taken.
    body = f"if (zero) k = 5000; x = k; {body}" if "(" in body else body
    return f"unsigned {name}(int n) {{ unsigned zero = 0, one = 1, k = {key}, x = k; {body} {' '.join(steps)} return x; }}"


def check(grader: Grader, body: str) -> str:
    texts = {f"{kind}_{i}": function(grader.random, f"{kind}_{i}", body, difference)
             for i in range(6) for kind, difference in (("known", "zero"), ("varying", "one"))}
    texts["tangle"] = tangle.function(grader.random, "tangled", 8) + "unsigned tangle(int n) { return tangled(n, 5); }"
    calls = "".join(f'printf("{name}(%d) = %u\\n", n, {name}(n));' for name in texts)
    source = grader.write("constants.c", "\n".join(["int printf(const char *, ...);", *texts.values(),
                                                    f"int main(void) {{ for (int n = 0; n < 6; n++) {{ {calls} }} }}\n"]))
    after = grader.transform(grader.ir(source, "--passes=promote"))
    for known in (function for function in after["functions"] if function["name"].startswith("known")):
        for instruction in hir.instructions(known):
            is_constant = bool(instruction["args"]) and hir.integer(instruction["args"][0]) is not None
            require(is_constant or instruction["op"] != "return", f"this returns no constant yet: {texts[known['name']]}")
            require(not is_constant or instruction["op"] not in ("branch", "switch"),
                    f"this still has a {instruction['op']} on a constant: {texts[known['name']]}")
    grader.require_same_behaviour(source, after)
    return "the known functions return constants, and the program prints the same"


def cases(grader: Grader) -> dict[str, Case]:
    return {name: partial(check, grader, body) for name, body in BODIES.items()}
