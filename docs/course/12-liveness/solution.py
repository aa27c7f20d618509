"""Finds the variables that are live after each instruction."""

import small


def liveness(function: small.Function) -> list[list[str]]:
    code, successors = function["code"], small.successors(function["code"])
    before: list[set[str]] = [set() for _ in code]
    after: list[set[str]] = [set() for _ in code]
    has_changed = True
    while has_changed:
        has_changed = False
        for position in reversed(range(len(code))):
            after[position] = set().union(*(before[following] for following in successors[position]))
            live = small.reads(code[position]) | (after[position] - {code[position][1]})
            has_changed |= live != before[position]
            before[position] = live
    return [sorted(live) for live in after]


if __name__ == "__main__":
    small.serve(liveness)
