"""Declarations and statements that work on memory: indices, pointers, loops, copies and scopes."""

from collections.abc import Callable

from cases import Case, braces
from expressions import Array, Expressions, Record, Scope, Variable
from indices import INT, LONG, Integer, constant, term

Rule = Callable[[Scope], str]


class Statements(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.case = Case(seed)
        self.record = self.define_union() if self.chance(0.25) else self.define_struct()
        self.simple: dict[Rule, float] = {self.assignment: 6, self.store_and_load: 3, self.note: 1, self.copy_bytes: 1,
                                          self.copy_record: 1, self.bytewise_store: 0.4, self.statement_expressions: 0.3}
        self.compound: dict[Rule, float] = {self.counted_loop: 4, self.pointer_loop: 1.5, self.overlapping_loop: 1,
                                            self.branch: 1.5, self.switch: 0.6, self.disjoint_scopes: 0.8,
                                            self.variable_length: 0.8, self.heap_block: 0.4}

    def define_struct(self) -> Record:
        name, members, lines = "struct " + self.global_name("s"), [], []
        for number in range(self.random.randint(1, 5)):
            kind, length, suffix = self.integer_type(), 0, ""
            if self.chance(0.35):
                suffix = f" : {self.random.randint(1, kind.bits)}"
            elif self.chance(0.2):
                length = self.random.randint(1, 5)
                suffix = f"[{length}]"
            members.append((f"m{number}", length))
            lines.append(f"{kind} m{number}{suffix};")
        attribute = self.random.choice([""] * 4 + [" __attribute__((packed))", " __attribute__((aligned(16)))"])
        self.case.types.append(f"{name} {{ {' '.join(lines)} }}{attribute};")
        return Record(name, tuple(members))

    def define_union(self) -> Record:
        """The members have one size, so no store leaves a byte unspecified."""
        name, bits = "union " + self.global_name("u"), self.random.choice([64, 64, 128])
        kinds = [self.integer_type() for _ in range(3)]
        members = [(f"m{number}", bits // kind.bits if kind.bits < bits else 0) for number, kind in enumerate(kinds)]
        lines = [f"{kind} {member}{f'[{length}]' * bool(length)};" for kind, (member, length) in zip(kinds, members)]
        self.case.types.append(f"{name} {{ {' '.join(lines)} }};")
        return Record(name, tuple(members))

    def initializer(self) -> str:
        """One value, which suits any type and leaves the rest zero."""
        return f"{{{self.random.randint(-200, 200)}}}"

    def declare_counter(self, scope: Scope) -> str:
        name, kind = self.name("k"), self.random.choice([INT, INT, LONG, self.integer_type(), self.integer_type()])
        value = self.random.choice([-1, -1, -2, -3, -9, 0, 1, 2, 5, 127, -128, 255, 2147483647])
        scope.counters.append(term(name, kind, [value]))
        return f"{kind} {name} = HIDDEN({value});"

    def declare_variable(self, scope: Scope, kind: Integer | Record) -> str:
        scope.variables.append(Variable(self.name("v"), kind))
        return f"{kind} {scope.variables[-1].name} = {self.initializer()};"

    def declare_array(self, scope: Scope) -> str:
        name = self.name("a")
        element: Integer | Record = self.record if self.chance(0.15) else self.integer_type()
        length = self.random.choice([2, 3, 4, 5, 8] + [7, 9, 17, 33, 37] * isinstance(element, Integer))
        scope.arrays.append(Array(name, element, 0, length - 1))
        if self.chance(0.12):
            alignment = self.random.choice([16, 32, 64, 256])
            return (f"_Alignas({alignment}) {element} {name}[{length}] = {self.initializer()};\n"
                    f"NOTE(misalignment({name}, {alignment}, 1, 2, 3, 4, 5));")
        if self.chance(0.3):
            return f"{element} {name}[{length}]; fill({name}, sizeof {name}, h);"
        values = ", ".join(str(self.random.randint(-99, 99)) for _ in range(self.random.randint(1, min(length, 6))))
        return f"{element} {name}[{length}] = {{{values}}};"

    def declare_pointer(self, scope: Scope) -> str:
        array, name = self.array(scope), self.name("p")
        offset = self.random.choice([constant(array.high + 1), self.index(scope, array.low, array.high + 1)])
        low, high = array.low - offset.values[0], array.high - offset.values[-1]
        if low > high:
            return ""
        scope.arrays.append(Array(name, array.element, low, high))
        return f"{array.element} *{name} = {array.name} + {offset.text};"

    def note_object(self, text: str, kind: Integer | Record) -> str:
        if isinstance(kind, Integer):
            return f"NOTE({text});"
        return " ".join(f"NOTE({text}.{name}{f'[{self.random.randrange(length)}]' if length else ''});"
                        for name, length in kind.members)

    def note_array(self, array: Array) -> str:
        """Only one of the three ways lets the array's address escape."""
        if isinstance(array.element, Integer) and self.chance(0.4):
            return f"NOTE(digest({array.name} + {array.low}, {array.length * array.element.bits // 8}));"
        if array.length <= 4 and isinstance(array.element, Integer):
            return " ".join(f"NOTE({array.name}[{i}]);" for i in range(array.low, array.high + 1))
        body = self.note_object(f"{array.name}[n]", array.element)
        return f"for (int n = {array.low}; n <= {array.high}; n++) {{ {body} }}"

    def statements(self, scope: Scope, count: int) -> list[str]:
        rules = {**self.simple, **{rule: weight / 4 ** scope.depth for rule, weight in self.compound.items()
                                   if scope.depth < 2}}
        return [rule(scope) for rule in self.random.choices(list(rules), list(rules.values()), k=count)]

    def block(self, scope: Scope, *first: str) -> str:
        """`scope` is the block's own."""
        pointer = [self.declare_pointer(scope)] if self.chance(0.15) else []
        return braces(*first, *pointer, *self.statements(scope, self.random.choice([1, 1, 2])))

    def assignment(self, scope: Scope) -> str:
        operation = self.random.choice(["= ", "= ", "= ", "^= ", "+= (u64)", "-= (u64)"])
        return f"{self.place(scope)} {operation}{self.value(scope)};"

    def note(self, scope: Scope) -> str:
        return f"NOTE({self.value(scope, 2)});"

    def store_and_load(self, scope: Scope) -> str:
        """The load names, by a constant, an element that the store reaches by a computed index."""
        array = self.array(scope)
        origin = self.random.choice([0, 0, array.high + 1, self.random.randint(array.low, array.high)])
        offset = self.index(scope, array.low - origin, array.high - origin)
        target = self.member(scope, f"({array.name} + {origin})[{offset.text}]", array.element)
        reached = f"{array.name}[{origin + self.random.choice(offset.values)}]"
        return f"{target} = {self.value(scope, 0)}; {self.note_object(reached, array.element)}"

    def copy_record(self, scope: Scope) -> str:
        target, first, second = (self.object_of(scope, self.record) for _ in range(3))
        return self.random.choice([f"{target} = {first};", f"{target} = {self.condition(scope, 0)} ? {first} : {second};",
                                   f"{target} = ({self.record}){{{self.member(scope, first, self.record)}}};",
                                   f"{{ {self.record} t = {target}; {target} = {first}; {first} = t; }}"])

    def copy_bytes(self, scope: Scope) -> str:
        array = self.array(scope)
        count = self.random.randint(1, array.length)
        target, source = self.address(scope, array, count), self.address(scope, array, count)
        size = f"{self.index(scope, 0, count).text} * sizeof *{array.name}"
        if isinstance(array.element, Integer) and self.chance(0.4):
            kind = self.integer_type()
            if (slack := count * array.element.bits // 8 - kind.bits // 8) >= 0:
                source, target = (f"(char *){each} + {self.random.randint(0, slack)}" for each in (source, target))
                return f"{{ {kind} t; memcpy(&t, {source}, sizeof t); NOTE(t); t ^= h; memcpy({target}, &t, sizeof t); }}"
        return self.random.choice([f"memmove({target}, {source}, {size});"] * 2
                                  + [f"memset({target}, (u8){self.value(scope, 0)}, {size});"])

    def bytewise_store(self, scope: Scope) -> str:
        """Writes out an integer as a codec does, at times with a byte out of place."""
        array = self.array(scope)
        if not isinstance(array.element, Integer):
            return self.note(scope)
        count = min(self.random.choice([2, 4, 8]), array.length * array.element.bits // 8)
        shifts = list(range(0, count * 8, 8))[::self.random.choice([1, -1])]
        if self.chance(0.2):
            shifts[self.random.randrange(count)] = self.random.choice([0, 4, 8, 24])
        kind = Integer(64 if count > 4 else self.random.choice([16, 32, 64]), self.chance(0.5))
        start = self.address(scope, array, -(-count * 8 // array.element.bits))
        stores = " ".join(f"b[{i}] = t >> {shift};" for i, shift in enumerate(shifts))
        return f"{{ {kind} t = h; u8 *b = (u8 *){start}; {stores} }}"

    def statement_expressions(self, scope: Scope) -> str:
        """Each gives a copy of the record as it was then, in whichever order they run."""
        name, record = self.global_name("pair"), self.random.choice([v for v in scope.variables if v.type == self.record])
        member = self.member(Scope(), "", self.record)
        self.case.symbols.append((f"u64 {name}({self.record} x, {self.record} y)",
                                  f"{{ return (u64)x{member} * 31 + (u64)y{member}; }}"))
        first, second = (f"({{ {record.name}{member} = {value}; {record.name}; }})"
                         for value in self.random.sample(range(8), 2))
        return f"NOTE({name}({first}, {second})); {record.name}{member} = h;"

    def counted_loop(self, scope: Scope) -> str:
        name, kind = self.name("j"), self.random.choice([INT, self.integer_type()])
        stride = self.random.choice([1, 1, 1, -1, -1, 2, -2, 3, -3, 5])
        trips = self.random.randint(1, max(1, min(self.array(scope).length // abs(stride), 40 >> 2 * scope.depth)))
        start = self.random.choice([0, 0, 1, -1, -5, 120, 250]) + (trips * -stride if stride < 0 else 0)
        end = start + trips * stride
        tests = [("!=", end)]
        if kind.wrap(start) == start and kind.wrap(end) == end:  # otherwise the counter wraps on its way
            short = self.random.randrange(abs(stride))
            tests += [("<", end - short), ("<=", end - 1 - short)] if stride > 0 else [(">", end + short), (">=", end + 1 + short)]
        relation, bound = self.random.choice(tests)
        inner = scope.inner()
        inner.counters.append(term(name, kind, range(start, end, stride)))
        exits = [f"if {self.condition(inner, 0)} {self.random.choice(['break', 'continue'])};"] * self.chance(0.15)
        first = self.maybe_hidden(start) if self.chance(0.3) else start
        return (f"for ({kind} {name} = {first}; {name} {relation} ({kind}){self.maybe_hidden(bound)}; {name} += {stride}) "
                + self.block(inner, *exits))

    def pointer_loop(self, scope: Scope) -> str:
        """The pointer stays between the first element and one past the last."""
        array, name, inner = self.array(scope), self.name("p"), scope.inner()
        stride = self.random.randint(1, min(3, array.length))
        span = stride * self.random.randint(1, array.length // stride)
        start = self.random.randint(array.low, array.high + 1 - span)
        bottom, top = f"{array.name} + {start}", f"{array.name} + {self.maybe_hidden(start + span)}"
        if self.chance(0.5):
            head = f"{bottom}; {name} {self.random.choice(['<', '!='])} {top}; {name} += {stride}"
            inner.arrays.append(Array(name, array.element, array.low - start, array.high - (start + span - stride)))
        else:
            head = f"{top}; {name} {self.random.choice(['>', '!='])} {bottom}; {name} -= {stride}"
            inner.arrays.append(Array(name, array.element, array.low - start - stride, array.high - start - span))
        distance = [f"NOTE({name} - {array.name});"] * self.chance(0.2)
        return f"for ({array.element} *{name} = {head}) {self.block(inner, *distance)}"

    def overlapping_loop(self, scope: Scope) -> str:
        """It looks like memmove, but may read what it has written."""
        array = self.array(scope)
        count = self.random.randint(1, array.length)
        target, source, trips = self.address(scope, array, count), self.address(scope, array, count), self.maybe_hidden(count)
        loop = self.random.choice([f"for (int n = 0, end = {trips}; n < end; n++) to[n] = from[n];",
                                   f"for (u64 n = {trips}; n--;) to[n] = from[n];",
                                   f"for (u8 n = {trips}; n; n--) *to++ = *from++;"])
        return f"{{ {array.element} *to = {target}, *from = {source}; {loop} }}"

    def branch(self, scope: Scope) -> str:
        otherwise = f" else {self.block(scope.inner())}" if self.chance(0.4) else ""
        return f"if {self.condition(scope)} {self.block(scope.inner())}{otherwise}"

    def switch(self, scope: Scope) -> str:
        selector, table = f"(i8){self.value(scope, 0)} % 4", ""
        if self.chance(0.4):
            entries = ", ".join(str(self.random.randint(-3, 3)) for _ in range(5))
            table = f"static const {self.integer_type()} table[] = {{{entries}}};"
            selector = f"table[{self.index(scope, 0, 4).text}]"
        labels = [f"case {value}" for value in self.random.sample(range(-3, 4), 2)] + ["default"]
        self.random.shuffle(labels)
        arms = [f"{label}: {self.assignment(scope)}{' break;' * self.chance(0.7)}" for label in labels]
        return braces(table, f"switch ({selector}) {braces(*arms)}")

    def disjoint_scopes(self, scope: Scope) -> str:
        """Their arrays may share memory with each other, but not with the scope around them."""
        blocks = []
        for inner in (scope.inner(), scope.inner()):
            declaration, array = self.declare_array(inner), inner.arrays[-1]
            blocks.append(braces(declaration, *self.statements(inner, 1), self.note_array(array)))
        return "\n".join(blocks)

    def variable_length(self, scope: Scope, *middle: str) -> str:
        name, element, inner = self.name("a"), self.integer_type(), scope.inner()
        least = self.random.choice([1, 3, 9, 40])
        length = self.index(scope, least, least + 20)
        size, count = f"{length.text} * sizeof({element})", f"HIDDEN({length.text})"
        alignment = self.random.choice([1, 1, 1, 32, 64])
        aligned = f"_Alignas({alignment}) " if alignment > 1 else ""
        declaration = self.random.choice([
            f"{aligned}{element} {name}[{count}]; NOTE(sizeof {name});",
            f"{aligned}{element} rows[3][{count}], *{name} = rows[{self.index(scope, 0, 2).text}]; NOTE(sizeof rows);",
        ] + [f"{element} *{name} = alloca({count} * sizeof({element}));"] * (alignment == 1 and not middle))
        check = f"NOTE(misalignment({'rows' if 'rows' in declaration else name}, {alignment}, 1, 2, 3, 4, 5));"
        inner.arrays.append(Array(name, element, 0, length.values[0] - 1))
        return braces(declaration, *[check] * (alignment > 1), f"fill({name}, {size}, h);", *middle,
                      *self.statements(inner, 1), "scribble();", f"NOTE(digest({name}, {size}));")

    def heap_block(self, scope: Scope) -> str:
        name, element, inner = self.name("a"), self.integer_type(), scope.inner()
        array = Array(name, element, 0, self.random.randint(0, 12))
        inner.arrays.append(array)
        growth = f"{name} = realloc({name}, {array.length + 40} * sizeof *{name});"
        return braces(f"{element} *{name} = calloc({array.length}, sizeof *{name});", *self.statements(inner, 1),
                      *[growth] * self.chance(0.4), self.note_array(array), f"free({name});")
