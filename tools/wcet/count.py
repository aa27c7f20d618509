#!/usr/bin/env python3
"""Prices what really runs in each call of a task, libraries included. It is the check on hunch wcet, so it takes nothing
from it but the executable: ptrace gives the instructions, objdump their names, and the machine file their costs."""

import argparse
import bisect
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PREFIXES = {"lock", "rep", "repz", "repnz", "notrack", "bnd", "data16", "addr32", "cs", "ds"}
SLOT_BYTES = 32  # an instruction's 16 bytes, and enough padding for the disassembler to find its way again
BYTES_PER_REPEAT = 16  # the model has no price for a repeated string instruction, which counts as moves of this size
LIBGCC_NAME = re.compile(r"__(?!wrap_)")


@dataclass(frozen=True)
class Instruction:
    size: int
    cycles: int
    is_branch: bool
    is_repeated: bool


@dataclass
class Count:
    """The most of any call."""
    scratchpad: int = 0
    flash: int = 0
    stack_bytes: int = 0


def build_stepper(directory: Path) -> Path:
    subprocess.run(["gcc", "-O2", Path(__file__).with_name("step.c"), "-o", directory / "step"], check=True)
    return directory / "step"


def price(text: str, size: int, machine: dict[str, Any], costs: dict[str, int]) -> Instruction:
    words = text.split("#")[0].split()
    name = next(word for word in words if word not in PREFIXES)
    cycles = costs.get(name, costs.get(name.removeprefix("v"), machine["default_cycles"]))
    if name not in ("lea", "nop"):
        operands = " ".join(words).split(",")
        cycles += machine["memory_operand_cycles"] * sum("[" in operand or "s:" in operand for operand in operands)
    if name in ("jmp", "call", "ret"):
        cycles += machine["redirect_cycles"]
    return Instruction(size, cycles, name[0] == "j" and name != "jmp", words[0] == "rep")


def disassemble(code: dict[int, bytes], machine: dict[str, Any], scratch: Path) -> dict[int, Instruction]:
    scratch.write_bytes(b"".join(each.ljust(SLOT_BYTES, b"\x90") for each in code.values()))
    listing = subprocess.run(["objdump", "-D", "-z", "-b", "binary", "-mi386:x86-64", "-Mintel", "--insn-width=15", scratch],
                             check=True, capture_output=True, text=True).stdout
    costs = {name: cycles for names, cycles in machine["instructions"].items() for name in names.split()}
    starts = re.findall(r"^ *(?:[0-9a-f]*[02468ace])?0:\t([0-9a-f ]+)\t(.*)", listing, re.MULTILINE)
    return {address: price(text, len(digits.split()), machine, costs) for address, (digits, text) in zip(code, starts, strict=True)}


def functions_of(executable: Path) -> list[tuple[int, int, str]]:
    listing = subprocess.run(["nm", "-nS", executable], check=True, capture_output=True, text=True).stdout
    rows = (line.split() for line in listing.splitlines())
    return [(int(row[0], 16), int(row[1], 16), row[3]) for row in rows if len(row) == 4 and row[2] in "TtW"]


def is_own_code(functions: list[tuple[int, int, str]], stated: set[str], address: int) -> bool:
    """In the model a library leaves the cache alone, and so does a function with a stated cost."""
    start, size, name = functions[bisect.bisect(functions, address, key=lambda function: function[0]) - 1]
    return start <= address < start + size and not LIBGCC_NAME.match(name) and name not in stated


def count_cycles(addresses: list[int], instructions: dict[int, Instruction], redirect_cycles: int) -> int:
    cycles = repeats = 0
    for address, following in zip(addresses, addresses[1:] + [0]):
        instruction = instructions[address]
        cycles += 0 if repeats % BYTES_PER_REPEAT else instruction.cycles
        repeats = repeats + 1 if instruction.is_repeated and following == address else 0
        if instruction.is_branch and following != address + instruction.size:
            cycles += redirect_cycles
    return cycles


def count_misses(addresses: list[int], lines_at: dict[int, range], flash: dict[str, int]) -> int:
    sets: list[list[int]] = [[] for _ in range(flash["cache_bytes"] // flash["line_bytes"] // flash["ways"])]
    misses, last = 0, -1
    for line in (line for address in addresses for line in lines_at[address]):
        if line != last:
            ways, last = sets[line % len(sets)], line
            misses += line not in ways
            ways[:] = [line, *(other for other in ways if other != line)][:flash["ways"]]
    return misses


def count(stepper: Path, executable: Path, tasks: list[str], machine: dict[str, Any]) -> dict[str, Count]:
    functions, trace = functions_of(executable), executable.with_suffix(".trace")
    names = {start: name for start, _, name in functions if name in tasks}
    entry = int.from_bytes(executable.read_bytes()[24:32], "little")
    subprocess.run([stepper, trace, *(f"{address:x}" for address in (entry, *names)), "--", executable], check=True,
                   stdout=subprocess.DEVNULL)
    records = [line.split() for line in trace.read_text().splitlines()]
    base, line_bytes = int(records[0][1], 16), machine["flash"]["line_bytes"]
    code = {int(record[1], 16): bytes.fromhex(record[2]) for record in records if record[0] == "code"}
    instructions = disassemble(code, machine, trace)
    stated = {name for names in machine["externals"] for name in names.split()}
    lines_at = {address: range((address - base) // line_bytes, (address - base + each.size - 1) // line_bytes + 1)
                if is_own_code(functions, stated, address - base) else range(0) for address, each in instructions.items()}
    counts = {task: Count() for task in tasks}
    for task, stack, *addresses in ([int(word, 16) for word in record[1:]] for record in records if record[0] == "call"):
        cycles, most = count_cycles(addresses, instructions, machine["redirect_cycles"]), counts[names[task - base]]
        most.scratchpad = max(most.scratchpad, cycles)
        most.flash = max(most.flash, cycles + machine["flash"]["miss_cycles"] * count_misses(addresses, lines_at, machine["flash"]))
        most.stack_bytes = max(most.stack_bytes, stack)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--machine", type=Path, default=Path(__file__).resolve().parents[2] / "models" / "machine.json")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        counts = count(build_stepper(Path(directory)), options.executable.resolve(), options.tasks, json.loads(options.machine.read_text()))
    print(json.dumps({task: vars(each) for task, each in counts.items()}))


if __name__ == "__main__":
    main()
