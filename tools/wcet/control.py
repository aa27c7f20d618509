"""Statements for the random programs whose control hangs on computed values, which abstract execution must follow."""

import random
from collections.abc import Callable

DECLARATIONS = """typedef struct { short count; unsigned char step, flags[5]; } Plan;
typedef union { unsigned long whole; unsigned halves[2]; signed char bytes[8]; } Word;
extern Plan plan;
static const unsigned char lengths[8] = {3, 0, 7, 1, 5, 2, 6, 4};
static inline Plan advanced(Plan old, int by) { old.count = (short)(old.count + by); return old; }
static inline void bump(unsigned char *counter) { ++*counter; }
"""
LOCALS = ["signed char c0 = {}; short c1 = {}; unsigned c2 = {}; unsigned long c3 = {};", "Plan own = {{{}, {}}}; Word word = {{{}}};"]
VARIABLES = ["c0", "c1", "c2", "c3", "own.count", "own.step", "plan.count", "plan.step", "word.halves[0]", "word.halves[1]",
             "word.bytes[1]", "word.bytes[4]", "word.whole"]
TYPES = ["signed char", "unsigned char", "short", "unsigned", "unsigned long"]


class Control:
    """Every operand is cast to a type in which its operation is defined. With `has_input`, some values are not known."""

    def __init__(self, source: random.Random, has_input: bool, name: Callable[[str], str]) -> None:
        self.random, self.has_input, self.name = source, has_input, name

    def locals(self) -> list[str]:
        lines = [line.format(*(self.random.randrange(-9, 40) for _ in range(4))) for line in LOCALS]
        return lines + ["plan = own;"] * (not self.has_input or self.random.random() < 0.7)

    def cell(self) -> str:
        if self.random.random() < 0.15:
            return f"{self.random.choice(['own', 'plan'])}.flags[(unsigned){self.value(0)} % 5]"
        return self.random.choice(VARIABLES)

    def value(self, depth: int = 2) -> str:
        if not depth or self.random.random() < 0.2:
            unknown = ["(a & 7)", "(b % 5 + 2)", "(signed char)a"] * self.has_input
            return self.random.choice([*VARIABLES, *unknown, str(self.random.randrange(-5, 70))])
        x, y = (f"({self.random.choice(TYPES)}){self.value(depth - 1)}" for _ in range(2))
        small = f"(({y} & 3) + 1)"
        return "(" + self.random.choice([
            f"{x} + {y}", f"{x} - {y}", f"{x} * {y}", f"{x} / {small}", f"{x} % {small}", f"{x} >> {small}",
            f"(unsigned){x} << {small}", f"{x} & {y}", f"{x} | {y}", f"{x} ^ {y}", f"~{x}", f"-{x}", f"{x} < {y}", f"!{x}",
            f"{x} <= {y} ? {x} : {y}", f"abs((short){x})", f"lengths[{x} & 7]", f"__builtin_clz((unsigned){x} | 1)"]) + ")"

    def test(self) -> str:
        return f"{self.value(1)} {self.random.choice(['<', '<=', '>', '>=', '==', '!='])} {self.value(1)}"

    def update(self) -> list[str]:
        cell = self.cell()
        return [self.random.choice([*[f"{cell} = {self.value()};"] * 6, f"own = advanced({self.random.choice(['own', 'plan'])}, 3);",
                                    "bump(&own.step);", "plan = own;", "memset(own.flags, 0, 4);", "memcpy(&word, &plan, 8);",
                                    "memmove(word.bytes + 1, word.bytes, 5);", f"if ({cell} > 9) {cell} = 9;"])]

    def loop_head(self) -> str:
        i, limit = self.name("i"), f"(int)({self.value()} & 7)"
        return self.random.choice([
            f"int {i} = 0, end = {limit}; {i} < end; {i}++", f"int {i} = {limit}; {i} > 0; {i} -= 2",
            f"unsigned {i} = 1, end = 4u * {limit}; {i} <= end; {i} *= 2", f"unsigned {i} = 5u * {limit}; {i}; {i} >>= 1",
            f"const unsigned *{i} = data, *end = data + {limit}; {i} < end; {i}++",
            f"unsigned char {i} = 250, end = (unsigned char)({i} + {limit}); {i} < end; {i}++"])

    def nest(self) -> list[str]:
        size = self.random.randrange(2, 7)
        merge = [f"{{ int i = 0, j = 0; while (i < {size} && j < 4) {{ if (data[i] < data[8 + j]) port = i++; else port = j++; }}",
                 f"  while (i < {size}) port = i++; while (j < 4) port = j++; }}"]
        stepped = [f"for (int i = 0, j = 0; i < {size} && j < 3;) {{ int less = data[i] < data[8 + j]; port = i += less; j += !less; }}"]
        search = [f"for (int low = 0, high = {2 * size}; low < high;) {{ int middle = (low + high) / 2;",
                  "    if (data[middle] < a) low = middle + 1; else high = middle; }"]
        fixed = [[f"for (int i = 0; i < {size}; i++) for (int j = 0; j <= i; j++) for (int k = j; k < i; k++) port = k;"],
                 [f"for (int span = 1; span < {2 * size}; span *= 2) for (int i = 0; i < {2 * size}; i += 2 * span)",
                  "    for (int k = i; k < i + span; k++) port = k;"],
                 [f"for (own.count = 0; own.count < {size}; own.count++) port = a;"],
                 [f"for (int i = {3 * size}; i != 0; i -= 3) own.flags[i % 5] = (unsigned char)i;"],
                 [f"memcpy(buffer, data, {self.value(1)} & 63);"], [f"memset(buffer, 1, (unsigned char){self.value(1)});"]]
        return self.random.choice(fixed + [merge, stepped, search] * self.has_input)
