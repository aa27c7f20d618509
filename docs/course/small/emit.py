"""Puts selected instructions, their registers and the calling sequences together as assembly."""

from collections.abc import Callable
from typing import Any

import small

SCRATCH = ("%r10", "%r11", "%rcx")  # for operands that live in the frame
Sequences = dict[str, Any]  # "prologue", "calls" and "epilogue"


def spell(instruction: small.Instruction, places: dict[str, str]) -> list[str]:
    _, result, template, *operands = instruction
    spilled = [name for name in dict.fromkeys(operands) if isinstance(name, str) and places[name][0] != "%"]
    borrowed = dict(zip(spilled, SCRATCH))
    before = [f"movq {places[name]}, {register}" for name, register in borrowed.items()]
    after = []
    if result and places[result][0] != "%":
        after = [f"movq {borrowed.setdefault(result, SCRATCH[0])}, {places[result]}"]
    where = places | borrowed
    spelled = [where[operand] if isinstance(operand, str) else f"${operand}" for operand in operands]
    return [*before, template.format(*spelled, d=where.get(result, "")), *after]


def assembly(function: small.Function, registers: dict[str, str], convention: Callable[[dict[str, Any]], Sequences]) -> str:
    """A variable without a register gets a place in the frame."""
    name, code, places, size = function["name"], function["code"], dict(registers), 0
    for variable in small.variables(function):
        if variable not in places:
            places[variable] = f"-{(size := size + 8)}(%rbp)"
    arrays = {position: (size := size + 8 * instruction[2]) for position, instruction in enumerate(code) if instruction[0] == "array"}

    def place(operand: small.Operand) -> str:
        return places[operand] if isinstance(operand, str) else f"${operand}"

    calls = [{"callee": call[2], "arguments": list(map(place, call[3:])), "result": place(call[1])} for call in code if call[0] == "call"]
    sequences = convention({"parameters": list(map(place, function["parameters"])), "registers": sorted(set(registers.values())),
                            "frame": size, "calls": calls})
    lines, call_lines = [f".text\n.globl {name}\n{name}:", *sequences["prologue"]], iter(sequences["calls"])
    for position, instruction in enumerate(code):
        labels = [f".L{name}.{label}" for label in instruction[2:4]]
        match instruction[0]:
            case "asm":
                lines += spell(instruction, places)
            case "array":
                lines += spell(["asm", instruction[1], f"leaq -{arrays[position]}(%rbp), {{d}}"], places)
            case "call":
                lines += next(call_lines)
            case "return":
                lines += [f"movq {place(instruction[2])}, %rax", *sequences["epilogue"]]
            case "label":
                lines.append(f"{labels[0]}:")
            case "jump":
                lines.append(f"jmp {labels[0]}")
            case "jump_if":
                lines += [f"j{instruction[4]} {labels[0]}", f"jmp {labels[1]}"]
            case other:
                raise ValueError(f"'{other}' is no machine instruction")
    return "\n".join([*lines, '.section .note.GNU-stack,"",@progbits\n'])
