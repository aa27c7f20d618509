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
    # TODO: look at flow.loops, at the code of the target, and at the test in flow.definitions.
    return []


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
