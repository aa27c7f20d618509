#!/usr/bin/env python3
"""Writes a seeded random firmware into a directory: several files and tasks, weak and wrapped symbols, function tables,
asm, and a vendor's library. Every third one has a single path. Some hold a thing that hunch wcet may refuse."""

import argparse
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from control import DECLARATIONS, Control
from generate import Code, Generator, Place, indent

TASKS, PERIODS = 4, 3
HEADER = """#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
typedef struct { unsigned words[90]; } Record;
typedef unsigned Handler(unsigned, unsigned);
extern Record records[2];
extern unsigned data[16];
extern unsigned char buffer[256];
extern volatile unsigned port;
extern volatile double real;
""" + DECLARATIONS
GLOBALS = ["Record records[2];", "unsigned data[16];", "unsigned char buffer[256];", "volatile unsigned port;",
           "volatile double real;", "Plan plan;"]
CLOBBERS = ", ".join(f'"{name}"' for name in ["rcx", "rdx", "r8", "r9", "r10", "r11", "memory", *(f"xmm{i}" for i in range(16))])


@dataclass
class Firmware:
    sources: dict[str, list[str]] = field(default_factory=dict)
    plain: list[str] = field(default_factory=list)  # for an object without IR
    vendor: list[str] = field(default_factory=list)  # for a shared library
    facts: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)
    may_be_refused: bool = False


