"""The objects in scope, and expressions over them that have no side effects and no undefined behaviour."""

from dataclasses import dataclass, field
from random import Random

from indices import INTEGERS, Integer, Term, index

CONSTANTS = ["0", "1", "2", "7", "-1", "-3", "127", "128", "255", "256", "-32768", "65535", "0x7fffffff", "0x80000000",
             "0xffffffffu", "0x123456789abcdefl", "0x8000000000000000ul"]


@dataclass(frozen=True)
class Record:
    """A struct or a union of integers. Each member has a name and, if it is an array, a length."""

    name: str
    members: tuple[tuple[str, int], ...]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Variable:
    name: str
    type: Integer | Record


@dataclass(frozen=True)
class Array:
    """An array, or a pointer into one, with the least and the greatest index that is in bounds."""

    name: str
    element: Integer | Record
    low: int
    high: int

    @property
    def length(self) -> int:
        return self.high - self.low + 1


@dataclass
class Scope:
    variables: list[Variable] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    counters: list[Term] = field(default_factory=list)  # variables that no statement assigns to
    depth: int = 0

    def inner(self) -> "Scope":
        return Scope(self.variables[:], self.arrays[:], self.counters[:], self.depth + 1)


class Expressions:
    def __init__(self, seed: int) -> None:
        self.seed, self.random, self.name_count = seed, Random(seed), 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def global_name(self, stem: str) -> str:
        return f"{self.name(stem)}_{self.seed}"

    def integer_type(self) -> Integer:
        return self.random.choice(INTEGERS)

    def maybe_hidden(self, value: int) -> str:
        return f"HIDDEN({value})" if self.chance(0.6) else f"({value})"

    def index(self, scope: Scope, low: int, high: int) -> Term:
        return index(self.random, scope.counters, low, high)

    def array(self, scope: Scope) -> Array:
        return self.random.choice([scope.arrays[-1], self.random.choice(scope.arrays)])

    def address(self, scope: Scope, array: Array, room: int = 1) -> str:
        """A pointer to an element that has at least `room` elements from it to the end."""
        low, high = array.low, array.high + 1 - room
        if self.chance(0.6):
            return f"({array.name} + {self.index(scope, low, high).text})"
        origin = self.random.choice([array.high + 1, self.random.randint(array.low, array.high)])
        if self.chance(0.5):
            return f"({array.name} + {origin} - {self.index(scope, origin - high, origin - low).text})"
        return f"({array.name} + {origin} + {self.index(scope, low - origin, high - origin).text})"

    def element(self, scope: Scope, array: Array) -> str:
        if self.chance(0.6):
            return f"{array.name}[{self.index(scope, array.low, array.high).text}]"
        return f"(*{self.address(scope, array)})"

    def object_of(self, scope: Scope, kind: Record) -> str:
        names = [variable.name for variable in scope.variables if variable.type == kind]
        arrays = [array for array in scope.arrays if array.element == kind]
        if arrays and self.chance(0.4):
            return self.element(scope, self.random.choice(arrays))
        return self.random.choice(names)

    def member(self, scope: Scope, text: str, kind: Integer | Record) -> str:
        if isinstance(kind, Integer):
            return text
        name, length = self.random.choice(kind.members)
        return f"{text}.{name}" + (f"[{self.index(scope, 0, length - 1).text}]" if length else "")

    def place(self, scope: Scope) -> str:
        """An integer that may be assigned to: a variable, a member, an element, or a byte of an element."""
        if self.chance(0.4):
            variable = self.random.choice(scope.variables)
            return self.member(scope, variable.name, variable.type)
        array = self.array(scope)
        if isinstance(array.element, Integer) and self.chance(0.25):
            if self.chance(0.3):
                twin = Integer(array.element.bits, not array.element.is_signed)
                return f"(*({twin} *){self.address(scope, array)})"
            size = array.element.bits // 8
            byte = self.index(scope, array.low * size, (array.high + 1) * size - 1)
            return f"(({self.random.choice(['u8', 'char'])} *){array.name})[{byte.text}]"
        return self.member(scope, self.element(scope, array), array.element)

    def value(self, scope: Scope, depth: int = 1) -> str:
        choose = self.random.choice
        if not depth or self.chance(0.25):
            if self.chance(0.7):
                return self.place(scope)
            return f"({choose(CONSTANTS + [counter.text for counter in scope.counters] * 6)})"
        left, right = self.value(scope, depth - 1), self.value(scope, depth - 1)
        unsigned = choose(["u32", "u64"])
        # The casts keep sums from overflowing, and give a wide bit-field a standard type.
        return "(" + choose([
            f"({unsigned}){left} {choose('+-*')} ({unsigned}){right}",
            f"({unsigned}){left} {choose('+-^')} ({unsigned}){right}",
            f"({self.integer_type()}){left} {choose('&|^')} ({self.integer_type()}){right}",
            f"(i16){left} {choose('+-*')} ({choose(['i8', 'u8', 'i16'])}){right}",
            f"({unsigned}){left} << ({right} & 31)",
            f"({self.integer_type()}){left} >> {self.random.randrange(32)}",
            f"({self.integer_type()}){left} {choose('/%')} {choose([2, 3, 8, 10, -4, -7])}",
            f"(i64)(({choose(['float', 'double'])})(i16){left} * {choose(['0.5', '-1.25f', '3'])})",
            f"{self.condition(scope, 0)} ? (i64){left} : ({self.integer_type()}){right}",
        ]) + ")"

    def condition(self, scope: Scope, depth: int = 1) -> str:
        choose = self.random.choice
        left = f"({self.integer_type()}){self.value(scope, depth)}"
        low, high = sorted(self.random.sample([-129, -128, -5, -1, 0, 1, 9, 100, 127, 255, 256, 40000], 2))
        return "(" + choose([
            f"{left} {choose(['<', '<=', '>', '>=', '==', '!='])} ({self.integer_type()}){self.value(scope, 0)}",
            f"{left} & {choose([1, 2, 3, 128])}",
            f"{left} {choose(['>', '>='])} {low} && {left} {choose(['<', '<='])} {high}",
            f"{left} < {low} || {left} > {high}",
        ]) + ")"
