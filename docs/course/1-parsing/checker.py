"""A tree is right if, written with all its parentheses, it gives hunch the same syntax tree as the expression does."""

import json
import re
from random import Random

from grading import Case, Failure, Grader, require, require_equal

OLD = "|| && | ^ & == != < <= > >= + - * / %".split()
ARITIES = {**dict.fromkeys([*OLD, "<<", ">>", ","], (2,)), "-": (1, 2), "~": (1,), "!": (1,), "?": (3,)}
NAMES = list("abcde")
MALFORMED = ["a ? b", "a ? b c", "a ? b :", "a : b", "? a : b", "a ? b : c : d", "( a ? b ) : c", "a << >> b", "a ? b ? c : d"]


def expression(random: Random, operators: list[str], length: int) -> str:
    if length == 0:
        return random.choice(["", "", "", "- ", "~ ", "! "]) + random.choice(NAMES)
    spelling, split = random.choice(operators), random.randrange(length)
    left, right = expression(random, operators, split), expression(random, operators, length - 1 - split)
    middle = f"? {expression(random, operators, split // 2)} :" if spelling == "?" else spelling
    return f"( {left} {middle} {right} )" if random.random() < 0.1 else f"{left} {middle} {right}"


def parenthesized(tree: object, depth: int = 0) -> str:
    if tree in NAMES:
        return str(tree)
    if depth > 100 or not isinstance(tree, list) or len(tree) - 1 not in ARITIES.get(str(tree[0]) if tree else "", ()):
        raise Failure(f"{json.dumps(tree)[:200]} is no tree")
    spelling, operands = tree[0], [parenthesized(operand, depth + 1) for operand in tree[1:]]
    return {1: "({op} {0})", 2: "({0} {op} {1})", 3: "({0} ? {1} : {2})"}[len(operands)].format(*operands, op=spelling)


def hunch_trees(grader: Grader, texts: list[str]) -> list[str]:
    functions = "".join(f"int f{i}(int a, int b, int c, int d, int e) {{ return {text}; }}\n" for i, text in enumerate(texts))
    dump = grader.hunch("-w", "--emit=ast", grader.write("expressions.c", functions))
    return re.sub(r" <\d+:\d+>", "", dump).split("function ")[1:]


def in_one_line(dump: str) -> str:
    """The nodes below `return`, each before its operands, without their types."""
    nodes = re.sub(r"(?m) '.*'$", "", dump.partition("return")[2]).splitlines()
    return " ".join(node.split()[-1] for node in nodes if node.strip() and node.strip() != "convert")


def check(grader: Grader, texts: list[str], malformed: list[str]) -> str:
    tokens = grader.hunch("--emit=tokens", grader.write("tokens.c", "".join(f"{text};\n" for text in texts + malformed)))
    trees = grader.ask(tokens)
    require(isinstance(trees, list) and len(trees) == len(texts + malformed), "expected a list with an item for each ';'")
    for text, tree in zip(texts + malformed, trees):
        require((tree is None) == (text in malformed), f"you {'reject' if tree is None else 'accept'} '{text}'")
    written = [parenthesized(tree) for tree in trees[:len(texts)]]
    for text, yours, right, found in zip(texts, written, hunch_trees(grader, texts), hunch_trees(grader, written)):
        require_equal(f"hunch does not read it as {yours}", text, in_one_line(right), in_one_line(found))
    return f"{len(trees)} expressions are right"


def cases(grader: Grader) -> dict[str, Case]:
    def case(operators: list[str], malformed: list[str]) -> Case:
        texts = sorted((expression(grader.random, operators, 1 + i % 7) for i in range(150)), key=len)
        return lambda: check(grader, texts, malformed)

    return {"shifts": case(OLD + ["<<", ">>"] * 5, []), "conditionals": case(OLD + ["?"] * 5, []),
            "conditionals in conditionals": case(["?", "?", "||"], []), "commas": case(["?", ","], []),
            "errors": case(["?", "<<", "+"], MALFORMED)}
