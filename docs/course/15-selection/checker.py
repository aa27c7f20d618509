"""The selected code is assembled, once with every variable in the frame and once with some in registers, and run."""

from functools import partial
from typing import Any

import small
from grading import Case, Grader, require, require_equal
from small import emit
from small.checking import answers, function, using_the_answer
from small.interpreter import Interpreter

PAIRS = ["a b", "b a", "a a", "a K", "K b", "a 5000000000", "K -3"]
CHOICE = "branch _ yes no c; label _ yes; return _ 7; label _ no; return _ {}"
GROUPS = {
    "arithmetic": [f"{operation} b {pair}; return _ b" for operation in "+-*" for pair in PAIRS] + ["copy a -5000000000; return _ a"],
    "division": [f"{operation} b {pair}; return _ b" for operation in "/%" for pair in PAIRS],
    "comparisons": [f"{operation} b {pair}; return _ b" for operation in small.COMPARISONS for pair in PAIRS]
    + ["< c a b; " + CHOICE.format("c"), "- c a b; " + CHOICE.format(8)],
    "branches": [f"{operation} c {pair}; " + CHOICE.format(8) for operation in small.COMPARISONS for pair in PAIRS],
    "memory": ["array p 3; copy i 2; store _ p i a; store _ p 1 b; store _ p 0 5000000000; load x p 2; load i p 1; load y p 0; "
               "- x x i; - x x y; return _ x"]}


def leaf_sequences(frame: dict[str, Any]) -> emit.Sequences:
    first, second = frame["parameters"]
    return {"prologue": [f"enter ${frame['frame']}, $0", f"movq %rdi, {first}", f"movq %rsi, {second}"], "calls": [],
            "epilogue": ["leave", "ret"]}


def check(grader: Grader, patterns: list[str], must_join: bool) -> str:
    texts = [pattern.replace("K", str(grader.random.randrange(2, 99))) for pattern in patterns] * 2
    functions = [function(text, f"f{number}") for number, text in enumerate(texts)]
    assembly = ""
    for number, (text, selected) in enumerate(zip(texts, answers(grader, functions))):
        with using_the_answer(text):
            own = emit.assembly(selected, {"a": "%r8", "b": "%r9"} if number < len(patterns) else {}, leaf_sequences)
        require(not must_join or "set" not in own, f"this comparison needs no 'set': {text}")
        assembly += own
    runs = [(number, a, b) for number in range(len(texts)) for a, b in ((-17, 5), (9, -4), (6, 6), (3 << 33, 1 << 33))]
    main = "".join(f'{{ long f{number}(long, long); printf("%ld\\n", f{number}({a}, {b})); }}\n' for number, a, b in runs)
    driver = grader.write("main.c", f"int printf(const char *, ...);\nint main(void) {{\n{main}}}\n")
    printed = grader.output_of(driver, grader.write("yours.s", assembly)).split()
    require(len(printed) == len(runs), "the program ended early")
    for (number, a, b), found in zip(runs, printed):
        require_equal(f"wrong for a = {a}, b = {b}", texts[number], str(Interpreter(functions).call(f"f{number}", [a, b])), found)
    return f"{len(runs)} runs are right"


def cases(grader: Grader) -> dict[str, Case]:
    return {name: partial(check, grader, patterns, name == "branches") for name, patterns in GROUPS.items()}
