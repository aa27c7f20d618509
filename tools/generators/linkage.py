"""Symbols whose definition the linker or the loader chooses."""

from cases import Case
from scene import Scene

WEAK, HIDDEN, PROTECTED = "__attribute__((weak))", '__attribute__((visibility("hidden")))', '__attribute__((visibility("protected")))'
UNPROTECTED = "__attribute__((no_stack_protector))"


def places(scene: Scene) -> tuple[str, str, list[str], list[str]]:
    """The unit that defines, the one that overrides, the linkages that can be overridden, and those that cannot."""
    if scene.chance(0.35):
        return "library", "other", ["INTERPOSABLE", WEAK], ["static", HIDDEN]
    return *scene.choose(("main", "other"), ("other", "main")), [WEAK, f"{WEAK} {HIDDEN}"], ["", "static", HIDDEN, PROTECTED]


def twin_functions(scene: Scene) -> Case:
    """Functions with one body. An override returns something else, and has an effect that the default has not."""
    home, rival, open_linkages, closed_linkages = places(scene)
    effect, factor = scene.name("effect"), scene.number()
    body = scene.choose(f"return {factor};", "return x;", f"return x > 3 && x % {factor} != 1;",
                        f"u64 h = 0; while (x--) NOTE(x ^ {factor}); return h;", f"return digest(&x, 8) > {factor} && x != 46;")
    scene.add(home, f"extern u64 {effect};")
    scene.add(rival, f"u64 {effect};")
    names, uses = [scene.name("twin") for _ in range(scene.random.randint(2, 4))], []
    for i, name in enumerate(names):
        is_open = scene.chance(0.6)
        is_overridden = is_open and scene.chance(0.6)
        head = f"{scene.choose(*(open_linkages if is_open else closed_linkages))} u64 {name}(u64 x)"
        if i and scene.chance(0.2):
            scene.add(home, f'{head} __attribute__((alias("{names[0]}")));')
        elif i and is_overridden and scene.chance(0.2):
            scene.define(home, head, scene.choose("__builtin_abort();", "for (;;) {}"))
        else:
            scene.define(home, f"{scene.choose('', '', '__attribute__((noinline))', '__attribute__((cold))')} {head}", body)
        if is_overridden:
            scene.define(rival, f"u64 {name}(u64 x)", f"{effect} += {scene.number()};", f"return digest(&x, 8) + {scene.number()};")
        uses.append(scene.choose(f"NOTE({name}(x));", f"NOTE({name}(5));", f"{name}(x);",
                                 f"for (u64 i = 0; i < x; i++) NOTE({name}(x) + {effect});",
                                 f"{{ static u64 (*const table[])(u64) = {{{name}, {names[0]}}}; NOTE(table[x & 1](x)); }}"))
    first, second = scene.random.sample(names, 2)
    uses.append(f"{{ u64 (*volatile one)(u64) = {first}; NOTE(one == {second}); }}")
    user = scene.export(home, f"{effect} = 1;", *(f"{use} NOTE({effect});" for use in uses))
    return scene.finish(f"NOTE({user}(HIDDEN(6)));")


def twin_variables(scene: Scene) -> Case:
    """Variables with one value, written through one name or in one file and read through another."""
    home, rival, open_linkages, closed_linkages = places(scene)
    kind, length = scene.choose("i8", "i32", "i64"), scene.choose(1, 2, 5, 40)
    value = scene.choose("", " = {0}", f" = {{{scene.number() % 100}}}")
    qualifier = scene.choose("", "", "__thread", "const" if value else "")
    reads, writes, rival_writes = [], [], []
    names = [scene.name("data") for _ in range(scene.random.randint(2, 3))]
    for i, name in enumerate(names):
        declarator = f"{qualifier} {kind} {name}[{length}]"
        definition = declarator + " __attribute__((nocommon))" * (not i) + value  # a common symbol can have no alias
        shape = scene.choose("closed", "open", "open", "common" if not qualifier and home != "library" else "open", "alias")
        if shape == "alias" and i:
            scene.add(home, f'extern {declarator} __attribute__((alias("{names[0]}")));')
        elif shape == "common" and i:
            scene.add(home, f"__attribute__((common)) {declarator};")
            scene.add(rival, scene.choose(f"__attribute__((common)) {kind} {name}[{length + 9}];", f"{declarator} = {{7}};"))
            rival_writes.append(f"{name}[0] += 3;")
        elif shape == "open":
            # GCC takes a constant's value from its initializer, unless it is weak.
            scene.add(home, f"{WEAK if qualifier == 'const' else scene.choose(*open_linkages)} {definition};")
            if scene.chance(0.7):
                scene.add(rival, f"{declarator} = {{{scene.number() % 100}}};")
                rival_writes += [f"{name}[0] += 5;"] * (qualifier != "const")
        else:
            scene.add(home, f"{scene.choose(*closed_linkages)} {definition};")
        reads.append(f"NOTE({name}[{scene.choose(0, 0, f'x % {length}')}]);")
        writes += [f"{name}[0] = x + {i};"] * (qualifier != "const" and scene.chance(0.6))
    change = scene.export(rival, *rival_writes)
    scene.add(home, f"u64 {change}(u64);")
    user = scene.export(home, *reads, *writes, *reads, f"{change}(x);", *reads,
                        f"{{ static const void *volatile one; one = {names[0]}; NOTE(one == {names[1]}); }}")
    return scene.finish(f"NOTE({user}(HIDDEN(40)));")


