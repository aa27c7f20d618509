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
        # TODO: emit what computes the tree, and give the operand that holds it.
        raise NotImplementedError

    def statement(self, tree: small.Tree, names: dict[str, str]) -> None:
        # TODO: `names` maps each name in scope to its variable.
        raise NotImplementedError


def lower(function: small.Tree) -> small.Function:
    lowering, parameters = Lowering(), [name for _, name in function["parameters"]]
    lowering.statement(function["body"], {name: name for name in parameters})
    return {"name": function["name"], "parameters": parameters, "code": [*lowering.code, ["return", None, 0]]}


if __name__ == "__main__":
    small.serve(lower)
