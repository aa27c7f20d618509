#!/usr/bin/env python3
"""Prints a seeded random C program whose loops and recursion are all bounded. Every third one has a single path."""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass

PROLOGUE = """typedef struct { unsigned words[90]; } Record;
static Record records[2];
static unsigned data[16];
volatile unsigned port;
float sinf(float), expf(float);
"""
MAIN = """int main(void) {
    for (unsigned period = 0; period < 6; period++) {
        for (unsigned i = 0; i < 16; i++)
            data[i] = period ? data[i] * 1664525u + 1013904223u * (i + period) + (data[15 - i] >> 9) : ~0u;
        port = task();
    }
    return 0;
}
"""
Code = tuple[list[str], int]  # lines, and roughly how many statements they execute


def has_single_path(seed: int) -> bool:
    return seed % 3 == 0


def indent(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


@dataclass
class Place:
    budget: int
    depth: int = 0
    in_loop: bool = False

    def inside(self, share: int, is_loop: bool = False) -> "Place":
        return Place(self.budget // share, self.depth + 1, self.in_loop or is_loop)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.is_single_path = has_single_path(seed)
        self.costs: dict[str, int] = {}
        self.definitions: list[str] = []
        self.serial = 0

    def name(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def value(self, depth: int = 2) -> str:
        if not depth or self.random.random() < 0.25:
            return self.random.choice(["a", "b", f"data[{self.random.randrange(16)}]", "data[a & 15]"])
        left, right, number = self.value(depth - 1), self.value(depth - 1), self.random.randrange(1, 31)
        return self.random.choice([f"({left} + {right})", f"({left} ^ {right} >> {number})", f"({left} * {right})",
                                   f"({left} - {number}u)", f"({left} / ({right} | 1))", f"({left} % {number + 1}u)"])

    def condition(self) -> str:
        return f"({self.value(1)} >> {self.random.randrange(24)} & 7) < {self.random.randrange(1, 8)}"

    def assignment(self, _: Place) -> Code:
        return [f"{self.random.choice(['a +=', 'b ^=', 'data[b & 15] +=', 'port ='])} {self.value()};"], 1

    def library(self, _: Place) -> Code:
        return [self.random.choice(["a += __atomic_fetch_add(&data[b & 15], a, __ATOMIC_SEQ_CST);",
                                    "b += __sync_val_compare_and_swap(&data[a & 15], b, a);",
                                    '__asm__("mull %2; xorl %%edx, %0" : "=a"(a) : "0"(a), "c"(b) : "rdx");',
                                    "a += (unsigned)(99 * (2 + sinf((float)b) + expf((float)(a & 7))));",
                                    "records[a & 1] = records[~a & 1];", "records[b & 1] = (Record){{0}};",
                                    "a += (unsigned)(((unsigned __int128)a << 70 | b) / (data[3] | 1));",
                                    "b += records[a & 1].words[b % 90]++;"])], 2

    def affordable(self, place: Place) -> list[str]:
        return [name for name, cost in self.costs.items() if cost <= place.budget]

    def call(self, place: Place) -> Code:
        if not self.affordable(place):
            return self.assignment(place)
        callee = self.random.choice(self.affordable(place))
        arguments = self.value(1), self.random.choice([self.value(1), "3", "40"])
        return [f"a ^= {callee}({', '.join(arguments)});"], self.costs[callee]

    def indirect_call(self, place: Place) -> Code:
        if len(self.affordable(place)) < 2:
            return self.call(place)
        callees, table = self.random.sample(self.affordable(place), 2), self.name("table")
        self.definitions.append(f"static unsigned (*const {table}[2])(unsigned, unsigned) = {{{', '.join(callees)}}};")
        return [f"b += {table}[a >> 7 & 1](b, a);"], max(self.costs[callee] for callee in callees)

    def counted_loop(self, place: Place) -> Code:
        trips, counter = self.random.randrange(1, 7), self.name("i")
        body, cost = self.block(place.inside(trips, True))
        head = self.random.choice([f"unsigned {counter} = 0; {counter} < {trips}; {counter}++",
                                   f"int {counter} = {3 * trips}; {counter} > 0; {counter} -= 3"])
        if not self.is_single_path and self.random.random() < 0.3:
            inner = self.random.choice([f"int j = 0; j < (int){counter}; j++", f"int j = (int){counter}; j <= 9; j++"])
            body = [f"for ({inner})", "    port = a++;", *body]
        return [f"for ({head}) {{", *indent([f"b += (unsigned){counter};", *body]), "}"], trips * cost

    def stated_loop(self, place: Place) -> Code:
        trips, counter = self.random.randrange(1, 6), self.name("n")
        body, cost = self.block(place.inside(trips, True))
        start = f"{trips} + port * 0" if self.is_single_path else f"1 + {self.value(1)} % {trips}"
        head, tail = self.random.choice([(f"while ({counter}--) {{", "}"), ("do {", f"}} while (--{counter});")])
        return [f"unsigned {counter} = {start};", f"#pragma loopbound min 1 max {trips}", head, *indent(body),
                tail], trips * cost

    def ranged_loop(self, place: Place) -> Code:
        counter, (body, cost) = self.name("k"), self.block(place.inside(4, True))
        amount = self.random.choice(["(a >> 9 & 3)", "b % 5", "(data[2] >> 30) + 1", "(unsigned char)a / 64"])
        head = self.random.choice([f"unsigned {counter} = 0; {counter} < {amount}; {counter}++",
                                   f"int {counter} = (int)({amount}); {counter} >= 0; {counter}--",
                                   f"unsigned {counter} = {amount}; {counter}--;",
                                   f"long {counter} = {amount}; {counter} <= 4; {counter}++"])
        return [f"for ({head}) {{", *indent(body), "}"], 4 * cost

    def choice(self, place: Place) -> Code:
        (first, first_cost), (second, second_cost) = self.block(place.inside(1)), self.block(place.inside(1))
        rest = ["} else {", *indent(second)] if self.random.random() < 0.6 else []
        return [f"if ({self.condition()}) {{", *indent(first), *rest, "}"], max(first_cost, second_cost)

    def modes(self, place: Place) -> Code:
        mode = self.name("mode")
        lines, total = [f"unsigned {mode} = {self.value(1)} >> 3 & 3;"], 0
        for test in self.random.sample(["== 0", "== 1", "> 1", "< 2", ">= 3", "!= 2"], 3):
            body, cost = self.block(Place(place.budget // 3, place.depth + 2, place.in_loop))
            lines, total = [*lines, f"if ({mode} {test}) {{", *indent(body), "}"], total + cost
        return lines, total

    def switch(self, place: Place) -> Code:
        lines, total = [f"switch ({self.value(1)} >> 5 & 7) {{"], 0
        for label in [f"case {number}" for number in range(self.random.randrange(3, 8))] + ["default"]:
            body, cost = self.block(Place(place.budget // 4, place.depth + 2, place.in_loop))
            lines += [f"{label}: {{", *indent(body + ["break;"] * (self.random.random() < 0.8)), "}"]
            total += cost
        return [*lines, "}"], total

    def escape(self, place: Place) -> Code:
        ways = ["return a - b;"] + ["break;", "continue;"] * place.in_loop
        return [f"if ({self.condition()})", "    " + self.random.choice(ways)], 1

    def kinds(self, place: Place) -> list[Callable[[Place], Code]]:
        kinds: list[Callable[[Place], Code]] = [*[self.assignment] * 4, *[self.call] * 3, self.library]
        if not self.is_single_path:
            kinds += [self.escape, self.indirect_call]
        if place.depth < 3 and place.budget > 3:
            kinds += [self.counted_loop, self.stated_loop] * 2
            kinds += [] if self.is_single_path else [self.choice, self.choice, self.modes, self.switch, self.ranged_loop]
        return kinds

    def block(self, place: Place) -> Code:
        lines: list[str] = []
        kinds, total = self.kinds(place), 0
        for _ in range(self.random.randrange(1, max(5 - place.depth, 2))):
            more, cost = self.random.choice(kinds)(Place(max(place.budget - total, 1), place.depth, place.in_loop))
            lines, total = lines + more, total + cost
        return lines, total

    def function(self, budget: int) -> None:
        name, (body, cost) = self.name("function"), self.block(Place(budget))
        result = "a + b"
        if self.affordable(Place(budget)) and self.random.random() < 0.4:
            callee = self.random.choice(self.affordable(Place(budget)))
            result, cost = f"{callee}(b, a)", cost + self.costs[callee]
        self.definitions += [f"{self.random.choice(['static ', ''])}unsigned {name}(unsigned a, unsigned b) {{",
                             *indent([*body, f"return {result};"]), "}"]
        self.costs[name] = cost + 1

    def recursion(self) -> list[str]:
        body = self.call(Place(40))[0] if self.affordable(Place(40)) else []  # nothing that would change b
        step, calls = self.random.choice([("descend(a, b - 1)", 4), ("descend(a, b - 1) * 3 ^ a", 4),
                                          ("descend(a, b - 1) + descend(~a, b - 1)", 15)])
        bound = self.random.choice(["restriction", "depth", "argument"])
        self.definitions += ["static unsigned descend(unsigned a, unsigned b) {", *["#pragma recursion depth 4"] * (bound == "depth"),
                             *indent([*body, f"return b ? {step} : a;"]), "}"]
        if bound != "restriction":
            return [f"a += descend(a, {'b & 3' if bound == 'depth' else 3});"]
        return ["#pragma marker start", "a += descend(a, b & 3);",
                f"#pragma flowrestriction 1*descend <= {calls}*start"]

    def program(self, functions: int) -> str:
        self.definitions += ["static void fill(unsigned count) {", "    for (unsigned i = 0; i < count; i++)", "        port = i;", "}"]
        for _ in range(functions):
            self.function(self.random.choice([5, 30, 150]))
        body = ["unsigned a = data[0], b = data[1];", f"fill({self.random.randrange(9)});", "fill(5);"]
        body += [f"b += {name}(a, data[{index % 16}]);" for index, name in enumerate(self.costs)]
        body += self.recursion() if not self.is_single_path and self.random.random() < 0.3 else []
        task = ['unsigned _Pragma("entrypoint") task(void) {', *indent([*body, "return a + b;"]), "}"]
        return PROLOGUE + "\n".join(self.definitions + task) + "\n" + MAIN


def generate(seed: int, functions: int | None = None) -> str:
    generator = Generator(seed)
    return generator.program(functions or generator.random.randrange(2, 8))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--functions", type=int)
    options = parser.parse_args()
    print(generate(options.seed, options.functions), end="")
