"""The IR of the small compiler, which small/language.md describes, and the way its parts talk."""

import json
import sys
from collections.abc import Callable
from typing import Any

Tree = Any
Operand = str | int
Instruction = list[Any]  # an operation, the variable that it writes or None, and the rest
Function = dict[str, Any]  # "name", "parameters" and "code"

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CALLEE_SAVED = ("%rbx", "%r12", "%r13", "%r14", "%r15")
CALLER_SAVED = ("%rsi", "%rdi", "%r8", "%r9")  # the others are scratch registers
FIRST_OPERAND = {"call": 3, "asm": 3, "branch": 4, "label": 3, "jump": 3, "jump_if": 5}


def serve(answer: Callable[[Any], object]) -> None:
    """Reads a JSON list of questions, and prints the list of their answers."""
    json.dump([answer(question) for question in json.load(sys.stdin)], sys.stdout)


def operands(instruction: Instruction) -> list[Operand]:
    return instruction[FIRST_OPERAND.get(instruction[0], 2):]


def reads(instruction: Instruction) -> set[str]:
    return {operand for operand in operands(instruction) if isinstance(operand, str)}


def targets(instruction: Instruction) -> list[str]:
    return instruction[2:4] if instruction[0] in ("jump", "branch", "jump_if") else []


def successors(code: list[Instruction]) -> list[list[int]]:
    """For each instruction, the positions of those that may run next."""
    labels = {instruction[2]: position for position, instruction in enumerate(code) if instruction[0] == "label"}
    return [[] if instruction[0] == "return" else [labels[label] for label in targets(instruction)] or [position + 1]
            for position, instruction in enumerate(code)]


def variables(function: Function) -> list[str]:
    written = {instruction[1] for instruction in function["code"] if instruction[1]}
    return sorted(written.union(function["parameters"], *map(reads, function["code"])))
