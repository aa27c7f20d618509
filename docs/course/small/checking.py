"""What the checkers of the small compiler's labs share."""

import contextlib
import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

import small
from grading import Failure, Grader, require, require_equal
from small.interpreter import Interpreter
from small.syntax import Parser

KEYWORDS = ("long", "if", "else", "while", "return")


def answers(grader: Grader, questions: list[Any]) -> list[Any]:
    found = grader.ask(json.dumps(questions))
    require(isinstance(found, list) and len(found) == len(questions), "expected a list with an answer for each question")
    return found


@contextlib.contextmanager
def using_the_answer(given: str) -> Iterator[None]:
    """An answer of any shape may come, and what it breaks is the work's failure."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RuntimeError, StopIteration, MemoryError) as error:
        raise Failure(f"your answer cannot be used: {type(error).__name__}: {error}\ninput:    {given[:1200]}") from None


def kind_of(text: str) -> str:
    return "keyword" if text in KEYWORDS else "number" if text.isdigit() else "name" if text.isidentifier() else "symbol"


def trees(source: str) -> list[small.Tree]:
    return Parser([[kind_of(text), text, 1] for text in re.findall(r"\w+|[<>=!]=|&&|\|\||\S", source)]).program()


def function(text: str, name: str = "f", parameters: str = "a b") -> small.Function:
    """From instructions between semicolons, each of them words, with _ for no result."""
    code = [[None if word == "_" else int(word) if re.fullmatch(r"-?\d+", word) else word for word in line.split()]
            for line in text.split(";")]
    return {"name": name, "parameters": parameters.split(), "code": code}


def random_code(random: Random, names: list[str], length: int, calls: bool) -> str:
    lines = []
    for number in range(length):
        result, left, right = random.choices(names, k=3)
        lines.append(f"label _ L{number}; " + random.choice([
            f"+ {result} {left} {right}", f"- {result} {left} {result}", f"copy {result} {number}",
            f"branch _ L{random.randrange(length)} L{number + 1} {left}", f"store _ {left} 0 {right}",
            *[f"call {result} print {left}"] * calls]))
    return "; ".join([*lines, f"label _ L{length}; return _ {names[0]}"])


def live_after(code: list[small.Instruction]) -> list[list[str]]:
    """By the definition: some path from here reads the variable before anything writes it."""
    successors = small.successors(code)

    def is_read(name: str, start: int) -> bool:
        pending = list(successors[start])
        for position in pending:
            if name in small.reads(code[position]):
                return True
            pending += [following for following in successors[position] if following not in pending and code[position][1] != name]
        return False

    names = sorted(set().union(*map(small.reads, code)))
    return [[name for name in names if is_read(name, position)] for position in range(len(code))]


def check_optimized(text: str, after: Any, operation: str, most: int) -> None:
    """f(a, b) must behave as before for several arguments, and for (10, 3) run `operation` at most so often."""
    helpers = [function("store _ p 0 77; return _ 0", "change", "p"),
               function("array p 4; call r f a b p p; return _ r", "start")]
    for arguments in ([0, 0], [1, 5], [10, 3]):
        old, new = (Interpreter([version, *helpers]) for version in (function(text, parameters="a b p q"), helpers[0]))
        expected = old.call("start", arguments)
        with using_the_answer(text):
            new.functions["f"] = after
            found = new.call("start", arguments)
        require_equal(f"with a, b = {arguments} the result changes", text, str(expected), str(found))
    require(new.counts[operation] <= most, f"'{operation}' runs {new.counts[operation]} times where {most} would do: {text}")
