"""Runs the small compiler's IR, and counts what it does. An array is a Python list."""

import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

import small
from hir import quotient

MOST_STEPS = 300000
ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": quotient, "%": lambda a, b: a - b * quotient(a, b),
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


class Interpreter:
    def __init__(self, functions: list[small.Function]) -> None:
        self.functions = {function["name"]: function for function in functions}
        self.printed: list[int] = []
        self.counts: Counter[str] = Counter()
        self.steps = 0

    def evaluate(self, instruction: small.Instruction, values: list[Any]) -> Any:
        operation = instruction[0]
        if operation in ARITHMETIC:
            return (ARITHMETIC[operation](*values) + 2**63) % 2**64 - 2**63
        if operation in ("load", "store") and not 0 <= values[1] < len(values[0]):
            raise IndexError(f"index {values[1]} is outside the array")
        if operation == "store":
            values[0][values[1]] = values[2]
            return None
        return {"copy": lambda: values[0], "array": lambda: [0] * values[0], "load": lambda: values[0][values[1]],
                "call": lambda: self.call(instruction[2], values), "label": lambda: None, "jump": lambda: None}[operation]()

    def call(self, name: str, arguments: list[Any]) -> Any:
        if name == "print":
            self.printed.append(arguments[0])
            return 0
        function = self.functions[name]
        code, variables = function["code"], dict(zip(function["parameters"], arguments, strict=True))
        successors, position = small.successors(code), 0
        while self.steps < MOST_STEPS:
            instruction = code[position]
            values = [variables[operand] if isinstance(operand, str) else operand for operand in small.operands(instruction)]
            self.steps += 1
            self.counts[instruction[0]] += 1
            if instruction[0] == "return":
                return values[0]
            if instruction[0] != "branch":
                variables[instruction[1]] = self.evaluate(instruction, values)
            position = successors[position][instruction[0] == "branch" and not values[0]]
        raise RuntimeError(f"it does not end in {MOST_STEPS} steps")
