"""Each body stands in a loop of `a` trips. Its number is how many multiplications must remain for ten trips."""

from functools import partial

from grading import Case, Grader
from small.checking import answers, check_optimized, function, live_after

LOOP = ("copy s 0; copy i 0; copy x 1; label _ head; < c i a; branch _ body end c; label _ body; {}; "
        "+ i i 1; jump _ head; label _ end; + s s x; return _ s")
GROUPS = {
    "chains and nests": [("+ t b K; * u t t; * v u i; + s s v", 11),
                         ("copy j 0; label _ inner; < d j 3; branch _ more done d; label _ more; * t b K; * u t i; + s s u; "
                          "+ j j 1; jump _ inner; label _ done", 11)],
    "what may trap or change": [("/ t K b; + s s t", 0), ("load t p 0; + t2 t 1; store _ p 0 t2; + s s t", 0),
                                ("call t change p; load u p 0; + s s u; store _ p 0 i", 0)],
    "live results": [("* x b K", 10), ("+ s s x; * x b K", 10), ("branch _ yes no i; label _ yes; * x b K; label _ no; + s s x", 9)],
    "several writes": [("* t b K; + s s t; copy t i; + s s t", 10), ("* t b K; + s s t; + b b 1", 10), ("/ t K b; * x t 2", 10)]}


def check(grader: Grader, samples: list[tuple[str, int]]) -> str:
    constant = grader.random.randrange(2, 99)
    texts = [LOOP.format(text).replace("K", str(constant)) for text, _ in samples]
    functions = [function(text, parameters="a b p q") for text in texts]
    for text, (_, most), after in zip(texts, samples, answers(grader, [{**each, "live": live_after(each["code"])} for each in functions])):
        check_optimized(text, after, "*", most)
    return "the results are the same, with less work"


def cases(grader: Grader) -> dict[str, Case]:
    return {name: partial(check, grader, [("* t b K; + s s t", 1), *samples]) for name, samples in GROUPS.items()}