def absent_symbols(scene: Scene) -> Case:
    """A weak reference, which may have no definition, is used only behind its test."""
    name, target = scene.name("maybe"), scene.name("target")
    is_function = scene.chance(0.5)
    is_reference = scene.chance(0.4) and is_function  # GCC 12 itself hoists the load of a weakref variable
    declarator = "u64 {}(u64 x)" if is_function else "u64 {}"
    scene.add("main", f'static {declarator.format(name)} __attribute__((weakref("{target}")));' if is_reference
              else f"extern {WEAK} {scene.choose('', HIDDEN)} {declarator.format(name)};")
    if scene.chance(0.3):
        scene.add("other", declarator.format(target if is_reference else name) + (" { return x + 1; }" if is_function else " = 9;"))
    use = f"{name}(x)" if is_function else name
    user = scene.export("main", scene.choose(f"NOTE(&{name} ? {use} : x);", f"while (x--) {{ NOTE(x); if (&{name}) h += {use}; }}",
                                             f"if (x > 2 && &{name}) h = {use};"))
    return scene.finish(f"NOTE({user}(HIDDEN(4)));")


def lazy_binding(scene: Scene) -> Case:
    """A function that the library had when the program was linked, has no longer, and that is never called."""
    name, unit = scene.name("newer"), scene.choose("main", "other", "library")
    scene.define("newer", f"u64 {name}(u64 x)", "return x;")
    in_header = f'# 1 "/usr/include/newer.h" 1 3\nu64 {name}(u64);\n# 1 "{unit}.c" 2'
    scene.add(unit, scene.choose(f"u64 {name}(u64);", in_header, in_header))
    call = scene.choose(f"if (x > 9) NOTE({name}(x));", f"if (x > 9) return {name}(x);", f"while (x > 9) x = {name}(x - 1);")
    user = scene.export(unit, "#ifdef BINDS_LAZILY", call, "#endif")
    return scene.finish(f"NOTE({user}(HIDDEN(4)));")


def resolvers(scene: Scene) -> Case:
    """An ifunc resolver runs before the C library's own functions can be called, so it may call none. Nor is there a canary yet."""
    record, probe, resolver, name = f"struct {scene.name('cpu')}", scene.name("probe"), scene.name("resolve"), scene.name("chosen")
    unit, length, versions = scene.choose("main", "other"), scene.choose(3, 20, 70, 128, 400), [scene.name("version") for _ in range(2)]
    scene.add(unit, f"{record} {{ int leaves[{length}]; }};", *(f"static u64 {each}(u64 x) {{ return x * {scene.number()}; }}"
                                                                for each in versions))
    scene.define(unit, f"static OPAQUE {UNPROTECTED} void {probe}({record} *c)", "c->leaves[1] = 1;")
    start = scene.choose(f"{record} c = {{{{0}}}};", f"{record} c = {{.leaves[0] = 5}};",
                         f"{record} c; __builtin_memset(&c, 0, sizeof c);",
                         f"static {record} known; {probe}(&known); {record} c = known;")
    scene.define(unit, f"static {UNPROTECTED} void *{resolver}(void)", start, f"{probe}(&c);",
                 f"return c.leaves[{scene.choose(1, 2)}] ? {versions[0]} : {versions[1]};")
    scene.add(unit, f'u64 {name}(u64) __attribute__((ifunc("{resolver}")));')
    scene.add("main", f"u64 {name}(u64);")
    return scene.finish(f"NOTE({name}(HIDDEN(3)));")
