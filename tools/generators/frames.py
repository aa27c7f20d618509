"""Programs whose need of stack a compiler can multiply. Each calls `mark_stack` where it is deepest."""

from cases import Case
from scene import Scene


def declare_large(scene: Scene) -> tuple[str, str]:
    """A large type, and an object of it."""
    record, name = f"{scene.choose('struct', 'struct', 'union')} {scene.name('large')}", scene.name("object")
    scene.add("main", f"{record} {{ u8 bytes[{scene.choose(4096, 5001, 12000, 40000)}]; i64 count; }};", f"static {record} {name}[2];")
    return record, name


def large_values(scene: Scene) -> Case:
    record, objects = declare_large(scene)
    take, make, change = scene.name("take"), scene.name("make"), scene.name("change")
    calls = [f"NOTE({take}(*p, x));", f"NOTE({take}(p[x & 1], h));", f"NOTE({take}({objects}[0], 3));",
             f"NOTE({take}(x & 1 ? p[0] : p[1], x));", f"p[1] = {make}(h);", f"NOTE({take}({make}(x), 1));",
             f"NOTE({make}(x).bytes[7]);", f"p[0] = {change}(p[1]);", f"{{ {record} own = {make}(x); NOTE(digest(&own, 16)); }}",
             f"{{ {record} own; own = {make}(x); NOTE(own.bytes[x + 1]); }}", "p[1] = p[0];", "p[x & 1] = h & 1 ? p[0] : p[1];",
             f"p[0] = p[1] = {objects}[x & 1];"]
    body = scene.some(calls, 2) * scene.choose(1, 1, 2, 6)
    result = scene.choose(f"{objects}[0].bytes[3] = k + mark_stack(); return {objects}[0];",
                          f"{record} own = {objects}[0]; own.bytes[k % 16] = mark_stack(); return own;")
    callees = {take: (f"u64 {take}({record} r, u64 k)", "return r.bytes[k % 16] + mark_stack();"),
               make: (f"{record} {make}(u64 k)", result),
               change: (f"{record} {change}({record} r)", "r.bytes[5] += mark_stack(); return r;")}
    for name, (head, statement) in callees.items():
        if name in "".join(body):
            scene.define("main", f"OPAQUE {head}", statement)
    user = scene.name("pass")
    scene.define("main", f"OPAQUE u64 {user}({record} *p, u64 x)", "u64 h = 0;", *body, "return h + mark_stack();")
    return scene.finish(f"fill({objects}, 16, 1);", f"NOTE({user}({objects}, HIDDEN(2)));", f"NOTE(digest(&{objects}[1], 16));")


def compound_literals(scene: Scene) -> Case:
    record, objects = declare_large(scene)
    user = scene.name("reset")
    literal = f"({record}){{{scene.choose('0', '', '.count = 5', '.count = x', '.bytes = {1, 2, [900] = x}', '.count = p->count + 1')}}}"
    statement = scene.choose(f"*p = {literal};", f"*p = {literal};", f"{objects}[1] = {literal};", f"if (x) p[x & 1] = {literal};",
                             f"{{ {record} own = {literal}; NOTE(digest(&own, 8)); }}", f"{{ NOTE(digest(&{literal}, 8)); }}")
    scene.define("main", f"OPAQUE u64 {user}({record} *p, u64 x)", "u64 h = 0;", *[statement] * scene.choose(1, 1, 3),
                 "return h + mark_stack();")
    return scene.finish(f"fill({objects}, sizeof {objects}, 1);", f"NOTE({user}({objects}, HIDDEN(2)));",
                        *(f"NOTE(digest(&{objects}[{i}], 8) + {objects}[{i}].count);" for i in range(2)))


def long_recursion(scene: Scene) -> Case:
    """A function with few variables and much code, whose frame must not grow with the code."""
    name, table = scene.name("descend"), scene.name("values")
    scene.add("main", f"int {table}[8] = {{1, 0, 3}};")
    forms = ["h += {t}[(x + {n}) & 7] ? {t}[{n} & 7] : x && h;", "h ^= x > {n} || {t}[{n} & 7];", "h += digest({t}, {n} & 7) + zero;",
             "h += ({t}[x & 7] ?: {n}) * 3;", "switch (x & 3) {{ case 1: h += {n}; break; case 2: h--; }}",
             "h += (x < {n} ? 1.5 : 2.5) > {t}[2];"]
    chosen = scene.some(forms, 2)
    lines = [scene.choose(*chosen).format(t=table, n=scene.number()) for _ in range(scene.choose(10, 25, 40))]
    scene.define("main", f"OPAQUE u64 {name}(u64 x)", "u64 h = 0;", *lines, f"h ^= x ? {name}(x - 1) : 0;", "return h + mark_stack();")
    return scene.finish(f"NOTE({name}(HIDDEN(15)));")


def tail_calls(scene: Scene) -> Case:
    """A thousand calls, which take one frame wherever GCC makes them jumps."""
    names = [scene.name("step") for _ in range(scene.choose(1, 1, 2))]
    kind = scene.choose("u64", "u64", "double", "void")
    scene.add("main", *(f"{kind} {name}(u64 x, u64 h);" for name in names))
    for name, following in zip(names, names[1:] + names[:1]):
        work = scene.choose("NOTE(x);", "{ u64 own; fill(&own, 8, x); NOTE(own); }", "{ u8 own[24]; fill(own, 24, x); NOTE(own[5]); }",
                            "if (x & 1) { struct { int a, b; } own; fill(&own, 8, h); NOTE(own.b); }",
                            "for (int i = 0; i < 2; i++) { int own = i; NOTE(digest(&own, 4)); }",
                            "NOTE(({ u64 own = x; digest(&own, 8); }));")
        call = f"{following}(x - 1, h)"
        if kind == "void":
            last, tail = "{ mark_stack(); return; }", f"{call};"
        else:
            last, tail = "return (h >> 20) + mark_stack();", scene.choose(
                f"return {call};", f"return h == 1 ? 0 : {call};", f"{kind} result = {call}; return result;",
                f"{kind} (*volatile next)(u64, u64) = {following}; return next(x - 1, h);")
        scene.define("main", f"OPAQUE {kind} {name}(u64 x, u64 h)", f"if (!x) {last}", work, "#ifndef __OPTIMIZE__",
                     "x = x > 10 ? 10 : x;", "#endif", tail)
    start = f"{names[0]}(HIDDEN(1000), 0)"
    return scene.finish(f"{start};" if kind == "void" else f"NOTE({start});", "NOTE(zero);")
