"""Random C programs of assignments and gotos, whose control flow has every shape, irreducible loops included."""

from random import Random

VARIABLES = "abcde"


def function(random: Random, name: str, block_count: int) -> str:
    lines = [f"unsigned {name}(unsigned a, unsigned b) {{", "    unsigned c = 1, d = 2, e = 3, fuel = 50;"]
    for block in range(block_count):
        changed, left, right, tested = random.choices(VARIABLES, k=4)
        lines.append(f"L{block}: {changed} = {left} {random.choice('+-^')} {right} * {random.randrange(3, 99)};")
        target = random.randrange(block_count)
        if target <= block:  # only a jump back burns fuel, so the function ends
            lines.append(f"    if (fuel && {tested} % 3) {{ fuel--; goto L{target}; }}")
        elif random.random() < 0.8:
            lines.append(f"    if ({tested} & 4) goto L{target};")
        else:
            lines.append(f"    switch ({tested} % 4) {{ case 0: goto L{target}; case 1: return {left}; case 2: {right}++; }}")
    return "\n".join([*lines, f"    return {' ^ '.join(VARIABLES)};", "}"])


def program(random: Random, block_count: int) -> str:
    """The functions grow, and run in that order, so the first wrong line comes from the smallest that fails."""
    sizes = {f"tangle{i}": max(1, block_count * (i + 1) // 8) for i in range(8)}
    calls = "".join(f'    for (unsigned i = 0; i < 30; i++) printf("{name}(%u, 7) = %u\\n", i, {name}(i, 7));\n' for name in sizes)
    return "\n".join(["int printf(const char *, ...);", *(function(random, name, size) for name, size in sizes.items()),
                      f"int main(void) {{\n{calls}    return 0;\n}}\n"])
