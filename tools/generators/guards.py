"""Accesses that would fault, behind conditions that are false. A compiler that overrates an object's size makes them anyway."""

from cases import Case
from scene import Scene

SIZES = {"u8": 1, "i16": 2, "i32": 4, "i64": 8, "double": 8}
PAGE = 4096


def beside_guard_page(scene: Scene, name: str, size: int) -> str:
    """Defines an object that ends where a page does, and returns the statement that makes the next page fault."""
    scene.add("runtime", f'__asm__(".pushsection .bss; .balign {PAGE}; .skip {PAGE - size}; .globl {name}, {name}_end;"\n'
                         f'        "{name}: .skip {size}; {name}_end: .skip {PAGE}; .popsection");')
    scene.add("main", f"extern char {name}_end[];")
    return f"guard_page({name}_end);"


def declare_array(scene: Scene, unit: str, kind: str, length: int) -> tuple[str, list[str]]:
    """The expression for an array, and the statements that put a guard page after it, if it can have one."""
    name = scene.name("table")
    external = [(f"extern {kind} {name}[{bound}];", name) for bound in ("", "", "", "0", length)]
    external += [(f"extern {kind} {name}[][2];", f"(({kind} *){name})"), (f"extern struct {name} {name};", f"(({kind} *)&{name})"),
                 (f"extern struct {{ {kind} first[0], rest[]; }} {name};", f"{name}.rest"),
                 (f'extern __attribute__((visibility("hidden"))) {kind} {name}[];', name)]
    own = [(f"{linkage} {kind} {name}[{length}];", name) for linkage in ("", "static", "__attribute__((weak))", "__attribute__((common))")]
    own.append((f"struct {{ int count; {kind} rest[]; }} {name} = {{1, {{[{length - 1}] = 0}}}};", f"{name}.rest"))
    is_external = scene.chance(0.7)
    declaration, array = scene.choose(*(external if is_external else own))
    scene.add(unit, declaration)
    return array, [beside_guard_page(scene, name, length * SIZES[kind])] if is_external else []


def guarded_accesses(scene: Scene) -> Case:
    unit, kind, length = scene.choose("main", "other"), scene.choose(*SIZES), scene.choose(16, 32, 64)
    array, guard = declare_array(scene, unit, kind, length)
    index = scene.choose(1 << 20, 1 << 22, 1 << 24, -(1 << 22), *[length, length + 1, length + 100] * len(guard))
    element, inside = f"{array}[{index}]", f"x > {abs(index)}"
    pending = scene.name("pending")
    scene.add(unit, f"int {pending};")
    accesses = [f"again: for (; {pending}; {pending}--) if ({element}) goto again;",
                f"return {inside} ? (i64){element} : x;", f"{kind} other = x; if ({inside}) other = {element}; return other;",
                f"if ({inside}) {element} = 1;", f"for (u64 i = 0; i < x; i++) if (i * x > {abs(index)} * x) {element}++;",
                f"for (u64 i = 0; i < x; i++) h += (h ^ i) % x > {abs(index)} ? (i64){element} : i;",
                f"return {inside} && {element} == 3;",
                f"for (u64 i = 0; i < {2 * length}; i++) h += i < x ? (i64){array}[i] : 1;"]
    users = [scene.export(unit, access, attributes="OPAQUE") for access in scene.some(accesses, 2)]
    return scene.finish(*guard, *(f"NOTE({user}(HIDDEN({length})));" for user in users))
