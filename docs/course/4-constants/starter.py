"""A pass that does sparse conditional constant propagation, by sweeping until nothing changes."""

import hir

# The lattice. A value starts UNSEEN, may become one integer, and then VARYING; it never moves back.
UNSEEN, VARYING = "unseen", "varying"
Fact = int | str


def meet(left: Fact, right: Fact) -> Fact:
    # TODO: what is known of a value that may be either.
    return VARYING


def fact_of(operand: hir.Operand, facts: dict[str, Fact]) -> Fact:
    if isinstance(operand, str):
        return facts.get(operand, UNSEEN)
    value = hir.integer(operand)
    return VARYING if value is None else value


def evaluate(instruction: hir.Instruction, arguments: list[Fact]) -> Fact:
    # TODO: use hir.fold when the opcode is in hir.OPERATIONS and every argument is an integer.
    return VARYING


def analyse(function: hir.Function) -> dict[str, Fact]:
    facts: dict[str, Fact] = {}
    # TODO: keep the set of edges that may be taken. Evaluate the blocks that they reach, until neither facts nor edges
    # change. hir.chosen_label says where a decided branch or switch goes.
    return facts


def propagate(function: hir.Function) -> None:
    facts = analyse(function)
    types = {instruction["dest"]: instruction["type"] for instruction in hir.instructions(function) if "dest" in instruction}
    hir.replace_values(function, {name: hir.constant(types[name], fact) for name, fact in facts.items() if isinstance(fact, int)})
    # TODO: turn each branch or switch on a constant into {"op": "jump", "args": [], "labels": [target]}.


if __name__ == "__main__":
    hir.run_pass(propagate)
