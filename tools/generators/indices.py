"""Integer expressions whose every possible value is known, so that an index is in bounds by construction."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Integer:
    bits: int
    is_signed: bool

    def __str__(self) -> str:
        return f"{'i' if self.is_signed else 'u'}{self.bits}"

    def wrap(self, value: int) -> int:
        half = 1 << self.bits - 1 if self.is_signed else 0
        return (value + half) % (1 << self.bits) - half


INTEGERS = [Integer(bits, is_signed) for bits in (8, 16, 32, 64) for is_signed in (True, False)]
INT, LONG = Integer(32, True), Integer(64, True)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor}


@dataclass(frozen=True)
class Term:
    text: str
    type: Integer
    values: tuple[int, ...]


def term(text: str, kind: Integer, values: Iterable[int]) -> Term:
    return Term(text, kind, tuple(sorted({kind.wrap(value) for value in values})))


def constant(value: int) -> Term:
    value = LONG.wrap(value)
    kind = INT if abs(value) < 1 << 31 else LONG
    return term(f"({value + 1} - 1)" if value == -1 << 63 else f"({value})" if value < 0 else str(value), kind, [value])


def cast(value: Term, kind: Integer) -> Term:
    return term(f"({kind}){value.text}", kind, value.values)


def combine(left: Term, symbol: str, right: Term) -> Term | None:
    """With C's usual conversions. None if the operation may overflow."""
    kind = max(INT, left.type, right.type, key=lambda each: (each.bits, not each.is_signed))
    values = {OPERATORS[symbol](kind.wrap(a), kind.wrap(b)) for a in left.values for b in right.values}
    if kind.is_signed and any(kind.wrap(value) != value for value in values):
        return None
    return term(f"({left.text} {symbol} {right.text})", kind, values)


def disguise(random: Random, value: Term, others: list[Term]) -> Term | None:
    small = constant(random.choice([1, 1, 2, 3, 5, -1, -2, 127, 255, 32767]))
    match random.randrange(9):
        case 0:
            return cast(value, random.choice(INTEGERS))
        case 1:
            return combine(random.choice([constant(0), small]), "-", value)
        case 2:
            return combine(value, random.choice("+-*&^"), small)
        case 3:
            return combine(value, random.choice("+-"), random.choice(others))
        case 4:
            wrapped = combine(value, random.choice("+-"), small)
            return wrapped and cast(wrapped, random.choice(INTEGERS))
    return value


def shift_into(random: Random, value: Term, low: int, high: int) -> Term | None:
    """Adds a constant that brings all values into the range. An unsigned sum may wrap on the way."""
    as_signed = value if value.type.bits < 32 else cast(value, Integer(value.type.bits, True))
    least, most = low - as_signed.values[0], high - as_signed.values[-1]
    if least > most:
        return None
    step = 0 if least <= 0 <= most and random.random() < 0.4 else random.randint(least, most)
    for candidate in (value, as_signed):
        moved = combine(candidate, "+" if step > 0 else "-", constant(abs(step))) if step else candidate
        if moved and low <= moved.values[0] and moved.values[-1] <= high:
            return moved
    return None


def index(random: Random, counters: list[Term], low: int, high: int) -> Term:
    """An expression between `low` and `high`, inclusive. It favours the innermost counter."""
    for _ in range(4 if counters and random.random() < 0.85 else 0):
        value = disguise(random, random.choice([counters[-1], random.choice(counters)]), counters)
        if fitted := value and shift_into(random, value, low, high):
            return fitted
    return constant(random.randint(low, high))
