"""A pass that gives each branch a probability, by combining the votes of heuristics after Ball, Wu and Larus."""

import hir


class Flow:
    """What the heuristics ask about one function."""

    def __init__(self, function: hir.Function) -> None:
        self.code = {block["label"]: block["instructions"] for block in function["blocks"]}
        self.targets = hir.successors(function)
        self.definitions = {instruction["dest"]: instruction for instruction in hir.instructions(function) if "dest" in instruction}
        self.loops = self.find_loops(hir.predecessors(function))

    def find_loops(self, sources: dict[str, list[str]]) -> list[set[str]]:
        """In reverse postorder, an edge that does not go forwards closes a loop."""
        order, loops = list(self.code), []
        for position, header in enumerate(order):
            pending = [source for source in sources[header] if order.index(source) >= position]
            loops += [{header}] if pending else []
            while pending:
                if (label := pending.pop()) not in loops[-1]:
                    loops[-1].add(label)
                    pending += sources[label]
        return loops


def votes(flow: Flow, label: str, edge: int) -> list[float]:
    """For each heuristic that applies, the chance that the branch of block `label` takes this edge."""
    branch = flow.code[label][-1]
    target, found = branch["labels"][edge], []
    ending = flow.code[target][-1]
    if any(label in loop and target not in loop for loop in flow.loops):
        found.append(0.12)
    if ending["op"] == "unreachable":
        found.append(0.01)
    if ending["op"] == "return":
        is_error = any((hir.integer(value) or 0) < 0 for value in ending["args"])
        found.append(0.05 if is_error else 0.4)
    test = flow.definitions.get(branch["args"][0], {}) if isinstance(branch["args"][0], str) else {}
    if test.get("op") == ("equal", "not_equal")[edge]:
        found.append(0.25)
    if test.get("op") == ("less", "greater_equal")[edge] and hir.integer(test["args"][1]) == 0:
        found.append(0.2)
    if flow.targets[target] == [branch["labels"][1 - edge]]:  # an `if` without `else` is mostly skipped
        found.append(0.35)
    return found


def predict(function: hir.Function) -> None:
    flow = Flow(function)
    for label, code in flow.code.items():
        if code[-1]["op"] == "branch":
            odds = 1.0
            for chance in votes(flow, label, 0) + [1 - chance for chance in votes(flow, label, 1)]:
                odds *= chance / (1 - chance)
            code[-1].update(probabilities=[odds / (1 + odds), 1 / (1 + odds)], evidence="predicted")


if __name__ == "__main__":
    hir.run_pass(predict)
