"""Reads a module, and prints each function's immediate dominators and dominance frontiers."""

import json
import sys

import hir


def immediate_dominators(function: hir.Function) -> dict[str, str]:
    """For each block but the entry."""
    entry, *others = hir.predecessors(function)
    # TODO: the entry dominates every block, but is seldom the closest that does.
    return {label: entry for label in others}


def frontiers(function: hir.Function, parents: dict[str, str]) -> dict[str, list[str]]:
    """For each block, those where its dominance ends."""
    # TODO: walk up the dominator tree from the predecessors of each block.
    return {label: [] for label in hir.predecessors(function)}


def analyse(function: hir.Function) -> dict[str, object]:
    parents = immediate_dominators(function)
    return {"dominator": parents, "frontier": frontiers(function, parents)}


if __name__ == "__main__":
    print(json.dumps({function["name"]: analyse(function) for function in json.load(sys.stdin)["functions"]}))
