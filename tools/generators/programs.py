"""Small, well-defined C programs of the kinds that Csmith does not make. This file adds the calls."""

from cases import Case, braces
from expressions import Array, Scope, Variable
from indices import Integer, term
from statements import Statements

# Each may set errno: by a domain error, a pole, an overflow, or not at all.
MATHEMATICS = ["sqrt(x)", "sqrt(x)", "sqrtf(x)", "log(x)", "log2(x)", "exp(x)", "pow(x, 400.5)", "acos(x)", "fmod(1, x)"]
TEXTS = ['""', '"a"', '"ab"', '"abc"', '"b,a"', '"-12"', '"99999999999999999999"', r'"a\0b"', r'"\377a"', '"%"']


class Program(Statements):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.globals = Scope()
        self.is_in_helper = False
        self.compound |= {self.helper_calls: 3.5, self.variadic_call: 0.7, self.errno_check: 0.8, self.string_calls: 0.8,
                          self.exception_flags: 0.3, self.large_scopes: 0.04, self.weak_call: 0.15}

    def define(self, result: str, stem: str, parameters: list[str], *body: str) -> str:
        name = self.global_name(stem)
        self.case.symbols.append((f"{result} {name}({', '.join(parameters) or 'void'})",
                                  braces(*body).replace("SELF", name)))
        return name

    def helper_calls(self, scope: Scope) -> str:
        """A function that is worth inlining, splitting or specialising. Its pointers may alias each other."""
        if self.is_in_helper:
            return self.assignment(scope)
        array, kind, calls = self.array(scope), self.integer_type(), self.random.randint(1, 3)
        middle = self.random.randint(array.low, array.high)
        numbers = [self.index(scope, -3, 4) for _ in range(calls)]
        inner = self.globals.inner()
        inner.arrays += [Array("q", array.element, 0, 0), Array("p", array.element, array.low - middle, array.high - middle)]
        inner.counters.append(term("k", kind, [value for number in numbers for value in number.values]))
        parameters = [f"{array.element} *p", f"{array.element} *q", f"{kind} k"]
        self.is_in_helper = True
        shape = self.random.choices([self.plain_helper, self.record_helper, self.recursive_helper, self.jumping_helper],
                                    [4, 2, 1, 1])[0]
        name = shape(inner, parameters)
        self.is_in_helper = False
        lines = []
        for number in numbers:
            call = f"{name}({array.name} + {middle}, {self.address(scope, array)}, {number.text}"
            if shape == self.record_helper:
                lines.append(f"{self.object_of(scope, self.record)} = {call}, {self.object_of(scope, self.record)});")
            else:
                lines.append(f"NOTE({call}{f', {self.maybe_hidden(3)}' * (shape == self.recursive_helper)}));")
        return "\n".join(lines)

    def plain_helper(self, scope: Scope, parameters: list[str]) -> str:
        early = [f"if {self.condition(scope, 0)} return k;"] * self.chance(0.4)
        own = [self.declare_array(scope)] if self.chance(0.25) else []
        body = self.statements(scope, self.random.randint(1, 3))
        return self.define("u64", "helper", parameters, "u64 h = 1;", *early, *own, *body,
                           *[self.note_array(scope.arrays[-1])] * len(own), "return h;")

    def record_helper(self, scope: Scope, parameters: list[str]) -> str:
        scope.variables += [Variable("r", self.record)] * 2
        return self.define(str(self.record), "update", [*parameters, f"{self.record} r"], "u64 h = 2;",
                           *self.statements(scope, 1), f"{self.member(scope, 'r', self.record)} ^= h;",
                           f"return {self.object_of(scope, self.record)};")

    def recursive_helper(self, scope: Scope, parameters: list[str]) -> str:
        scope.counters.append(term("depth", Integer(32, True), [1, 2, 3]))
        own = self.declare_variable(scope, scope.arrays[-1].element)
        pointer = self.random.choice(["q", "&" + scope.variables[-1].name])
        return self.define("u64", "recurse", [*parameters, "int depth"], "if (!depth) return k;", "u64 h = 3;", own,
                           self.assignment(scope), f"NOTE(SELF(p, {pointer}, k, depth - 1));", self.note(scope), "return h;")

    def jumping_helper(self, scope: Scope, parameters: list[str]) -> str:
        """The locals that change between setjmp and longjmp are volatile, or are declared anew."""
        jump = f"if (round++ < {self.random.randint(1, 2)}) {self.random.choice(['leave(', 'longjmp(landing, '])}round);"
        landing = self.random.choice(["setjmp(landing);", f"if (setjmp(landing)) {self.assignment(scope)}",
                                      "switch (setjmp(landing)) { case 1: NOTE(1); case 2: NOTE(2); }"])
        if "leave(" in jump and landing.startswith("if"):  # a sixth of them use GCC's own pair
            jump = jump.replace("leave(round)", "leave_quickly()")
            landing = landing.replace("setjmp(landing)", "__builtin_setjmp(quick_landing)")
        body = self.variable_length(scope, jump) if self.chance(0.6) else braces(self.assignment(scope), jump)
        return self.define("u64", "jump", parameters, "volatile u64 h = 4; volatile int round = 0;",
                           "u64 before = (u64)k * HIDDEN(3);", landing, body, "return h + before;")

    def variadic_call(self, scope: Scope) -> str:
        """With enough arguments of each class to use up its registers."""
        pool = self.random.choice([["i64"], ["double"], ["i32", "u64", "double", "long double", str(self.record)]])
        kinds = [self.random.choice(pool) for _ in range(self.random.randint(1, 10 if len(pool) == 1 else 6))]
        named = [self.random.choice(["i64", "double"]) for _ in range(self.random.choice([1, 1, 2, 7]))]
        arguments = [self.object_of(scope, self.record) if kind == str(self.record)
                     else f"({kind})(u8)(h >> {i})" for i, kind in enumerate(named + kinds)]
        reads = [f"{{ {kind} r = va_arg(list, {kind}); {self.note_object('r', self.record)} }}" if kind == str(self.record)
                 else f"NOTE((i64)va_arg(list, {kind}));" for kind in kinds]
        if len(pool) == 1:
            reads = [f"for (int n = {self.maybe_hidden(len(kinds))}; n--;) {reads[0]}"]
        if self.chance(0.2):
            reads.insert(0, f"va_list copy; va_copy(copy, list); (void)va_arg(copy, {kinds[0]}); va_end(copy);")
        alignment = self.random.choice([32, 64])
        frame = self.random.choice(["", "char line[HIDDEN(9)]; fill(line, 9, h);"] + 2 * [
            f"_Alignas({alignment}) char line[40]; NOTE(misalignment(line, {alignment}, 1, 2, 3, 4, 5));"])
        last = f"n{len(named) - 1}"
        name = self.define("u64", "variadic", [f"{kind} n{i}" for i, kind in enumerate(named)] + ["..."],
                           f"u64 h = (i64){last};", frame, f"va_list list; va_start(list, {last});", *reads,
                           "va_end(list); return h;")
        return f"NOTE({name}({', '.join(arguments)}));"

    def errno_check(self, scope: Scope) -> str:
        """Each result is used, so the call must be made."""
        number = self.random.choice([-1, -1, 0, 2, 1000])
        call, use = self.random.choice(3 * [
            (f"double x = HIDDEN({number}); errno = 0; double r = {self.random.choice(MATHEMATICS)};", "NOTE(r > 1);"),
        ] + [
            (f"errno = 0; void *r = {self.random.choice(['malloc(', 'calloc(1, '])}(u64)HIDDEN(1) << 62);", "escaped = r;"),
            (f"errno = 0; long r = strtol({self.random.choice(TEXTS)}, NULL, 10);", "NOTE(r);"),
        ])
        return f"{{ {call} int e = errno; {use} NOTE(e); }}"

    def string_calls(self, scope: Scope) -> str:
        """`text` always holds a string of under 24 bytes, and has room for another."""
        choose = self.random.choice
        start, other, size = choose(TEXTS), choose(TEXTS), self.index(scope, 0, 5).text
        character = choose(["'a'", "','", "0", "255", "'b' + 256"])
        change = choose([f"strcpy(text, {other});", f"strcat(text, {other});", f"strncpy(text, {other}, {size});",
                         f"strncat(text, {other}, {size});", f"text[{self.index(scope, 0, 3).text}] = h;",
                         f'NOTE(sprintf(text, "%s", {other}));', 'NOTE(sprintf(text, "a%%"));',
                         f'NOTE(snprintf(text, {size}, "%d", (i16){self.value(scope, 0)}));',
                         f"NOTE(stpcpy(text, {other}) - text);", f"memcpy(text + {size}, {other}, sizeof {other});"])
        questions = ["strlen(text)", f"strcmp(text, {other}) < 0", f"strcmp({other}, text) > 0", f"!strcmp(text, {other})",
                     f"strncmp(text, {other}, {size}) > 0", f"memcmp(text, {other}, sizeof {other}) < 0",
                     f"strspn(text, {other})", f"strcspn(text, {other})", f"!strchr({other}, text[{size}])",
                     f"memchr({other}, text[{size}] + 256, sizeof {other} - 1) != 0",
                     f"({{ int n = 0; for (int i = 0; i < 6; i++) n += n + (strcmp(text + i, text + {size}) >> 31); n; }})",
                     *(f"({{ char *r = {search}; r ? r - text : -1; }})" for search in (
                         f"strchr(text, {character})", f"strrchr(text, {character})", f"strstr(text, {other})",
                         f"strpbrk(text, {other})", f"memchr(text, {character}, {size})"))]
        return braces(f"char text[48] = {start};", change, *(f"NOTE({each});" for each in self.random.sample(questions, 2)))

    def exception_flags(self, scope: Scope) -> str:
        """An operation on constants that GCC does not fold, because it raises a flag."""
        kind, large = self.random.choice([("float", "3e38f"), ("double", "1e308"), ("long double", "1e4932l")])
        left, symbol, right = self.random.choice([("1", "/", "0"), ("-2", "/", "0"), ("0", "/", "0"), (large, "*", "4"),
                                                  (large, "+", large), ("1", "/", "2")])
        name = self.define("__attribute__((noinline)) u64", "flags", [], f"{kind} x = {left}, y = {right};",
                           f"static volatile {kind} result;", "feclearexcept(FE_ALL_EXCEPT);", f"result = x {symbol} y;",
                           "return fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);")
        return f"NOTE({name}());"

    def weak_call(self, scope: Scope) -> str:
        """The call is the same on every trip, but must stay behind its test: nothing defines the function."""
        name = self.global_name("absent")
        parameter, argument = self.random.choice([("void", ""), ("int", self.index(scope, -9, 9).text)])
        self.case.types.append(f"int {name}({parameter}) __attribute__((weak, {self.random.choice(['const', 'pure'])}));")
        return f"for (int n = HIDDEN(3); n--;) {{ NOTE(n); if ({name}) NOTE({name}({argument})); }}"

    def large_scopes(self, scope: Scope) -> str:
        blocks = [f"{{ {self.random.choice(['u8', 'i8'])} large[LARGE]; fill(large, 8, h); NOTE(digest(large, 8)); }}"
                  for _ in range(4)]
        return f"NOTE({self.define('__attribute__((noinline)) u64', 'large', [], 'u64 h = 5;', *blocks, 'return h;')}());"

    def fresh_copy(self) -> str:
        """Clears a struct, writes some members, and copies it or a part. The bytes around each must stay."""
        name = "struct " + self.global_name("t")
        kinds = [self.random.choice([str(self.integer_type()), "u64", "float", "double", "_Bool"])
                 for _ in range(self.random.choice([3, 5, 9, 20, 40]))]
        members = " ".join(f"{kind} m{number};" for number, kind in enumerate(kinds))
        self.case.types.append(f"{name} {{ {members} }}{' __attribute__((packed))' * self.chance(0.3)};")
        written = self.random.sample(range(len(kinds)), 3)
        stores = [f"{'if (h & 1) ' * self.chance(0.3)}t[1].m{number} = (u8)(h >> {number});" for number in written]
        start, target = self.random.randrange(3), self.random.randrange(3)
        part = f"memcpy((char *)&t[{target * 2}] + {start}, (char *)&t[1] + {start}, sizeof *t - {start});"
        is_whole = self.chance(0.5)
        checks = ([f"NOTE(memcmp(&t[{target * 2}].m{n}, &t[1].m{n}, sizeof t->m{n}));" for n in range(len(kinds))] if is_whole else [])
        return braces(f"{name} t[6]; fill(t, sizeof t, h);", *["memset(&t[1], 0, sizeof *t);"] * self.chance(0.6), *stores,
                      f"t[{target * 2}] = t[1];" if is_whole else part, *checks,
                      "NOTE(digest(t + 5, sizeof *t));" if is_whole else "NOTE(digest(t, sizeof t));")

    def generate(self) -> Case:
        record, array = Variable(self.global_name("g"), self.record), Array(self.global_name("g"), self.integer_type(), 0, 6)
        self.case.symbols += [(f"{record.type} {record.name}", f"= {self.initializer()};"),
                              (f"{array.element} {array.name}[7]", "= {3, -1, 4, 1, -5, 9};")]
        self.globals = Scope([record], [array])
        scope = Scope([record], [array])
        lines = ["u64 h = 0;", self.declare_counter(scope), self.declare_counter(scope),
                 self.declare_variable(scope, self.integer_type()), self.declare_variable(scope, self.record),
                 self.declare_array(scope)]
        arrays = scope.arrays[:]
        lines += [self.declare_pointer(scope)] if self.chance(0.4) else []
        lines += self.statements(scope, self.random.randint(2, 4))
        lines += [self.note_object(variable.name, variable.type) for variable in scope.variables]
        lines += [self.note_array(arrays[1])] + ([self.fresh_copy()] if self.chance(0.2) else [])
        self.case.entry = braces(*lines, f"return h + digest({array.name}, sizeof {array.name});")
        return self.case


def generate(seed: int) -> Case:
    return Program(seed).generate()
