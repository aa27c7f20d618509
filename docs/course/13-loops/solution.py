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
    written = [code[position][1] for position in loop]
    for position in loop:
        operation, result = code[position][:2]
        if operation in HARMLESS and small.reads(code[position]).isdisjoint(written):
            if written.count(result) == 1 and result not in live:
                return position
    return None


def hoist(function: small.Function) -> small.Function:
    code = function["code"]
    live = {instruction[2]: after for instruction, after in zip(code, function.pop("live")) if instruction[0] == "label"}
    for label in reversed(live):  # inner loops first, so that an instruction can leave several
        while (position := find_invariant(code, loop := loop_of(code, label), live[label])) is not None:
            code.insert(loop.start, code.pop(position))
    return function


if __name__ == "__main__":
    small.serve(hoist)
