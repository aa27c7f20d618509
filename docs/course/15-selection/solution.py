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
    operation, result, *rest = instruction
    match operation:
        case "copy":
            code.append(["asm", result, "movq {0}, {d}", *rest])
        case "+" | "-" | "*":
            code.append(["asm", result, f"movq {{0}}, %rax; {MNEMONICS[operation]} {{1}}, %rax; movq %rax, {{d}}", *rest])
        case "/" | "%":
            template = f"movq {{0}}, %rax; cqto; idivq {{1}}; movq {'%rax' if operation == '/' else '%rdx'}, {{d}}"
            code.append(["asm", result, template, rest[0], in_register(rest[1], "$divisor", code)])
        case "load" | "store":
            index = in_register(rest[1], "$index", code)
            template = "movq ({0},{1},8), {d}" if operation == "load" else "movq {2}, ({0},{1},8)"
            code.append(["asm", result, template, rest[0], index, *rest[2:]])
        case "branch":
            code += [["asm", None, "cmpq $0, {0}", in_register(rest[2], "$left", code)], ["jump_if", None, *rest[:2], "ne"]]
        case _ if operation in CONDITIONS:
            keep = f"; set{CONDITIONS[operation]} %al; movzbq %al, {{d}}" if result else ""
            code.append(["asm", result, "cmpq {1}, {0}" + keep, in_register(rest[0], "$left", code), rest[1]])
        case _:
            code.append(instruction)


def select(function: small.Function) -> small.Function:
    code: list[small.Instruction] = []
    pending = function["code"][::-1]
    readers = [name for instruction in pending for name in small.reads(instruction)]
    while pending:
        instruction = pending.pop()
        for position, operand in enumerate(instruction):
            if isinstance(operand, int) and not -2**31 <= operand < 2**31:
                instruction[position] = in_register(operand, f"$wide{position}", code)
        operation, result = instruction[:2]
        if operation in CONDITIONS and pending[-1][0] == "branch" and pending[-1][4] == result and readers.count(result) == 1:
            select_one([operation, None, *instruction[2:]], code)
            code.append(["jump_if", None, *pending.pop()[2:4], CONDITIONS[operation]])
        else:
            select_one(instruction, code)
    return {**function, "code": code}


if __name__ == "__main__":
    small.serve(select)