class FirmwareGenerator(Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.firmware = Firmware()
        self.control = Control(self.random, not self.is_single_path, self.name)
        self.prototypes: list[str] = []
        self.later: list[str] = []  # definitions for the last file
        self.simple: list[str] = []  # functions whose loops have bounds whoever calls them
        self.has_recursion = False
        self.is_treacherous = seed % 10 == 7

    def controlled(self, place: Place) -> Code:
        if place.depth >= 3 or place.budget < 8 or self.random.random() < 0.4:
            return (self.control.nest(), 8) if self.random.random() < 0.3 else (self.control.update(), 1)
        if self.random.random() < 0.4:
            body, cost = self.block(place.inside(1))
            return [f"if ({self.control.test()}) {{", *indent([*body, "port = b;"]), "}"], cost
        body, cost = self.block(place.inside(4, True))
        return [f"for ({self.control.loop_head()}) {{", *indent([*body, "port = a;"]), "}"], 4 * cost

    def embedded(self, _: Place) -> Code:
        count = self.random.randrange(1, 30)
        branching = ['__asm__ volatile("test $4, %0\\n\\tjz 1f\\n\\timul %0, %0\\n\\timul %0, %0\\n1:" : "+r"(a));',
                     "real = sin(a * 1e9) + cos(b % 9);", "real = atan2(a % 3, (int)b);"] * (not self.is_single_path)
        return [self.random.choice([f'__asm__ volatile(".rept {count}\\n\\timul %0, %0\\n\\t.endr" : "+r"(b));',
                                    "assert(a != 12345 || b != 54321);",
                                    f'__asm__ volatile(".rept {count}; nop; .endr");', "real = real / (a | 1);",
                                    "b += memcmp(buffer, data, 24) > 0;", *branching])], 3

    def asm_call(self, place: Place) -> Code:
        shared = [name for name in self.affordable(place) if name in self.simple]
        if not shared:
            return self.assignment(place)
        callee, is_indirect = self.random.choice(shared), self.is_treacherous and self.random.random() < 0.3
        self.firmware.may_be_refused |= is_indirect
        # The call that assert holds keeps the stack aligned, and the red zone empty.
        return [f'{{ unsigned x = a, y = b; unsigned long z = (unsigned long){callee if is_indirect else 0}; assert(port != 0x7654321);',
                f'  __asm__ volatile("call {"*%%rax" if is_indirect else callee}" : "+a"(z), "+D"(x), "+S"(y) : : {CLOBBERS});',
                "  a ^= (unsigned)z; }"], self.costs[callee]

    def table_call(self, place: Place) -> Code:
        if len(self.affordable(place)) < 2 or self.is_single_path:
            return self.call(place)
        callees, table = self.random.choices(self.affordable(place), k=4), self.name("states")
        rows = ", ".join(f'{{"state", {number + 1}, {{{callees[number]}, {callees[number + 2]}}}}}' for number in range(2))
        self.definitions.append(f"static const struct {{ const char *name; long id; Handler *on[2]; }} {table}[] = {{{rows}}};")
        return [f"a += {table}[b >> 3 & 1].on[a >> 5 & 1](a, b);"], max(self.costs[callee] for callee in callees)

    def restricted_loop(self, _: Place) -> Code:
        """Every file uses the same names."""
        if any("marker" in line for line in self.definitions) or self.is_single_path:
            return self.control.update(), 1
        most, name = self.random.randrange(1, 12), self.name("poll")
        self.definitions += [f"static void {name}(void) {{", f'    volatile unsigned left = data[5] % {most} + 1; _Pragma("marker start")',
                             '    while (left--) { _Pragma("marker body") port = left; }',
                             f'    _Pragma("flowrestriction 1*body <= {most}*start")', "}"]
        return [f"{name}();"], most

    def kinds(self, place: Place) -> list[Callable[[Place], Code]]:
        return [*super().kinds(place), *[self.controlled] * 9, self.embedded, self.embedded, self.asm_call,
                self.table_call, self.restricted_loop]

    def body(self, budget: int) -> Code:
        lines, cost = self.block(Place(budget))
        return ["{", *indent([*self.control.locals(), *lines, "return a + b;"]), "}"], cost + 3

    def plain_body(self, has_loop: bool) -> str:
        work = "".join(f" port = a / (b | {2 * i + 1});" for i in range(self.random.randrange(5, 40)))
        return f"{{ {'for (volatile int i = 0; i < 9; i++)' * has_loop} {{{work} }} return a; }}"

    def replace(self, name: str, head: str) -> str:
        """Gives the function a rival, which prevails, and returns what to put before its own definition."""
        way = self.random.choice(["weak", "alias", "wrap", *["plain", "plain"] * self.is_treacherous])
        if way == "plain":
            self.firmware.plain.append(f"{head} {self.plain_body(self.random.random() < 0.5)}")
            self.firmware.may_be_refused = True
        else:
            trips = self.random.randrange(2, 20)
            start = f"a += __real_{name}(a, b);" if way == "wrap" else ""
            self.later += [f"Handler __real_{name};", head.replace(name, f"__wrap_{name}" if way == "wrap" else name),
                           f"{{ {start} for (int i = 0; i < {trips}; i++) port = a / (b | 1); return a; }}"]
            self.costs[name] += trips
        if way == "wrap":
            self.firmware.link_flags.append(f"-Wl,--wrap={name}")
            return head
        if way == "weak":
            return f"__attribute__((weak)) {head}"
        return f'Handler {name} __attribute__((weak, alias("{name}_default")));\n{head.replace(name, f"{name}_default")}'

    def function(self, budget: int) -> None:
        name, kind = self.name("function"), self.random.choice(["static", "shared", "simple", "replaced"])
        head = f"unsigned {name}(unsigned a, unsigned b)"
        if kind in ("static", "shared"):
            lines, self.costs[name] = self.body(budget)
        else:
            limit = "3" if self.is_single_path else "b & 15"
            lines, self.costs[name] = [f"{{ for (unsigned i = 0; i < ({limit}); i++) port = a; return b; }}"], 5
            self.simple.append(name)
        self.definitions += [f"static {head}" if kind == "static" else self.replace(name, head) if kind == "replaced" else head, *lines]
        self.prototypes += [] if kind == "static" else [f"Handler {name};"]

    def add_vendor(self) -> None:
        has_loop = self.is_treacherous and self.random.random() < 0.5
        self.firmware.may_be_refused |= has_loop
        self.firmware.vendor += ["static volatile unsigned port;",
                                 f"static unsigned work(unsigned a, unsigned b) {self.plain_body(has_loop)}",
                                 "unsigned vendor_read(unsigned a, unsigned b) { return work(a, b); }",
                                 "float sinf(float x) { return work(x > 1, 3); }"]
        self.definitions.append("Handler vendor_read; static unsigned vendor(unsigned a, unsigned b) { return vendor_read(a, b); }")
        self.costs["vendor"] = 20

    def filed_loop(self, path: str) -> None:
        """The facts file corrects a pragma, or bounds the second of two loops on a line."""
        name, most = self.name("drain"), self.random.randrange(3, 12)
        first = self.random.choice(['_Pragma("loopbound min 0 max 1")', "for (int i = 0; i < 2; i++) port = a;"])
        line = f"    volatile unsigned left = {most}; {first} while (left--) port = b;"
        self.definitions += [f"static unsigned {name}(unsigned a, unsigned b) {{", line, "    return a;", "}"]
        number = "\n".join(self.definitions).count("\n")  # after the #include
        self.firmware.facts.append(f"{path}:{number}:{line.index('while') + 1} loopbound min 0 max {most}")
        self.costs[name] = most

    def finish_file(self, path: str) -> None:
        self.firmware.sources[path] = ['#include "../shared.h"', *self.definitions]
        self.definitions = []
        self.costs = {name: cost for name, cost in self.costs.items() if f"Handler {name};" in self.prototypes}

    def recursion(self) -> list[str]:
        self.has_recursion = True
        return [line.replace("start", "descent") for line in super().recursion()]

    def task(self) -> None:
        name, (lines, _) = self.name("task"), self.body(150)
        callees = self.random.sample(list(self.costs), min(2, len(self.costs)))
        calls = [f"b += {callee}(a, data[{index}]);" for index, callee in enumerate(callees)]
        calls += self.recursion() if not self.is_single_path and not self.has_recursion and self.random.random() < 0.15 else []
        self.definitions += [f"unsigned {name}(void)", "{", *indent(["unsigned a = data[0], b = data[1];", *calls]), *lines[1:]]
        self.firmware.tasks.append(name)
        self.prototypes.append(f"unsigned {name}(void);")

    def generate(self) -> Firmware:
        for path in "uart/driver.c", "spi/driver.c":
            if self.random.random() < 0.2 and not self.firmware.vendor:
                self.add_vendor()
            if self.random.random() < 0.3:
                self.filed_loop(path)
            for _ in range(self.random.randrange(1, 4)):
                self.function(self.random.choice([5, 30, 80]))
            for _ in range(TASKS // 2):
                self.task()
            self.finish_file(path)
        self.definitions = [*GLOBALS, *self.later, "int main(void) {", f"    for (unsigned period = 0; period < {PERIODS}; period++) {{",
                            "        for (unsigned i = 0; i < 16; i++)",
                            "            data[i] = period ? data[i] * 1664525u + 1013904223u * (i + period) + (data[15 - i] >> 9) : ~0u;",
                            *(f"        port = {task}();" for task in self.firmware.tasks), "    }", "    return 0;", "}"]
        self.finish_file("board/main.c")
        self.firmware.sources["shared.h"] = [HEADER, *self.prototypes]
        return self.firmware


def write_firmware(seed: int, directory: Path) -> Firmware:
    firmware = FirmwareGenerator(seed).generate()
    extras = {"plain.c": ['#include "shared.h"', *firmware.plain], "vendor.c": firmware.vendor, "loops.facts": firmware.facts}
    for name, lines in {**firmware.sources, **extras}.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text("\n".join(lines) + "\n")
    return firmware


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("directory", type=Path)
    options = parser.parse_args()
    written = write_firmware(options.seed, options.directory)
    print(shlex.join([*written.link_flags, *(f"--entry={task}" for task in written.tasks)]))
