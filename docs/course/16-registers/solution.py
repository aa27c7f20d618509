"""Gives variables registers by colouring their interference graph."""

import small


def interference(function: small.Function) -> dict[str, set[str]]:
    graph: dict[str, set[str]] = {name: set() for name in small.variables(function)}
    writes = [(instruction[1], live) for instruction, live in zip(function["code"], function["live"]) if instruction[1]]
    writes += [(name, function["parameters"]) for name in function["parameters"]]
    for written, live in writes:
        for other in set(live) - {written}:
            graph[written].add(other)
            graph[other].add(written)
    return graph


def allocate(function: small.Function) -> dict[str, str]:
    graph = interference(function)
    across_calls = {name for instruction, live in zip(function["code"], function["live"]) if instruction[0] == "call"
                    for name in live if name != instruction[1]}
    left, order = set(graph), []
    while left:
        order.append(min(sorted(left), key=lambda name: len(graph[name] & left)))
        left.remove(order[-1])
    registers: dict[str, str] = {}
    for name in reversed(order):
        allowed = small.CALLEE_SAVED if name in across_calls else small.CALLER_SAVED + small.CALLEE_SAVED
        taken = {registers.get(other) for other in graph[name]}
        if free := [register for register in allowed if register not in taken]:
            registers[name] = free[0]
    return registers


if __name__ == "__main__":
    small.serve(allocate)
