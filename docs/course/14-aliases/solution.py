"""Removes loads whose value is already known, with the help of a points-to analysis."""

from collections import defaultdict

import small

Sets = defaultdict[small.Operand, set[object]]


def points_to(function: small.Function) -> Sets:
    sets: Sets = defaultdict(set, {name: {"outside"} for name in function["parameters"]})
    has_changed = True
    while has_changed:
        has_changed = False
        for position, (operation, result, *rest) in enumerate(function["code"]):
            added: set[object] = {position} if operation == "array" else sets[rest[0]] if operation == "copy" else set()
            has_changed |= not added <= sets[result]
            sets[result] |= added
    return sets


def remove_loads(function: small.Function) -> small.Function:
    sets = points_to(function)
    known: dict[tuple[small.Operand, ...], small.Operand] = {}  # by pointer and index
    for instruction in function["code"]:
        operation, result, *rest = instruction
        place = tuple(rest[:2])
        if operation == "load" and place in known:
            instruction[:] = ["copy", result, known[place]]
        pointers = rest[:1] if operation == "store" else rest[1:] if operation == "call" else []
        changed = set().union(*(sets[pointer] for pointer in pointers))
        known = {key: value for key, value in known.items()
                 if operation != "label" and changed.isdisjoint(sets[key[0]]) and result not in (*key, value)}
        if operation in ("load", "store") and result not in place:
            known[place] = rest[2] if operation == "store" else result
    return function


if __name__ == "__main__":
    small.serve(remove_loads)
