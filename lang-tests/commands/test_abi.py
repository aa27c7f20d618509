"""Seeded random structs and signatures, with the caller and the callee compiled by hunch and GCC both ways round."""

import random

from harness import HUNCH, CommandTest

SCALARS = ["char", "unsigned char", "short", "int", "unsigned", "long", "float", "float", "double", "double",
           "long double", "__int128", "_Bool"]
WIDTHS = {"char": 8, "short": 16, "int": 32, "unsigned": 32, "long": 64}


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.header = ["#include <stdarg.h>", "int puts(const char *); extern int faults;",
                       '#define SAME(a, b) if ((a) != (b)) faults++, puts(#a);']
        self.leaves = {name: [("", 1 if name == "_Bool" else 100)] for name in SCALARS}  # path, largest value

    def add_record(self, number):
        choose = self.random
        name = f"{choose.choice(['struct'] * 4 + ['union'])} R{number}"
        members, leaves = [], []
        for i in range(choose.randint(1, 4)):
            kind, member = choose.random(), choose.choice(SCALARS * 4 + list(self.leaves)[:25])
            if kind < 0.25 and member in WIDTHS:
                width = choose.randint(2, WIDTHS[member])
                members.append(f"{member} m{i} : {width};" + choose.choice(["", "", "", " int : 0;", " short : 5;"]))
                own = [(f".m{i}", min(2 ** (width - 1) - 1, 100))]
            elif kind < 0.4:
                members.append(f"{member} m{i}[2];")
                own = [(f".m{i}[{j}]{path}", most) for j in range(2) for path, most in self.leaves[member]]
            else:
                members.append(f"{member} m{i};")
                own = [(f".m{i}{path}", most) for path, most in self.leaves[member]]
            leaves = own if name.startswith("union") else leaves + own
        attribute = choose.choice([""] * 8 + ["__attribute__((packed))"] * 2 + ["__attribute__((aligned(16)))"])
        self.header.append(f"{name} {{ {' '.join(members)} }} {attribute};")
        self.leaves[name] = leaves[:12]
        return name

    def fill(self, variable, kind):
        values = [(variable + path, self.random.randint(0, most)) for path, most in self.leaves[kind]]
        return (" ".join(f"{place} = {value};" for place, value in values),
                " ".join(f"SAME({place}, {value})" for place, value in values))

    def generate(self):
        records = [self.add_record(number) for number in range(40)]
        measures = ", ".join(f"sizeof({name}), _Alignof({name})" for name in records)
        callee, caller = [f"const long measures[] = {{{measures}}};"], []
        for number in range(60):
            kinds = [self.random.choice(SCALARS + records) for _ in range(self.random.randint(1, 11))]
            named = self.random.choice([len(kinds), self.random.randint(1, len(kinds))])
            promoted = {"float": "double", "char": "int", "unsigned char": "int", "short": "int", "_Bool": "int"}
            result = self.random.choice(SCALARS + records * 2)
            parameters = [f"{kind} a{i}" for i, kind in enumerate(kinds[:named])] + ["..."] * (named < len(kinds))
            self.header.append(f"{result} f{number}({', '.join(parameters)});")
            fills, checks = zip(*(self.fill(f"a{i}", kind) for i, kind in enumerate(kinds)))
            fill_result, check_result = self.fill("r", result)
            reads = [f"{kind} a{i} = va_arg(list, {promoted.get(kind, kind)});" for i, kind in enumerate(kinds)][named:]
            start = f"va_list list; va_start(list, a{named - 1});" if reads else ""
            callee.append(f"{self.header[-1][:-1]} {{ {start} {' '.join(reads + list(checks))} {result} r; {fill_result} return r; }}")
            caller.append(f"{{ {' '.join(f'{kind} a{i};' for i, kind in enumerate(kinds))} {' '.join(fills)} "
                          f"{result} r = f{number}({', '.join(f'a{i}' for i in range(len(kinds)))}); {check_result} }}")
        main = ["int faults; extern const long measures[]; int main(void) {", f"long own[] = {{{measures}}};",
                "for (int i = 0; i < 80; i++) SAME(own[i], measures[i])", *caller, "return faults != 0; }"]
        return "\n".join(self.header + main), "\n".join(self.header + callee)


class Abi(CommandTest):
    def check_seed(self, seed, level):
        for name, text in zip(("caller", "callee"), Generator(seed).generate()):
            self.write(f"{name}.c", text)
            self.execute("gcc-12", "-w", "-Wno-psabi", "-Wno-packed-bitfield-compat", "-c", f"{name}.c", "-o", f"{name}-gcc.o")
            self.execute(HUNCH, level, "--verify", "-c", f"{name}.c", "-o", f"{name}-hunch.o")
        for objects in (["caller-gcc.o", "callee-hunch.o"], ["caller-hunch.o", "callee-gcc.o"]):
            self.hunch(*objects, "-o", "program")
            self.execute("./program")


for seed in range(6):
    setattr(Abi, f"test_seed_{seed}", lambda self, seed=seed: self.check_seed(seed, "-O2" if seed % 2 else "-O0"))
