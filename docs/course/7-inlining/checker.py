"""Inlines the chosen sites, then measures the module's size and counts the calls that a run still makes."""

import json
from functools import partial
from pathlib import Path

import hir
from grading import COURSE, PROGRAMS, Case, Grader, require

GROWTH = 1.3
CALLS_LEFT = {"calculator.c": 0.45, "machine.c": 0.75, "maze.c": 0.55, "runs.c": 0.15}  # for the others, 0.1
BUILD = ("-O1", "--inline=none")


def size_of(grader: Grader, module: hir.Module) -> int:
    """By hunch's own measure, which is a feature of every site. The added function makes sure that there is one."""
    site = grader.write("site.c", "void course_leaf(void) {}\nvoid course_site(void) { course_leaf(); }\n")
    sizes = []
    for inputs in ([site], [site, grader.write("sized.json", json.dumps(module))]):
        document = json.loads(grader.hunch("--emit=sites", *inputs))
        sizes.append(round(2 ** document["sites"][0]["values"][document["features"].index("module size")]))
    return sizes[1] - sizes[0]


def count_calls(grader: Grader, module: hir.Module) -> int:
    for function in module["functions"]:
        function["blocks"][0]["instructions"].insert(-1, {"op": "call", "args": [{"symbol": "count_call"}],
                                                          "signature": {"parameters": [], "result": "void"}})
    return int(grader.output_of(grader.write("counted.json", json.dumps(module)), COURSE / "7-inlining/calls.c").split()[-1])


def check(grader: Grader, source: Path) -> str:
    sites = grader.hunch("--emit=sites", source, *BUILD, grader.profile(source, *BUILD))
    names = [f"{site['caller']}#{site['site']}" for site in json.loads(sites)["sites"]]
    chosen = grader.ask(sites)
    require(isinstance(chosen, list), "expected a list of sites")
    for name in chosen:
        require(name in names, f"{json.dumps(name)[:200]} is not one of the sites")
    before, after = grader.ir(source, *BUILD), grader.ir(source, *BUILD, *(f"--inline-at={name}" for name in sorted(set(chosen))))
    growth = size_of(grader, after) / size_of(grader, before)
    left = count_calls(grader, after) / count_calls(grader, before)
    goal = CALLS_LEFT.get(source.name, 0.1)
    message = f"{left:.1%} of the calls are left (goal: {goal:.0%}), at {growth:.2f} times the size (goal: {GROWTH})"
    require(left <= goal and growth <= GROWTH, message)
    return message


def cases(grader: Grader) -> dict[str, Case]:
    return {source.name: partial(check, grader, source) for source in PROGRAMS}
