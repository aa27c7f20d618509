"""Writes the entry, the calls and the exit of a function, by the System V convention."""

from typing import Any

import small

ARGUMENTS = ("%rdi", "%rsi", "%rdx", "%rcx", "%r8", "%r9")


def move_all(sources: list[str], destinations: list[str]) -> list[str]:
    """As if at once: every source is read before any destination is written."""
    return [f"pushq {source}" for source in sources] + [f"popq {destination}" for destination in reversed(destinations)]


def call_lines(call: dict[str, Any]) -> list[str]:
    in_registers, on_stack = call["arguments"][:6], call["arguments"][6:]
    pushed = ["$0"] * (len(on_stack) % 2) + on_stack[::-1]
    return [*(f"pushq {place}" for place in pushed), *move_all(in_registers, list(ARGUMENTS[:len(in_registers)])),
            f"call {call['callee']}", f"addq ${8 * len(pushed)}, %rsp", f"movq %rax, {call['result']}"]


def sequences(function: dict[str, Any]) -> dict[str, Any]:
    saved = [register for register in function["registers"] if register in small.CALLEE_SAVED]
    slots = {register: f"-{function['frame'] + 8 * number}(%rbp)" for number, register in enumerate(saved, 1)}
    size = (function["frame"] + 8 * len(saved) + 15) // 16 * 16
    incoming = [ARGUMENTS[i] if i < 6 else f"{16 + 8 * (i - 6)}(%rbp)" for i in range(len(function["parameters"]))]
    return {"prologue": ["pushq %rbp", "movq %rsp, %rbp", f"subq ${size}, %rsp",
                         *(f"movq {register}, {slot}" for register, slot in slots.items()), *move_all(incoming, function["parameters"])],
            "calls": [call_lines(call) for call in function["calls"]],
            "epilogue": [*(f"movq {slot}, {register}" for register, slot in slots.items()), "leave", "ret"]}


if __name__ == "__main__":
    small.serve(sequences)
