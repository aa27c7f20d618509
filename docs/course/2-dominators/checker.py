"""Compares with the definition: A dominates B if B cannot be reached once A is taken away."""

import json
from functools import partial
from pathlib import Path

import hir
import tangle
from grading import PROGRAMS, SHAPES, Case, Grader, require, require_equal


def dominated_by(function: hir.Function, removed: str) -> set[str]:
    targets = hir.successors(function)
    unreached, pending = set(targets), [function["blocks"][0]["label"]]
    while pending:
        label = pending.pop()
        if label in unreached and label != removed:
            unreached.remove(label)
            pending += targets[label]
    return unreached


def expected(function: hir.Function, part: str) -> dict[str, object]:
    targets = hir.successors(function)
    below = {label: dominated_by(function, label) for label in targets}
    if part == "frontier":
        return {label: sorted({target for inner in below[label] for target in targets[inner]} - (below[label] - {label}))
                for label in targets}
    return {label: min((above for above in targets if above != label and label in below[above]), key=lambda above: len(below[above]))
            for label in list(targets)[1:]}


def check(grader: Grader, sources: list[Path], part: str, shuffles: bool) -> str:
    functions = [{**function, "name": f"{source.stem}.{function['name']}"}
                 for source in sources for function in grader.ir(source)["functions"]]
    for function in functions if shuffles else []:
        function["blocks"][1:] = grader.random.sample(function["blocks"][1:], len(function["blocks"]) - 1)
    answer = grader.ask(json.dumps({"format": "hunch-ir", "version": 1, "functions": functions}))
    for function in sorted(functions, key=lambda function: len(function["blocks"])):
        name = function["name"]
        require(isinstance(answer, dict) and isinstance(answer.get(name), dict) and isinstance(answer[name].get(part), dict),
                f'there is no "{part}" object for {name}')
        for label, right in expected(function, part).items():
            found = answer[name][part].get(label)
            found = sorted(found, key=str) if isinstance(found, list) else found
            edges = "; ".join(f"{source} -> {' '.join(targets) or 'nothing'}" for source, targets in hir.successors(function).items())
            require_equal(f"in {name}, the {part} of {label} is wrong", edges, json.dumps(right), json.dumps(found))
    return f"{len(functions)} functions are right"


def cases(grader: Grader) -> dict[str, Case]:
    tangles = [grader.write(f"tangle{size}.c", tangle.program(grader.random, size)) for size in (3, 15)]
    groups = {"the course's programs": ([SHAPES, *PROGRAMS], False), "random gotos": (tangles, False),
              "blocks in any order": (tangles, True)}
    return {f"{part}s: {name}": partial(check, grader, sources, part, shuffles)
            for part in ("dominator", "frontier") for name, (sources, shuffles) in groups.items()}
