"""Reads a module, and prints each function's immediate dominators and dominance frontiers."""

import json
import sys

import hir


def immediate_dominators(function: hir.Function) -> dict[str, str]:
    """For each block but the entry. Iterates to the largest sets with dominators(b) = {b} | what all b's predecessors share."""
    sources = hir.predecessors(function)
    entry, *others = sources
    dominators = {entry: {entry}, **{label: set(sources) for label in others}}
    changed = True
    while changed:
        changed = False
        for label in others:
            found = {label} | set.intersection(*(dominators[source] for source in sources[label]))
            changed |= found != dominators[label]
            dominators[label] = found
    return {label: max(dominators[label] - {label}, key=lambda above: len(dominators[above])) for label in others}


def frontiers(function: hir.Function, parents: dict[str, str]) -> dict[str, list[str]]:
    """A block is in the frontier of its predecessors and of their dominators, up to its own immediate dominator."""
    sources = hir.predecessors(function)
    found: dict[str, set[str]] = {label: set() for label in sources}
    for label in sources:
        for runner in sources[label]:
            while runner != parents[label]:
                found[runner].add(label)
                runner = parents[runner]
    return {label: sorted(frontier) for label, frontier in found.items()}


def analyse(function: hir.Function) -> dict[str, object]:
    parents = immediate_dominators(function)
    return {"dominator": parents, "frontier": frontiers(function, parents)}


if __name__ == "__main__":
    print(json.dumps({function["name"]: analyse(function) for function in json.load(sys.stdin)["functions"]}))
