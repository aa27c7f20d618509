"""Random records and a function that takes and returns them, for two compilers to agree on a calling convention."""

from dataclasses import dataclass
from random import Random

from cases import Case, braces

WIDTHS = {"i8": 8, "u8": 8, "i16": 16, "u16": 16, "i32": 32, "u32": 32, "i64": 64, "u64": 64}
SOFT_FLOATS = ["_Float16", "_Float128"]
REALS = ["float", "double", "long double", *SOFT_FLOATS]
SCALARS = [*WIDTHS, "float", "float", "float", "double", "double", "double", "long double", "__int128", "_Bool", "void *",
           "_Complex float", "two_floats", "four_floats"]
PROMOTED = {"float": "double", "i8": "int", "u8": "int", "i16": "int", "u16": "int", "_Bool": "int"}
PARTS = {"_Complex float": ["__real__ {}", "__imag__ {}"], "two_floats": ["{}[0]", "{}[1]"], "four_floats": ["{}[0]", "{}[3]"]}
# Members that hold nothing, but may change how their neighbours travel.
FILLERS = ["int : 0;", "int : 0;", "long : 0;", "char : 0;", "int : 5;", "int : 16;", "long : 33;", "int {}[0];", "char {}[0];",
           "float {}[0];", "double {}[0];", "struct {{}} {};", "struct {{ int none[0]; }} {};", "union {{ int : 0; }} {};",
           "struct {{ int : 0; }} {};", "struct {{}} {}[2];", "struct {{ int words[5]; }} {}[0];"]
MOST_LEAVES = 5


@dataclass(frozen=True)
class Type:
    name: str
    leaves: tuple[tuple[str, str], ...]  # the path and the type of each scalar that is written and read


def scalar(name: str) -> Type:
    return Type(name, (("", name),))


def parts(name: str, kind: Type) -> list[tuple[str, str]]:
    """The expression and the type of each number in the object `name`."""
    return [(form.format(name + path), "float" if leaf in PARTS else leaf)
            for path, leaf in kind.leaves for form in PARTS.get(leaf, ["{}"])]


