"""The slots must go, the program must behave as before, and hardly more phis may be live than after hunch's pass."""

from functools import partial
from pathlib import Path

import hir
import tangle
from grading import PROGRAMS, SHAPES, Case, Grader, require


def check(grader: Grader, source: Path) -> str:
    before = grader.ir(source)
    after = grader.transform(before)
    promotable = sum(len(hir.promotable_slots(function)) for function in before["functions"])
    removed = hir.count(before, "slot") - hir.count(after, "slot")
    require(removed >= promotable, f"you removed {removed} of the {promotable} promotable slots")
    grader.require_same_behaviour(source, after)
    yours = hir.count(grader.passes(after, "dead-code"), "phi")
    hunchs = hir.count(grader.passes(before, "promote,dead-code"), "phi")
    require(yours <= 1.1 * hunchs, f"{yours} phis are live, and hunch needs only {hunchs}")
    return f"{removed} slots became values, with {yours} live phis; hunch has {hunchs}"


def cases(grader: Grader) -> dict[str, Case]:
    tangles = [grader.write(f"random-gotos-{size}.c", tangle.program(grader.random, size)) for size in (4, 15)]
    return {source.name: partial(check, grader, source) for source in [*grader.random.sample(PROGRAMS, 3), SHAPES, *tangles]}
