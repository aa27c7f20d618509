"""What the topics of the `systems` generator share: a case that is spread over the files of one program."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from cases import Case, braces

Item = TypeVar("Item")


class Scene:
    """`cases.system_files` says how each unit is built. The entry is in `main`."""

    def __init__(self, seed: int, topic: str) -> None:
        self.random, self.case = Random(seed), Case(seed, topic=topic)
        self.name_count = 0

    def choose(self, *choices: Item) -> Item:
        return self.random.choice(choices)

    def some(self, choices: Sequence[Item], most: int) -> list[Item]:
        return self.random.sample(choices, self.random.randint(1, min(most, len(choices))))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def number(self) -> int:
        return self.random.randint(2, 999)

    def name(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}_{self.case.seed}"

    def add(self, unit: str, *declarations: str) -> None:
        self.case.units.setdefault(unit, []).extend(declarations)

    def define(self, unit: str, head: str, *body: str) -> None:
        self.add(unit, f"{head} {braces(*body)}")

    def export(self, unit: str, *body: str, attributes: str = "") -> str:
        """Defines a function of `x` with a checksum `h`, which `main` can call, and returns its name."""
        name = self.name("use")
        self.add("main", f"u64 {name}(u64 x);")
        self.define(unit, f"{attributes} u64 {name}(u64 x)".strip(), "u64 h = x;", *body, "return h;")
        return name

    def finish(self, *statements: str) -> Case:
        self.case.entry = braces("u64 h = 0;", *statements, "return h;")
        return self.case
