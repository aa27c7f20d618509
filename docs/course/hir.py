"""Helpers for passes over hunch's JSON IR, which docs/ir.md describes."""

import json
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

Module = dict[str, Any]
Function = dict[str, Any]
Block = dict[str, Any]
Instruction = dict[str, Any]
Operand = str | dict[str, Any]  # a value's name, or a constant, an undefined value or a symbol's address


def run_pass(transform: Callable[[Function], None]) -> None:
    """Reads a module, lets `transform` change each function in place, and writes the module."""
    module = json.load(sys.stdin)
    for function in module["functions"]:
        transform(function)
    json.dump(module, sys.stdout)


def instructions(function: Function) -> Iterator[Instruction]:
    for block in function["blocks"]:
        yield from block["instructions"]


def count(module: Module, *ops: str) -> int:
    """The instructions with one of these opcodes, or all of them."""
    return sum(not ops or instruction["op"] in ops for function in module["functions"] for instruction in instructions(function))


def successors(function: Function) -> dict[str, list[str]]:
    return {block["label"]: block["instructions"][-1].get("labels", []) for block in function["blocks"]}


def predecessors(function: Function) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {block["label"]: [] for block in function["blocks"]}
    for label, targets in successors(function).items():
        for target in targets:
            sources[target].append(label)
    return sources


def replace_values(function: Function, replacements: dict[str, Operand]) -> None:
    """Removes the instructions that give these values, and makes their users take the replacements."""
    def resolve(operand: Operand) -> Operand:
        while isinstance(operand, str) and operand in replacements:
            operand = replacements[operand]
        return operand

    for block in function["blocks"]:
        block["instructions"] = [kept for kept in block["instructions"] if kept.get("dest") not in replacements]
        for instruction in block["instructions"]:
            instruction["args"] = [resolve(operand) for operand in instruction["args"]]


def promotable_slots(function: Function) -> dict[str, str]:
    """The type of each stack slot that is only loaded and stored, always as that type and never as volatile."""
    types = {instruction["dest"]: instruction["type"] for instruction in instructions(function) if "dest" in instruction}
    uses: dict[str, set[str]] = {slot["dest"]: set() for slot in instructions(function) if slot["op"] == "slot"}
    for user in instructions(function):
        for position, operand in enumerate(user["args"]):
            if not isinstance(operand, str) or operand not in uses:
                continue
            if position == 0 and user["op"] in ("load", "store") and not user.get("volatile"):
                value = user["dest"] if user["op"] == "load" else user["args"][1]
                uses[operand].add(types[value] if isinstance(value, str) else value.get("type", "ptr"))
            else:
                uses[operand].add("escapes")
    return {slot: min(kinds) for slot, kinds in uses.items() if len(kinds) == 1 and "escapes" not in kinds}


# ---- Integer arithmetic

WIDTHS = {"bool": 1, **{f"{sign}{bits}": bits for sign in "iu" for bits in (8, 16, 32, 64, 128)}}


def quotient(left: int, right: int) -> int:
    """Rounded towards zero, as in C."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


OPERATIONS: dict[str, Callable[..., int]] = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": quotient,
    "remainder": lambda left, right: left - right * quotient(left, right), "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "shift_left": operator.lshift, "shift_right": operator.rshift, "negate": operator.neg,
    "not": operator.invert, "convert": operator.pos, "equal": operator.eq, "not_equal": operator.ne, "less": operator.lt,
    "less_equal": operator.le, "greater": operator.gt, "greater_equal": operator.ge}


def integer(operand: Operand) -> int | None:
    """The value of an integer or bool constant; None for any other operand."""
    is_integer = isinstance(operand, dict) and "value" in operand and operand["type"] in WIDTHS
    return int(operand["value"]) if isinstance(operand, dict) and is_integer else None


def constant(kind: str, value: int) -> Operand:
    return {"type": kind, "value": value if abs(value) < 2**53 else str(value)}


def fold(instruction: Instruction, values: list[int]) -> int | None:
    """What the instruction gives for these integer arguments; None if it is no integer arithmetic, or is undefined."""
    op, bits = instruction["op"], WIDTHS.get(instruction.get("type", ""))
    if op not in OPERATIONS or not bits:
        return None
    if (op in ("divide", "remainder") and values[1] == 0) or (op.startswith("shift") and not 0 <= values[1] < bits):
        return None
    lowest = -(1 << bits - 1) if instruction["type"].startswith("i") else 0
    return (OPERATIONS[op](*values) - lowest) % (1 << bits) + lowest


def chosen_label(ending: Instruction, value: int) -> str:
    """Where a branch or switch goes when its argument has this value."""
    if ending["op"] == "branch":
        return ending["labels"][0 if value else 1]
    cases = ending.get("cases", [])
    return ending["labels"][next((case["edge"] for case in cases if int(case["low"]) <= value <= int(case["high"])), 0)]
