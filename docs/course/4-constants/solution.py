"""A pass that does sparse conditional constant propagation, by sweeping until nothing changes."""

import hir

# The lattice. A value starts UNSEEN, may become one integer, and then VARYING; it never moves back.
UNSEEN, VARYING = "unseen", "varying"
Fact = int | str


def meet(left: Fact, right: Fact) -> Fact:
    return right if left == UNSEEN else left if right in (UNSEEN, left) else VARYING


def fact_of(operand: hir.Operand, facts: dict[str, Fact]) -> Fact:
    if isinstance(operand, str):
        return facts.get(operand, UNSEEN)
    value = hir.integer(operand)
    return VARYING if value is None else value


def evaluate(instruction: hir.Instruction, arguments: list[Fact]) -> Fact:
    if instruction["op"] not in hir.OPERATIONS or VARYING in arguments:
        return VARYING
    if UNSEEN in arguments:
        return UNSEEN
    value = hir.fold(instruction, [int(argument) for argument in arguments])
    return VARYING if value is None else value


def analyse(function: hir.Function) -> dict[str, Fact]:
    facts: dict[str, Fact] = {}
    edges = {("", function["blocks"][0]["label"])}  # those that may be taken
    earlier = None
    while earlier != (facts, edges):
        earlier = (dict(facts), set(edges))
        for block in function["blocks"]:
            label = block["label"]
            for instruction in block["instructions"] if any(target == label for _, target in edges) else []:
                arguments = [fact_of(operand, facts) for operand in instruction["args"]]
                if instruction["op"] == "phi":
                    for source, argument in zip(instruction["labels"], arguments):
                        if (source, label) in edges:
                            facts[instruction["dest"]] = meet(fact_of(instruction["dest"], facts), argument)
                elif "dest" in instruction:
                    facts[instruction["dest"]] = meet(fact_of(instruction["dest"], facts), evaluate(instruction, arguments))
                elif instruction["op"] in ("branch", "switch") and isinstance(arguments[0], int):
                    edges.add((label, hir.chosen_label(instruction, arguments[0])))
                elif UNSEEN not in arguments:
                    edges.update((label, target) for target in instruction.get("labels", []))
    return facts


def propagate(function: hir.Function) -> None:
    facts = analyse(function)
    types = {instruction["dest"]: instruction["type"] for instruction in hir.instructions(function) if "dest" in instruction}
    hir.replace_values(function, {name: hir.constant(types[name], fact) for name, fact in facts.items() if isinstance(fact, int)})
    for block in function["blocks"]:  # hunch drops the blocks and the phis' arguments that this cuts off
        ending = block["instructions"][-1]
        value = hir.integer(ending["args"][0]) if ending["op"] in ("branch", "switch") else None
        if value is not None:
            block["instructions"][-1] = {"op": "jump", "args": [], "labels": [hir.chosen_label(ending, value)]}


if __name__ == "__main__":
    hir.run_pass(propagate)
