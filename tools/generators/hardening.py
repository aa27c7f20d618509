"""Overflows that must be caught wherever GCC catches them, and correct programs that must not be stopped."""

from cases import Case
from scene import Scene

# Each writes `n` bytes at `p`.
WRITERS = ["memset(p, 1, n);", "memcpy(p, TEXT, n);", "memmove(p, TEXT, n);", "strncpy(p, TEXT, n);",
           'snprintf(p, n, "%d", zero);', "strcpy(p, TEXT + sizeof TEXT - n);", 'sprintf(p, "%.*s", (int)n - 1, TEXT);']
TEXT = '"' + "0123456789" * 8 + '"'


def declare_buffer(scene: Scene, size: int) -> str:
    """Statements that leave `buffer` pointing at so many bytes."""
    name, allocate = scene.name("buffer"), scene.name("allocate")
    amount = scene.choose(str(size), f"HIDDEN({size})")
    shape = scene.choose("local", "local", "static", "external", "member", "heap", "heap", "variable", "attribute", "either")
    if shape == "external":
        scene.add("other", f"char {name}[{size}];")
    if shape == "attribute":
        scene.define("other", f"OPAQUE void *{allocate}(u64 a, u64 b)", "static char pool[256];", "return pool;")
        scene.add("main", f"void *{allocate}(u64, u64) __attribute__((alloc_size({scene.choose('2', '1, 2')})));")
    heap = scene.choose(f"malloc({amount})", f"calloc({amount}, 1)", f"realloc(malloc(1), {amount})", f"__builtin_alloca({amount})")
    return {"local": f"char buffer[{size}];", "static": f"static char buffer[{size}];",
            "external": f"extern char {name}[{size}]; char *buffer = {name};",
            "member": f"struct {{ int before; char text[{size}]; {scene.choose('', 'char after[32];')} }} r;\n#define buffer r.text",
            "heap": f"char *buffer = {heap};", "variable": f"char buffer[HIDDEN({size})];",
            "attribute": f"char *buffer = {allocate}(1, {amount});",
            "either": f"char one[{size}], two[{scene.choose(size, size - 2)}], *buffer = zero ? two : one;"}[shape]


def fortified_calls(scene: Scene) -> Case:
    size, offset = scene.choose(8, 12, 16, 40), scene.choose(0, 0, 0, 3)
    writer, helper = scene.choose(*WRITERS).replace("TEXT", "text"), scene.name("write")
    scene.add("main", f"static const char text[] = {TEXT};")
    start = f"buffer + {scene.choose(offset, f'HIDDEN({offset})')}" if offset else "buffer"
    route = scene.choose("direct", "direct", "inline", "inline", "access")
    if route == "direct":
        write = f"{{ char *p = {start}; u64 n = x; {writer} }}"
    elif route == "inline":
        scene.define("main", f"{scene.choose('static inline', 'static')} void {helper}(char *p, u64 n)", writer)
        write = f"{helper}({start}, x);"
    else:
        scene.define("main", f"OPAQUE __attribute__((access({scene.choose('write_only', 'read_write')}, 1, 2))) "
                             f"void {helper}(char *p, u64 room, u64 n)", writer)
        write = f"{helper}({start}, {size - offset}, x);"
    user = scene.export("main", declare_buffer(scene, size), write, f"NOTE(digest(buffer + {offset}, 2));", "#undef buffer",
                        attributes="OPAQUE __attribute__((no_stack_protector))")
    return scene.finish(f"NOTE({user}({size - offset}));", "#ifdef FORTIFIES",
                        f"expect_protection(aborts({user}, {size - offset + scene.choose(1, 8)}));", "#endif")


def protected_frames(scene: Scene) -> Case:
    """Buffers lie above the other locals, and a canary above them."""
    size = scene.choose(8, 16, 24, 100, 300)
    buffer = scene.choose(f"char buffer[{size}];", f"u8 buffer[{size}];", f"struct {{ int length; char text[{size}]; }} buffer;")
    others = scene.some(["int admin;", "void (*handler)(void);", "struct { void (*f)(void); long a, b, c, d, e, g, k; } operations;",
                         "long double real;", "int numbers[40];", "struct { long a, b; } pair;"], 3)
    names = [each.rstrip(";").replace("(*handler)(void)", "handler").split()[-1].split("[")[0] for each in others]
    declarations = scene.random.sample([buffer, *others], len(others) + 1)
    uses = [f"fill(&{name}, sizeof {name}, x); NOTE(digest(&{name}, sizeof {name}));" for name in ["buffer", *names]]
    order = [f"expect_protection((u64)&{name} < (u64)&buffer + zero);" for name in [*names, *["x"] * scene.chance(0.3)]]
    # Up to the saved frame pointer, so over the canary wherever it is.
    overflow = "if (x) fill(&buffer, (char *)__builtin_frame_address(0) - (char *)&buffer, 1);"
    is_overflowed = scene.chance(0.4)
    user = scene.export("main", *declarations, *uses, "#ifdef PROTECTS_STACK", *([overflow] if is_overflowed else order), "#endif",
                        attributes="OPAQUE")
    checks = ["#ifdef PROTECTS_STACK", f"expect_protection(aborts({user}, 1));", "#endif"] * is_overflowed
    return scene.finish(f"NOTE({user}(0));", *checks, "#ifdef MARKS_BRANCHES", f"u64 (*volatile code)(u64) = {user};",
                        r'expect_protection(!memcmp((void *)code, "\xf3\x0f\x1e\xfa", 4)); /* endbr64 */', "#endif")
