"""Liveness by the work's equations, against liveness by a search of the paths."""

from functools import partial

from grading import Case, Grader, require, require_equal
from small.checking import answers, function, live_after, random_code, using_the_answer


def check(grader: Grader, length: int) -> str:
    texts = [random_code(grader.random, list("abcd"), length, True) for _ in range(40)]
    for text, answer in zip(texts, answers(grader, list(map(function, texts)))):
        code = function(text)["code"]
        with using_the_answer(text):
            require(len(answer) == len(code), "expected a list of variables for each instruction")
            for position, expected in enumerate(live_after(code)):
                require_equal(f"wrong after instruction {position}", text, str(expected), str(sorted(answer[position])))
    return f"{len(texts)} functions are right"


def cases(grader: Grader) -> dict[str, Case]:
    return {f"{length} blocks": partial(check, grader, length) for length in (4, 8, 16)}
