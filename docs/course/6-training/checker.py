"""Has the student's script train on some programs, and scores its network on others with hunch eval."""

import csv
from functools import partial
from pathlib import Path
from random import Random

from grading import PROGRAMS, Case, Grader, require

LARGEST_MODEL = 200_000
BUILD = ("-O1", "--inline=none")
# Each test, with an argument that makes it true and one that makes it false.
TESTS = [("x == 0", 0, 5), ("x < 0", -4, 5), ("x == -1", -1, 5), ("x & 4", 4, 3), ("x > 5000", 6000, 5), ("x == 'e'", 101, 5),
         ("x % 3", 4, 3), ("x == 1", 1, 5)]


def invented_program(random: Random, is_usual: list[bool]) -> str:
    """A program of a world where each test is true nine times in ten, or once, as `is_usual` says."""
    lines, calls = ["volatile int sink;"], []
    for i, ((test, if_true, if_false), usual) in enumerate(zip(TESTS, is_usual)):
        work = " ".join(f"sink {random.choice('+^|')}= {random.randrange(2, 99)};" for _ in range(random.randrange(1, 4)))
        lines.append(f"void test{i}(int x) {{ if ({test}) {{ {work} }} sink = {random.randrange(99)}; }}")
        values = random.sample([if_true if usual else if_false] * 9 + [if_false if usual else if_true], 10)
        calls += [f"test{i}({value});" for value in values]
    return "\n".join([*lines, f"int main(void) {{ {' '.join(calls)} }}\n"])


def miss_rates(grader: Grader, training: list[Path], testing: list[Path]) -> dict[str, float]:
    model = grader.scratch / "yours.safetensors"
    model.unlink(missing_ok=True)
    grader.student("", model, *training)
    require(model.is_file(), "your program wrote no network")
    require(model.stat().st_size <= LARGEST_MODEL, f"your network has {model.stat().st_size} bytes, and {LARGEST_MODEL} are allowed")
    for source in testing:
        grader.hunch("train", "collect", *BUILD, source, grader.profile(source, *BUILD), "-o", f"{source.stem}.samples")
    table = grader.hunch("eval", "--format", "csv", "--also", f"yours={model}", *(f"{source.stem}.samples" for source in testing))
    rows = list(csv.reader(table.splitlines()))
    return {row[0]: float(row[rows[0].index("miss rate")].rstrip("%")) for row in rows[1:]}


def check(grader: Grader, training: list[Path], testing: list[Path], goal: float) -> str:
    rates = miss_rates(grader, training, testing)
    message = f"the goal is a miss rate of {goal}%; " + ", ".join(f"{name}: {rate}%" for name, rate in rates.items())
    require(rates["yours"] <= goal, message)
    return message


def cases(grader: Grader) -> dict[str, Case]:
    def world(name: str, is_usual: list[bool]) -> Case:
        sources = [grader.write(f"{name}{i}.c", invented_program(grader.random, is_usual)) for i in range(4)]
        return partial(check, grader, sources[:3], sources[3:], 12)

    habits = grader.random.sample([True, False] * (len(TESTS) // 2), len(TESTS))
    return {"unseen programs": partial(check, grader, PROGRAMS[:5], PROGRAMS[5:], 30),
            "an invented world": world("world", habits), "its opposite": world("opposite", [not habit for habit in habits])}
