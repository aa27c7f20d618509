"""Writes the entry, the calls and the exit of a function, by the System V convention."""

from typing import Any

import small

ARGUMENTS = ("%rdi", "%rsi", "%rdx", "%rcx", "%r8", "%r9")


def move_all(sources: list[str], destinations: list[str]) -> list[str]:
    """As if at once: every source is read before any destination is written."""
    # TODO: give the lines that do it.
    raise NotImplementedError


def call_lines(call: dict[str, Any]) -> list[str]:
    # TODO: keep the stack aligned, whatever the number of arguments.
    raise NotImplementedError


def sequences(function: dict[str, Any]) -> dict[str, Any]:
    # TODO: give "prologue", "calls" and "epilogue".
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(sequences)
