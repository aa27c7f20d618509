"""Each text loads x, disturbs it or not, and loads y. Its number is how many loads must remain. p and q are one array."""

from functools import partial

from grading import Case, Grader
from small.checking import answers, check_optimized, function

WHOLE = "array s 4; array t 4; copy i 0; {}; * x x 1000; + x x y; return _ x"
GROUPS = {
    "parameters": [("load x p 0; store _ q 0 K; load y p 0", 2), ("load x p 0; store _ t 0 K; load y p 0", 1)],
    "copies": [("copy r s; load x s 0; store _ r i K; load y s 0", 2),
               ("copy u t; copy r t; copy x 0; label _ again; copy r u; copy u s; + i i 1; < c i 2; branch _ again on c; label _ on; "
                "load x s 0; store _ r 0 K; load y s 0", 2), ("copy r t; load x s 0; store _ r 0 K; load y s 0", 1)],
    "calls": [("load x s 0; call c change s; load y s 0", 2), ("load x s 0; call c change t; load y s 0", 1),
              ("load x p 0; call c change q; load y p 0", 2)],
    "writes and joins": [("store _ s 1 K; load x s i; copy i 1; load y s i", 2), ("load x s 0; + x x K; load y s 0", 2),
                         ("store _ s 0 1; store _ s 1 K; load i s i; load y s i; copy x i", 2),
                         ("copy x 0; branch _ yes no a; label _ yes; store _ s 0 K; label _ no; load y s 0", 1)]}


def check(grader: Grader, samples: list[tuple[str, int]]) -> str:
    constant = grader.random.randrange(2, 99)
    texts = [WHOLE.format(text).replace("K", str(constant)) for text, _ in samples]
    functions = [function(text, parameters="a b p q") for text in texts]
    for text, (_, most), after in zip(texts, samples, answers(grader, functions)):
        check_optimized(text, after, "load", most)
    return "the results are the same, with less work"


def cases(grader: Grader) -> dict[str, Case]:
    forwarded = ("store _ s 0 K; load x s 0; store _ t 0 b; load y s 0", 0)
    return {name: partial(check, grader, [forwarded, *samples]) for name, samples in GROUPS.items()}
