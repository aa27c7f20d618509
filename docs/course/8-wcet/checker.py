"""The code must be the starter's, no run may break a fact, and the bound must be close above the costliest run."""

import json
from functools import partial
from pathlib import Path

from grading import COURSE, Case, Grader, require

LAB = COURSE / "8-wcet"
LOOSEST = {"classify": 1.1, "median": 1.1, "total_load": 1.1}


def code_of(grader: Grader, source: Path) -> list[list[str]]:
    tokens = [line.split("\t")[-2:] for line in grader.hunch("--emit=tokens", "-x", "c", source).splitlines()]
    return [token for token in tokens if token[0] != "pragma"]


def check(grader: Grader, task: str) -> str:
    require(code_of(grader, grader.work) == code_of(grader, LAB / "starter.c"), "you changed more than pragmas and comments")
    found = json.loads(grader.hunch("wcet", "-O0", "--entry", task, "--observe", "--json", "-", LAB / "driver.c", "-x", "c",
                                    grader.work, "--", grader.random.randrange(1 << 30)))
    bound, observed = found["wcet_cycles"], found["observed_cycles"]
    message = f"the bound is {bound} cycles, {bound / observed:.2f} times the costliest run (goal: 1 to {LOOSEST[task]})"
    require(observed <= bound <= LOOSEST[task] * observed, message)
    return message


def cases(grader: Grader) -> dict[str, Case]:
    return {task: partial(check, grader, task) for task in LOOSEST}
