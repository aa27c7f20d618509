"""Reads the output of hunch --emit=tokens, and prints a JSON list with the tree of each expression before a ';'."""

import json
import sys

Tree = str | list["Tree"]  # a name, or an operator and its operands

# From the loosest to the tightest. All of them group from the left.
LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {spelling: level for level, spellings in enumerate(LEVELS) for spelling in spellings.split()}


class Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens  # the last one is ';'

    def accept(self, spelling: str) -> bool:
        if self.tokens[0] != spelling:
            return False
        del self.tokens[0]
        return True

    def expect(self, spelling: str) -> None:
        if not self.accept(spelling):
            raise SyntaxError(f"expected '{spelling}' before '{self.tokens[0]}'")

    # expression = conditional ("," conditional)*
    def expression(self) -> Tree:
        tree = self.conditional()
        while self.accept(","):
            tree = [",", tree, self.conditional()]
        return tree

    # conditional = binary ("?" expression ":" conditional)?
    def conditional(self) -> Tree:
        condition = self.binary(0)
        if not self.accept("?"):
            return condition
        if_true = self.expression()
        self.expect(":")
        return ["?", condition, if_true, self.conditional()]

    # binary = unary (OPERATOR unary)*, taking only the operators from level `loosest` up
    def binary(self, loosest: int) -> Tree:
        tree = self.unary()
        while PRECEDENCE.get(self.tokens[0], -1) >= loosest:
            spelling = self.tokens.pop(0)
            tree = [spelling, tree, self.binary(PRECEDENCE[spelling] + 1)]
        return tree

    # unary = ("-" | "~" | "!") unary | "(" expression ")" | NAME
    def unary(self) -> Tree:
        if self.tokens[0] in ("-", "~", "!"):
            return [self.tokens.pop(0), self.unary()]
        if self.accept("("):
            inside = self.expression()
            self.expect(")")
            return inside
        if not self.tokens[0].isidentifier():
            raise SyntaxError(f"expected an expression before '{self.tokens[0]}'")
        return self.tokens.pop(0)


def parse(tokens: list[str]) -> Tree | None:
    parser = Parser(tokens)
    try:
        tree = parser.expression()
        parser.expect(";")
        return tree
    except SyntaxError as error:
        print(error, file=sys.stderr)
        return None


if __name__ == "__main__":
    text = " ".join(line.split("\t")[2].strip() for line in sys.stdin)
    print(json.dumps([parse([*statement.split(), ";"]) for statement in text.split(";")[:-1]]))
