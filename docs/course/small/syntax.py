"""Parses Small C's tokens into trees, by the method of lab 1."""

from small import Tree

LEVELS = [("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%")]


class Parser:
    def __init__(self, tokens: list[list]) -> None:
        self.tokens = [["end", "the end", tokens[-1][2] if tokens else 1], *reversed(tokens)]

    def accept(self, *texts: str) -> str | None:
        return self.tokens.pop()[1] if self.tokens[-1][1] in texts else None

    def expect(self, wanted: str) -> str:
        """Takes a symbol or keyword by its text, or a name or number by its kind."""
        kind, text, line = self.tokens[-1]
        if wanted != (kind if kind in ("name", "number") else text):
            raise SyntaxError(f"{line}: error: expected {wanted}, found {text}")
        return self.tokens.pop()[1]

    def program(self) -> list[Tree]:
        functions = []
        while self.tokens[-1][0] != "end":
            self.expect("long")
            name, parameters = self.expect("name"), list[Tree]()
            self.expect("(")
            while not self.accept(")"):
                if parameters:
                    self.expect(",")
                self.expect("long")
                parameters.append(self.declarator())
            self.expect("{")
            functions.append({"name": name, "parameters": parameters, "body": self.block()})
        return functions

    def declarator(self) -> Tree:
        return ["pointer" if self.accept("*") else "long", self.expect("name")]

    def block(self) -> Tree:
        statements: list[Tree] = ["block"]
        while not self.accept("}"):
            statements.append(self.declaration() if self.accept("long") else self.statement())
        return statements

    def closed(self, tree: Tree, *symbols: str) -> Tree:
        for symbol in symbols:
            self.expect(symbol)
        return tree

    def declaration(self) -> Tree:
        kind, name = self.declarator()
        if kind == "long" and self.accept("["):
            return self.closed(["array", name, int(self.expect("number"))], "]", ";")
        self.expect("=")
        return self.closed(["declare", kind, name, self.expression()], ";")

    def statement(self) -> Tree:
        if self.accept("{"):
            return self.block()
        if keyword := self.accept("if", "while"):
            self.expect("(")
            tree = [keyword, self.closed(self.expression(), ")"), self.statement()]
            return tree if keyword == "while" else [*tree, self.statement() if self.accept("else") else ["block"]]
        if self.accept("return"):
            return self.closed(["return", self.expression()], ";")
        left = self.expression()
        return self.closed(["assign", left, self.expression()] if self.accept("=") else ["evaluate", left], ";")

    def expression(self, level: int = 0) -> Tree:
        if level == len(LEVELS):
            return self.unary()
        left = self.expression(level + 1)
        while operator := self.accept(*LEVELS[level]):
            left = [operator, left, self.expression(level + 1)]
        return left

    def unary(self) -> Tree:
        if operator := self.accept("-", "!"):
            return ["-" if operator == "-" else "==", 0, self.unary()]
        if self.accept("("):
            return self.closed(self.expression(), ")")
        if self.tokens[-1][0] == "number":
            return int(self.expect("number"))
        name = self.expect("name")
        if self.accept("["):
            return self.closed(["index", name, self.expression()], "]")
        if not self.accept("("):
            return name
        call = ["call", name]
        while not self.accept(")"):
            if len(call) > 2:
                self.expect(",")
            call.append(self.expression())
        return call
