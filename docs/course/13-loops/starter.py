"""Hoists invariant instructions out of loops."""

import small

HARMLESS = ("copy", "+", "-", "*", *small.COMPARISONS)


def loop_of(code: list[small.Instruction], label: str) -> range:
    """The positions of the loop that this label heads; none if it heads no loop."""
    start = code.index(["label", None, label])
    jumps = [position for position, instruction in enumerate(code) if label in small.targets(instruction)]
    return range(start, max(jumps) + 1) if jumps and min(jumps) > start else range(0)


def find_invariant(code: list[small.Instruction], loop: range, live: list[str]) -> int | None:
    """The position of an instruction that may move. `live` are the variables that are live at the loop's label."""
    # TODO: apply the three rules.
    raise NotImplementedError


def hoist(function: small.Function) -> small.Function:
    # TODO: move instructions until none is left. Which loops should come first?
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(hoist)
