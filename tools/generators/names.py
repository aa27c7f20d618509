"""Names that a compiler may take for its own, and assembly that it must leave as it is."""

from cases import Case
from scene import Scene

# A number follows each. It is small, so that a name can equal one that a compiler makes up.
IDENTIFIERS = ["_sub_", "_sub_I_00100_", "_sub_D_", "__hunch_symbol_", "__hunch_", "_GLOBAL__sub_I_", "CSWTCH", "LC", "L", "xmm_", "main_"]
LABELS = ["CSWTCH.", "CSWTCH.x", "_sub_", "__hunch_symbol_", "work.cold.", "work.part.", "work.constprop.", "work.isra.", "a$", "str."]
NUMBERS = 100
# Functions of the C library that ISO C has not, or has only since C99: the result and the parameters of each.
NOT_ISO = {"ffs": "int int", "ffsl": "int long", "toascii": "int int", "isascii": "int int", "finite": "int double",
           "exp10": "double double", "j0": "double double", "significand": "double double", "drem": "double double double",
           "scalb": "double double double", "roundeven": "double double", "strnlen": "u64 text u64", "bcmp": "int bytes bytes u64",
           "index": "char* text int", "rindex": "char* text int", "strcasecmp": "int text text"}
SINCE_C99 = {"round": "double double", "trunc": "double double", "rint": "double double", "cbrt": "double double",
             "fmin": "double double double", "copysign": "double double double", "log2": "double double", "lround": "long double",
             "fabsf": "float float", "sqrtf": "float float", "floorf": "float float", "isblank": "int int", "imaxabs": "long long"}
POINTERS = {"text": "const char *", "bytes": "const void *"}


def odd_names(scene: Scene) -> Case:
    """A cold function and a switch make the compiler add labels and partitions of its own."""
    number, is_function = scene.case.seed % NUMBERS, scene.chance(0.6)
    name, label = (scene.name("named"), f' __asm__("{scene.choose(*LABELS)}{number}")') if scene.chance(0.5) else (
        f"{scene.choose(*IDENTIFIERS)}{number}", "")
    declarator, use = (f"u64 {name}(u64 x)", f"{name}(x)") if is_function else (f"u64 {name}", f"{name}++")
    users = []
    linkages = scene.choose(("", "extern"), ("extern", ""), ("__attribute__((weak))", ""), ("static", "static"))
    for unit, linkage in zip(("main", "other"), linkages):
        scene.add(unit, f"{linkage or 'extern'} {declarator}{label};".replace("__attribute__((weak))", "extern __attribute__((weak))"))
        if linkage != "extern":
            value = scene.number()
            scene.add(unit, f"{linkage} {declarator}" + (f" {{ return digest(&x, 8) * {value}; }}" if is_function else f" = {value};"))
        arms = " ".join(f"case {i}: n = {scene.number()}; break;" for i in range(6))
        users.append(scene.export(unit, f"int n = 0; switch (x) {{ {arms} }}", f"NOTE({use} + n);",
                                  attributes=scene.choose("", "__attribute__((cold))", '__attribute__((target("sse3")))')))
    return scene.finish(*(f"NOTE({user}(HIDDEN(3)));" for user in users))


def function_name(scene: Scene) -> Case:
    """`__func__` is one object, apart from any string literal."""
    return scene.finish(f"const char *volatile own = __func__, *volatile other = {scene.choose('__func__', '__FUNCTION__')};",
                        f'NOTE(own == "case_{scene.case.seed}");', "NOTE(own == other);", "NOTE(digest(other, sizeof __func__));")


def library_names(scene: Scene) -> Case:
    """Under a strict standard these names are the program's. Cases that choose one name share its definition."""
    name = scene.choose(*NOT_ISO, *SINCE_C99)
    result, *kinds = {**NOT_ISO, **SINCE_C99}[name].split()
    parameters = ", ".join(f"{POINTERS.get(kind, kind)} a{i}" for i, kind in enumerate(kinds))
    # A static program's C library calls some of its own string functions by these names.
    linkage = "static " if kinds[0] in POINTERS else ""
    if name in SINCE_C99:
        scene.add("strict", f"#ifdef __STDC_VERSION__\n#define {name} own_{name}\n#endif")
    scene.define("strict", f"{linkage}{result} {name}({parameters})",
                 f"return ({result})({'*(const char *)a0' if kinds[0] in POINTERS else '(long)a0'} + 1000L);")
    arguments = ", ".join('"abc"' if kind in POINTERS else scene.choose("2", "8", f"({kind})x") for kind in kinds)
    user = scene.export("strict", f"NOTE((long){name}({arguments}));")
    return scene.finish(f"NOTE({user}(HIDDEN(2)));")


def file_scope_assembly(scene: Scene) -> Case:
    """A section, a macro or a repetition lasts from one `asm` declaration into the next."""
    unit, name, macro, value = scene.choose("main", "other"), scene.name("counter"), scene.name("emit"), scene.number()
    enter, leave = scene.choose((".data", ".previous"), (".pushsection .data", ".popsection"),
                                (r'.pushsection .data.own, \"aw\"', ".popsection"))
    data = scene.choose([f".quad {value}, 1"], [".rept 2", f".quad {value}", ".endr"],
                        [f".macro {macro} n", r".quad \\n, 2", ".endm", f"{macro} {value}"], [f"7: .quad {value}", ".quad . - 7b"])
    lines = [enter, f".globl {name}", f".hidden {name}", ".balign 8", f"{name}:", *data, leave]
    text = "".join(line + scene.choose(r"\n", '");\n__asm__("') for line in lines)
    scene.add(unit, f'__asm__("{text}");', f'extern __attribute__((visibility("hidden"))) volatile u64 {name}[2];')
    user = scene.export(unit, f"NOTE({name}[0] += x); NOTE({name}[1]);")
    return scene.finish(f"NOTE({user}(HIDDEN(2)));")


def assembly_jumps(scene: Scene) -> Case:
    """An `asm goto` names labels that GCC makes up, in functions of every partition, and is copied by inlining."""
    unit, test = scene.choose("main", "other"), scene.name("is_odd")
    template = scene.choose(r"test $1, %0\n jnz %l[yes]\n jmp %l[no]", "test $1, %0; jnz %l1; jmp %l2", "test $1, %0\\n\\tjnz %l[yes]",
                            r"test $1, %0; jz .Lown%=; jmp %l[yes]\n.Lown%=:", "test $1, %0; jz 1f; jmp %l[yes]; 1: jmp %l[no]",
                            r"test $1, %0\n jnz %l[yes]\n .pushsection .rodata\n .long %l[no] - .\n .popsection")
    scene.define(unit, f"static inline __attribute__((always_inline)) int {test}(u64 x)",
                 f'__asm__ goto("{template}" : : "r"(x) : "cc" : yes, no);', "no: return 0;", "yes: return 1;")
    uses = [f"if (!{test}(x)) NOTE(3);", f"NOTE({test}(h));", f"if ({test}(x) || 1) NOTE(x);",
            f"for (u64 i = 0; i < x; i++) if ({test}(i)) NOTE(digest(&i, 8));"]
    attributes = ["", "__attribute__((cold))", '__attribute__((cold, section(".text.setup")))', '__attribute__((target("sse3")))']
    users = [scene.export(unit, *scene.some(uses, 3), attributes=each) for each in scene.some(attributes, 2)]
    return scene.finish(*(f"NOTE({user}(HIDDEN({x})));" for user in users for x in (4, 5)))