class Signature:
    def __init__(self, seed: int) -> None:
        self.random, self.case = Random(seed), Case(seed)
        self.records: list[Type] = []
        # Only records of up to 16 bytes are classified member by member, so half the cases keep to small members.
        self.scalars = self.random.choice([SCALARS, SCALARS, ["float", "float", "float", "i8", "u16", "i32", "double"],
                                           ["i8", "u8", "i16", "u32", "i64", "float"]])
        self.is_ms_abi, soft = seed % 8 in (3, 6), SOFT_FLOATS * 4 * (seed % 8 in (5, 6))
        self.scalars, self.arguments = self.scalars + soft, SCALARS + soft
        self.bit_field_share = self.random.choice([0.3, 0.3, 0.85])
        self.packings = ["packed"] * self.random.choice([2, 2, 12])

    def member(self, name: str) -> tuple[str, list[tuple[str, str]]]:
        choose = self.random.choice
        kind = choose(self.records) if self.records and self.random.random() < 0.3 else scalar(choose(self.scalars))
        shape = self.random.random()
        if self.random.random() < 0.15:
            return choose(FILLERS).format(name), []
        if shape < self.bit_field_share and kind.name in WIDTHS:
            width = min(choose([self.random.randint(1, WIDTHS[kind.name])] * 4 + [8, 16, 32]), WIDTHS[kind.name])
            padding = choose(["", "", "", " int : 0;", " short : 5;"])
            return f"{kind.name} {name} : {width};{padding}", [(f".{name}", kind.name)]
        attribute = choose([""] * 20 + [f" __attribute__(({each}))" for each in ("packed", "aligned(8)", "aligned(16)")])
        if shape > 0.85:
            length = choose([1, 2, 2, 3])
            return (f"{kind.name} {name}[{length}]{attribute};",
                    [(f".{name}[{i}]{path}", leaf) for i in range(length) for path, leaf in kind.leaves])
        return f"{kind.name} {name}{attribute};", [(f".{name}{path}", leaf) for path, leaf in kind.leaves]

    def add_record(self) -> None:
        choose = self.random.choice
        name = f"{choose(['struct'] * 2 + ['union'])} r{len(self.records)}_{self.case.seed}"
        members = [self.member(f"m{i}") for i in range(choose([0] + [1, 2, 2, 2, 3, 3, 4] * 5))]
        live = [choose(members)] if members and name.startswith("union") else members
        leaves = [leaf for _, own in live for leaf in own]
        attribute = choose([""] * 14 + [f" __attribute__(({each}))" for each in (*self.packings, "aligned(16)", "aligned(32)")])
        is_flexible = name.startswith("struct") and leaves and self.random.random() < 0.05
        rest = f" {choose(['int', 'char', 'float'])} rest[];" if is_flexible else ""
        definition = f"{name} {{ {' '.join(text for text, _ in members)}{rest} }}{attribute};"
        if self.random.random() < 0.06:
            definition = f"#pragma pack(push, {choose([1, 2, 4])})\n{definition}\n#pragma pack(pop)"
        self.case.types.append(definition)
        self.records.append(Type(name, tuple(self.random.sample(leaves, min(len(leaves), MOST_LEAVES)))))

    def add_misaligned(self) -> None:
        """The latest record, a byte or two into a packed one."""
        name, inner = f"struct r{len(self.records)}_{self.case.seed}", self.records[-1]
        lead = self.random.choice(["i8", "i8", "u16"])
        self.case.types.append(f"{name} {{ {lead} lead; {inner.name} inner; }} __attribute__((packed));")
        self.records.append(Type(name, ((".lead", lead), *((f".inner{path}", leaf) for path, leaf in inner.leaves))))

    def literal(self, kind: str) -> str:
        if kind in REALS:
            return f"{self.random.randint(-4000, 4000) / 4}"
        bits = f"{self.random.getrandbits(64):#x}"
        return {"__int128": f"(__int128){self.random.getrandbits(62):#x} << 64 | {bits}", "void *": f"(void *){bits}",
                "_Bool": str(self.random.getrandbits(1))}.get(kind, bits)

    def declare(self, name: str, kind: Type) -> str:
        return f"{kind.name} {name}; " + " ".join(f"{part} = {self.literal(leaf)};" for part, leaf in parts(name, kind))

    def note(self, name: str, kind: Type) -> str:
        forms = {"__int128": "{0} ^ {0} >> 63", **dict.fromkeys(REALS, "(i64)({0} * 4)")}
        return " ".join(f"NOTE({forms.get(leaf, '{0}').format(part)});" for part, leaf in parts(name, kind))

    def generate(self) -> Case:
        choose, seed = self.random.choice, self.case.seed
        for _ in range(self.random.randint(1, 3)):
            self.add_record()
        if self.random.random() < 0.25:
            self.add_misaligned()
        # A run of scalars first leaves few registers of their class, or none, for the records.
        kinds = [scalar(choose(["i64", "double"]))] * choose([0, 0, 0, 3, 4, 5, 6, 7])
        kinds += [choose([scalar(choose(self.arguments)), choose(self.records), choose(self.records)])
                  for _ in range(self.random.randint(1, 5))]
        result = choose([scalar(choose(self.arguments)), *self.records])
        named = choose([len(kinds), self.random.randint(1, len(kinds))])
        if not all(kind.leaves for kind in kinds[:named]):
            named = len(kinds)  # GCC's own va_start miscounts the stack after a record that is all padding
        if self.is_ms_abi and not all(kind.name in (*WIDTHS, "float", "double") for kind in kinds[named:]):
            named = len(kinds)  # GCC's own va_arg does not follow the pointer to a larger argument
        parameters = [f"{kind.name} a{i}" for i, kind in enumerate(kinds[:named])]
        reads = [f"{kind.name} a{i} = va_arg(list, {PROMOTED.get(kind.name, kind.name)});"
                 for i, kind in enumerate(kinds)][named:]
        if reads:
            parameters.append("...")
            own = "__builtin_ms_" * self.is_ms_abi
            reads = [f"{own}va_list list; {own}va_start(list, a{named - 1});", *reads, f"{own}va_end(list);"]
        layout = " ".join(f"NOTE(sizeof({each.name}) * 64 + _Alignof({each.name}));" for each in self.records)
        callee = ["u64 h = 0;", layout, *reads, *(self.note(f"a{i}", kind) for i, kind in enumerate(kinds)),
                  f"seen_{seed} = h;", self.declare("r", result), "return r;"]
        caller = ["u64 h = 0;", layout, *(self.declare(f"a{i}", kind) for i, kind in enumerate(kinds)),
                  f"{result.name} r = callee_{seed}({', '.join(f'a{i}' for i in range(len(kinds)))});",
                  self.note("r", result), f"return h + seen_{seed};"]
        convention = "__attribute__((ms_abi)) " * self.is_ms_abi
        self.case.symbols = [(f"u64 seen_{seed}", "= 0;"),
                             (f"{convention}{result.name} callee_{seed}({', '.join(parameters)})", braces(*callee))]
        self.case.entry = braces(*caller)
        return self.case


def generate(seed: int) -> Case:
    return Signature(seed).generate()
