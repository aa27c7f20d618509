"""No write may destroy a live value, and nothing may be spilled that had a register free."""

from functools import partial

import small
from grading import Case, Grader, require
from small.checking import answers, function, live_after, random_code, using_the_answer


def clash(question: small.Function, registers: dict[str, str]) -> str | None:
    parameters = question["parameters"]
    steps = [(["entry", name], parameters) for name in parameters] + list(zip(question["code"], question["live"]))
    for instruction, live in steps:
        for name in live:
            is_destroyed = instruction[0] == "call" and registers.get(name) in small.CALLER_SAVED
            if name != instruction[1] and name in registers and (is_destroyed or registers[name] == registers.get(instruction[1])):
                return f"{instruction} destroys {name} in {registers[name]}"
    return None


def check(grader: Grader, count: int, calls: bool) -> str:
    names, allowed = [f"v{number}" for number in range(count)], small.CALLEE_SAVED + small.CALLER_SAVED
    texts = ["; ".join([*(f"copy {name} 1" for name in names[3:]), random_code(grader.random, names, 2 * count, calls)]) for _ in range(12)]
    functions = [function(text, parameters=" ".join(names[:3])) for text in texts]
    questions = [{**each, "live": live_after(each["code"])} for each in functions]
    for text, question, registers in zip(texts, questions, answers(grader, questions)):
        with using_the_answer(text):
            require(set(registers.values()) <= set(allowed), f"the registers are {' '.join(allowed)}")
            require(not (problem := clash(question, registers)), f"{problem}\ninput:    {text}")
            for name in sorted(set(names) - set(registers)):
                free = [register for register in allowed if not clash(question, {**registers, name: register})]
                require(not free, f"{name} is spilled, but could have {' or '.join(free)}\ninput:    {text}")
    return f"{len(texts)} functions are right"


def cases(grader: Grader) -> dict[str, Case]:
    return {"few variables": partial(check, grader, 4, False), "calls": partial(check, grader, 7, True),
            "spills": partial(check, grader, 16, True)}
