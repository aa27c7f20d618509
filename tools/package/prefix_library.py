#!/usr/bin/env python3
"""Makes the installed libhunch.a, in which every global name starts with hunch_.

A name that an installed header declares without the prefix also gets a weak forwarder. The forwarders are members of
their own, so they are linked only into a program that calls them and does not define them.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PREFIX = "hunch_internal_"


def definitions(path: Path) -> list[tuple[str, str, int]]:
    """The name, section and offset of each global symbol that is not public already."""
    table = subprocess.check_output(["nm", "--defined-only", "--extern-only", "--format=sysv", path], text=True)
    rows = [[cell.strip() for cell in line.split("|")] for line in table.splitlines() if "|" in line]
    return [(row[0], row[6], int(row[1], 16)) for row in rows if not row[0].startswith(("hunch_", "_"))]


def assemble_forwarders(names: list[str], path: Path) -> None:
    """A jump keeps every register, so it suits variadic functions too."""
    lines = [f".weak {name}\n.type {name}, @function\n{name}: jmp {PREFIX}{name}@PLT\n" for name in names]
    subprocess.run(["as", "-o", path], input="".join(lines) + '.section .note.GNU-stack,"",@progbits\n', text=True, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("objects", type=Path, nargs="+")
    options = parser.parse_args()
    declared = {word for header in ROOT.glob("include/hunch/*.h") for word in re.findall(r"\w+", header.read_text())}
    defined = {path: definitions(path) for path in options.objects}
    with tempfile.TemporaryDirectory() as directory:
        renames = Path(directory, "renames")
        renames.write_text("".join(f"{name} {PREFIX}{name}\n" for own in defined.values() for name, _, _ in own))
        for path, own in defined.items():
            member = Path(directory, f"{path.parent.name}-{path.name}")
            functions = [name for name, section, _ in own if name in declared and section.startswith(".text")]
            # Nothing can jump to a table, so its old name is a weak alias beside it.
            aliases = [f"--add-symbol={name}={section}:{offset},weak,object" for name, section, offset in own
                       if name in declared and name not in functions]
            subprocess.run(["objcopy", f"--redefine-syms={renames}", *aliases, path, member], check=True)
            if functions:
                assemble_forwarders(functions, member.with_stem(f"{member.stem}-forwarders"))
        options.output.unlink(missing_ok=True)
        subprocess.run(["ar", "qcsD", options.output, *sorted(Path(directory).glob("*.o"))], check=True)


if __name__ == "__main__":
    main()
