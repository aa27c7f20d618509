"""Each text is put together from known tokens."""

from functools import partial

from grading import Case, Grader, require_equal
from small.checking import KEYWORDS, answers, kind_of

WORDS = [*KEYWORDS, "iffy", "long_", "_x1", "returned", "If", "0", "907"]
SYMBOLS = "<= >= == != && || < > = ! + - * / % ( ) [ ] { } , ;".split()
SPACES = [" ", "\n", "\t", "\r\n", " // a /* b\n", " /* a\n * // b\n **/", " /*/ if */", " /**/"]


def sample(grader: Grader, length: int, spaces: list[str], ending: str) -> tuple[str, object]:
    text, tokens = "", list[list]()
    for _ in range(length):
        word = grader.random.choice(grader.random.choice([WORDS, SYMBOLS]))
        may_touch = tokens and (word in WORDS) != (tokens[-1][1] in WORDS)
        text += grader.random.choice(spaces + [""] * 4 * bool(may_touch)) + word
        tokens.append([kind_of(word), word, text.count("\n") + 1])
    return text + ending, {"error": text.count("\n") + 1} if ending.strip() and "//" not in ending else tokens


def check(grader: Grader, spaces: list[str], endings: list[str]) -> str:
    samples = [sample(grader, i // 4, spaces, endings[i % len(endings)]) for i in range(80)]
    for (text, expected), found in zip(samples, answers(grader, [text for text, _ in samples])):
        require_equal("the tokens differ", repr(text), str(expected), str(found))
    return f"{len(samples)} texts are right"


def cases(grader: Grader) -> dict[str, Case]:
    return {"words and symbols": partial(check, grader, SPACES[:4], [""]), "comments": partial(check, grader, SPACES, ["", " // end"]),
            "errors": partial(check, grader, SPACES, [" @", " & ", " 12ab", " /* a\nb", " /*/", ""])}
