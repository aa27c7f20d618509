"""A pass that turns stack slots into SSA values, with phis on the iterated dominance frontier."""

import runpy
from pathlib import Path

import hir

# Name your own file here, if you have done lab 2.
LAB_2 = runpy.run_path(str(Path(hir.__file__).parent / "2-dominators/solution.py"))


def slot_of(instruction: hir.Instruction, slots: dict[str, str]) -> str | None:
    """The promotable slot that a load or store accesses."""
    address = instruction["args"][0] if instruction["op"] in ("load", "store") else None
    return address if isinstance(address, str) and address in slots else None


def place_phis(function: hir.Function, slots: dict[str, str], frontiers: dict[str, list[str]]) -> dict[str, dict[str, hir.Instruction]]:
    """By block and slot, the phis that are needed, as yet without arguments."""
    phis: dict[str, dict[str, hir.Instruction]] = {label: {} for label in frontiers}
    # TODO: for each slot, a phi in every block of the iterated frontier of the blocks that store to it:
    #     {"op": "phi", "dest": f"{slot}.{label}", "type": slots[slot], "args": [], "labels": []}
    return phis


def promote(function: hir.Function) -> None:
    slots = hir.promotable_slots(function)
    parents = LAB_2["immediate_dominators"](function)
    phis = place_phis(function, slots, LAB_2["frontiers"](function, parents))
    replacements: dict[str, hir.Operand] = {}
    for block in function["blocks"]:  # in reverse postorder, so a block comes after its dominator
        # TODO: put phis[block["label"]] first, follow each slot's value through the block, drop the stores, note a
        # replacement for each load, and give the phis of the successors their arguments.
        pass
    # TODO: the slots themselves can go once nothing uses them.
    hir.replace_values(function, replacements)


if __name__ == "__main__":
    hir.run_pass(promote)
