"""Scores the probabilities against a profile, beside those of hunch's Wu and Larus heuristics."""

from functools import cache, partial
from pathlib import Path
from statistics import fmean

import hir
from grading import PROGRAMS, Case, Grader, require

OPTIONS = ("-O2", "--inline=none", "--passes=promote,constants,dead-code,cfg,sites,probes,predict,counters")
BEFORE_PREDICTION = "--passes=promote,constants,dead-code,cfg,sites"
Pairs = list[tuple[float, float]]  # for each branch that ran, the predicted and the measured chance of its first edge


def chances(module: hir.Module, evidence: str | None = None) -> dict[tuple[str, int], float]:
    return {(function["name"], branch["site"]): branch.get("probabilities", [0.5])[0]
            for function in module["functions"] for branch in hir.instructions(function)
            if branch["op"] == "branch" and evidence in (None, branch.get("evidence"))}


def miss_rate(pairs: Pairs) -> float:
    return fmean(0.5 if said == 0.5 else 1 - measured if said > 0.5 else measured for said, measured in pairs)


def squared_error(pairs: Pairs) -> float:
    return fmean((said - measured) ** 2 for said, measured in pairs)


def predictions(grader: Grader, source: Path) -> tuple[Pairs, Pairs]:
    """The student's, and hunch's."""
    module = grader.ir(source, BEFORE_PREDICTION)
    yours = chances(grader.transform(module))
    require(yours.keys() == chances(module).keys(), f"your pass changed the branches of {source.name}, or their sites")
    hunchs = chances(grader.ir(source, *OPTIONS, "--predict=wu-larus"))
    measured = chances(grader.ir(source, *OPTIONS, grader.profile(source, *OPTIONS, "-O0")), "measured")
    return [(yours[key], measured[key]) for key in measured], [(hunchs[key], measured[key]) for key in measured]


def cases(grader: Grader) -> dict[str, Case]:
    of_program = cache(partial(predictions, grader))

    def beats_a_coin(source: Path) -> str:
        rate = miss_rate(of_program(source)[0])
        require(rate <= 0.4, f"your miss rate is {rate:.1%}, and the goal is 40%")
        return f"your miss rate is {rate:.1%}"

    def matches_hunch(is_miss_rate: bool) -> str:
        measure = miss_rate if is_miss_rate else squared_error
        yours, hunchs = (measure([pair for source in PROGRAMS for pair in of_program(source)[side]]) for side in (0, 1))
        message = f"yours is {yours:.3f}, and that of hunch's Wu and Larus heuristics is {hunchs:.3f}"
        require(yours <= hunchs, message)
        return message

    return {**{source.name: partial(beats_a_coin, source) for source in PROGRAMS},
            "miss rate": partial(matches_hunch, True), "squared error": partial(matches_hunch, False)}
