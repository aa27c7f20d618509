"""Turns a function's tree into instructions."""

import itertools

import small


class Lowering:
    def __init__(self) -> None:
        self.code: list[small.Instruction] = []
        self.numbers = itertools.count()

    def fresh(self, stem: str = "t") -> str:
        return f"{stem}.{next(self.numbers)}"

    def compute(self, operation: str, *rest: small.Operand) -> str:
        self.code.append([operation, result := self.fresh(), *rest])
        return result

    def emit(self, operation: str, *rest: small.Operand) -> None:
        self.code.append([operation, None, *rest])

    def expression(self, tree: small.Tree, names: dict[str, str]) -> small.Operand:
        match tree:
            case ["call", callee, *arguments]:
                return self.compute("call", callee, *[self.expression(argument, names) for argument in arguments])
            case ["&&" | "||" as operator, left, right]:
                result, rest, end = self.compute("!=", self.expression(left, names), 0), self.fresh(), self.fresh()
                self.emit("branch", *((rest, end) if operator == "&&" else (end, rest)), result)
                self.emit("label", rest)
                self.code.append(["!=", result, self.expression(right, names), 0])
                self.emit("label", end)
                return result
            case [operator, left, right]:
                operation = "load" if operator == "index" else operator
                return self.compute(operation, self.expression(left, names), self.expression(right, names))
        return tree if isinstance(tree, int) else names[tree]

    def statement(self, tree: small.Tree, names: dict[str, str]) -> None:
        first, second, end = self.fresh("L"), self.fresh("L"), self.fresh("L")
        match tree:
            case ["block", *statements]:
                inner = dict(names)
                for statement in statements:
                    self.statement(statement, inner)
            case ["array", name, size]:
                names[name] = self.compute("array", size)
            case ["declare", _, name, value]:
                names[name] = self.fresh(name)
                self.code.append(["copy", names[name], self.expression(value, names)])
            case ["assign", ["index", array, index], value]:
                self.emit("store", names[array], self.expression(index, names), self.expression(value, names))
            case ["assign", name, value]:
                self.code.append(["copy", names[name], self.expression(value, names)])
            case ["if", condition, if_true, if_false]:
                self.emit("branch", first, second, self.expression(condition, names))
                for label, body in ((first, if_true), (second, if_false)):
                    self.emit("label", label)
                    self.statement(body, names)
                    self.emit("jump", end)
                self.emit("label", end)
            case ["while", condition, body]:
                self.emit("label", first)
                self.emit("branch", second, end, self.expression(condition, names))
                self.emit("label", second)
                self.statement(body, names)
                self.emit("jump", first)
                self.emit("label", end)
            case ["return", value]:
                self.emit("return", self.expression(value, names))
            case ["evaluate", value]:
                self.expression(value, names)


def lower(function: small.Tree) -> small.Function:
    lowering, parameters = Lowering(), [name for _, name in function["parameters"]]
    lowering.statement(function["body"], {name: name for name in parameters})
    return {"name": function["name"], "parameters": parameters, "code": [*lowering.code, ["return", None, 0]]}


if __name__ == "__main__":
    small.serve(lower)
