"""Chooses x86-64 instructions for the IR."""

import small

MNEMONICS = {"+": "addq", "-": "subq", "*": "imulq"}
CONDITIONS = {"<": "l", "<=": "le", ">": "g", ">=": "ge", "==": "e", "!=": "ne"}


def in_register(operand: small.Operand, name: str, code: list[small.Instruction]) -> str:
    """Puts a constant into the variable `name`. A variable stays as it is."""
    if isinstance(operand, str):
        return operand
    code.append(["asm", name, "movq {0}, {d}", operand])
    return name


def select_one(instruction: small.Instruction, code: list[small.Instruction]) -> None:
    # TODO: append the machine instructions for one of the IR. Labels, jumps, arrays, calls and returns stay.
    raise NotImplementedError


def select(function: small.Function) -> small.Function:
    # TODO: move wide constants into variables, and join comparisons to their branches.
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(select)
