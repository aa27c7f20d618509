"""Seeded functions full of constant loops, struct copies, bit-fields, range tests and byte stores must compute what GCC's builds do."""

import os
import random

from harness import GCC, CommandTest

PRELUDE = """#include <stdio.h>
#include <string.h>
typedef struct { unsigned char tag; short half; union { unsigned word; float real; unsigned char bytes[4]; } as; unsigned long wide; } Cell;
typedef struct { Cell first, second; } Pair;
typedef struct { char before; unsigned low : 3, : 2, middle : 9; int high : 7; short after; long far : 35; } Bits;
typedef struct { char tag; short half; float real; int whole; } Small;
__attribute__((noinline)) Small bumped(Small old, int by) { Small new; new.tag = old.whole; new.half = old.tag + by; new.real = old.half; new.whole = old.real; return new; }
static Bits bits;
static Cell cells[4];
static unsigned char out[24];
static Cell turned(Cell cell, unsigned by) { cell.wide += by; cell.half ^= 5; return cell; }
"""
COUNTERS = ["int", "unsigned", "unsigned char", "long", "short"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.labels = 0

    def value(self, names, depth=2):
        if depth and self.random.random() < 0.6:
            return f"({self.value(names, depth - 1)} {self.random.choice('+-*^|&<')} {self.value(names, depth - 1)})"
        index = self.random.choice(names)
        return "(unsigned)" + self.random.choice([index, index, "a", "b", "7", f"row[{index} & 3]", "x.wide", "y.half", "p.second.tag",
                                                  "x.as.word", "bits.high", "bits.far", "small.whole", f"out[{index} & 15]"])

    def loop(self, names, depth):
        name, kind = f"i{depth}", self.random.choice(COUNTERS)
        start, step = self.random.randrange(9), self.random.randrange(1, 3)
        end = start + step * self.random.randrange(5)
        self.labels += 1
        label = self.labels
        body = self.block([*names, name], depth + 1, ["break;", "continue;", f"goto after{label};", f"return a + {name};"])
        return "{ " + kind + f" {name}; " + self.random.choice([
            f"for ({name} = {start}; {name} < {end}; {name} += {step}) {{ {body} }}",
            f"for ({name} = {end}; {name} != {start}; {name} -= {step}) {{ {body} }}",
            f"{name} = {start}; do {{ {body} }} while (++{name} <= {end});",
        ]) + f" b += {name}; after{label}: a ^= {name}; }}"

    def bytes_out(self, names):
        count, offset = self.random.choice([2, 4, 8]), self.random.randrange(9)
        source = self.random.choice(["a", "x.wide", "y.half", "(long)y.half", "(unsigned short)a", "(int)x.wide"])
        places = list(range(count))[::self.random.choice([1, -1])]
        stores = [f"out[{offset + place}] = (long){source} >> {8 * byte};" for byte, place in enumerate(places)]
        stores += self.random.choice([[], [], [f"b += out[{offset + 1}];"], [f"out[{self.value(names, 0)} & 15] = 1;"]])
        self.random.shuffle(stores)
        return " ".join(stores)

    def bounds(self, names):
        kind = self.random.choice(["unsigned char", "signed char", "int", "unsigned", "long"])
        subject = self.random.choice([f"({kind})(a & 135)", f"out[{self.random.choice(names)} & 15]", "y.half"])
        tests = [f"{subject} {self.random.choice(['<', '<=', '>', '>='])} {self.random.choice([-128, -1, 0, 3, 6, 127, 130, 255])}" for _ in range(2)]
        return self.random.choice([" && ", " || ", " && ++out[1] && "]).join(tests)

    def statement(self, names, depth, exits):
        value = self.value(names)

        def cell():
            return self.random.choice(["x", "y", "p.first", "p.second", f"cells[{self.value(names, 0)} & 3]"])

        return self.random.choice([
            lambda: f"a = a * 3 + {value};",
            lambda: f"{{ unsigned old = a; a = b; b = old + {value}; }}",
            lambda: f"row[{self.random.choice(names)} & 3] += {value};",
            lambda: f"{cell()} = {cell()};",
            lambda: f"{cell()} = turned({cell()}, {value});",
            lambda: f"{cell()}.{self.random.choice(['tag', 'half', 'as.word', 'as.bytes[1]', 'wide'])} += {value};",
            lambda: self.bytes_out(names),
            lambda: f"if ({self.bounds(names)}) a += {value}; else b++;",
            lambda: f"b += {self.bounds(names)};",
            lambda: f"bits.{self.random.choice(['before', 'low', 'middle', 'high', 'after', 'far'])} ^= {value};",
            lambda: f"small = bumped((Small){{small.half, {value}, 2, a}}, 3);",
            lambda: f"if ({value} % 3 == 1) {{ b ^= a; {self.random.choice(exits)} }}",
            lambda: f"switch ({value} & 3) {{ case 0: a++; case 1: b += a; break; case 2: {self.random.choice(exits)} }}",
            *[lambda: self.loop(names, depth)] * (3 if depth < 3 else 0),
        ])()

    def block(self, names, depth, exits):
        return " ".join(self.statement(names, depth, exits) for _ in range(self.random.randint(1, 3 if depth else 5)))

    def program(self, count):
        functions = [f"__attribute__((hot, noinline)) unsigned f{n}(unsigned a, unsigned b) {{ unsigned row[4] = {{a, b}};"
                     f" Cell x = cells[a & 3], y = {{1, 2}}; Pair p = {{x, y}}; Small small = {{b}}; {self.block(['b'], 0, ['return b;'])}"
                     " cells[b & 3] = p.first; return a + b + row[0] + row[3] + x.tag + y.wide + p.second.as.word"
                     " + bits.before + bits.low + bits.middle + bits.after + small.tag; }\n" for n in range(count)]
        calls = "".join(f'printf("{n} %u\\n", f{n}(k * 2654435761u, k + {n}));' for n in range(count))
        return (PRELUDE + "".join(functions) + f"int main(void) {{ for (unsigned k = 0; k < 5; k++) {{ {calls}"
                ' for (int i = 0; i < 24; i++) printf("%x %lx ", out[i], cells[i & 3].wide + cells[i & 3].as.word); } }\n')


class Reshaping(CommandTest):
    def test_seeded_functions_agree_with_gcc(self):
        for seed in range(int(os.environ.get("HUNCH_TEST_SEEDS", 2))):
            with self.subTest(seed=seed):
                self.write("seeded.c", Writer(seed).program(60))
                self.execute(GCC, "-w", "seeded.c", "-o", "reference")
                result = self.hunch("run", "-w", "--verify", f"-O{2 + seed % 2}", "-Rpass=unroll|copies|stores|ranges", "seeded.c")
                self.assertEqual(result.stdout, self.execute("./reference").stdout)
                for name in ("unroll", "copies", "stores", "ranges"):
                    self.assertIn(f"[-Rpass={name}]", result.stderr)
