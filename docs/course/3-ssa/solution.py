"""A pass that turns stack slots into SSA values, with phis on the iterated dominance frontier."""

import runpy
from pathlib import Path

import hir

LAB_2 = runpy.run_path(str(Path(hir.__file__).parent / "2-dominators/solution.py"))


def slot_of(instruction: hir.Instruction, slots: dict[str, str]) -> str | None:
    """The promotable slot that a load or store accesses."""
    address = instruction["args"][0] if instruction["op"] in ("load", "store") else None
    return address if isinstance(address, str) and address in slots else None


def place_phis(function: hir.Function, slots: dict[str, str], frontiers: dict[str, list[str]]) -> dict[str, dict[str, hir.Instruction]]:
    """By block and slot, the phis that are needed, as yet without arguments."""
    phis: dict[str, dict[str, hir.Instruction]] = {label: {} for label in frontiers}
    for slot, kind in slots.items():
        pending = [block["label"] for block in function["blocks"]
                   if any(store["op"] == "store" and slot_of(store, slots) == slot for store in block["instructions"])]
        while pending:
            for label in frontiers[pending.pop()]:
                if slot not in phis[label]:
                    phis[label][slot] = {"op": "phi", "dest": f"{slot}.{label}", "type": kind, "args": [], "labels": []}
                    pending.append(label)
    return phis


def promote(function: hir.Function) -> None:
    slots = hir.promotable_slots(function)
    parents = LAB_2["immediate_dominators"](function)
    phis = place_phis(function, slots, LAB_2["frontiers"](function, parents))
    undefined: dict[str, hir.Operand] = {slot: {"type": kind, "undefined": True} for slot, kind in slots.items()}
    replacements = dict(undefined)
    at_end: dict[str, dict[str, hir.Operand]] = {}
    for block in function["blocks"]:  # in reverse postorder, so a block comes after its dominator
        label = block["label"]
        values = at_end[label] = dict(at_end[parents[label]] if label in parents else undefined)
        values.update({slot: phi["dest"] for slot, phi in phis[label].items()})
        kept = list(phis[label].values())
        for instruction in block["instructions"]:
            slot = slot_of(instruction, slots)
            if not slot:
                kept.append(instruction)
            elif instruction["op"] == "load":
                replacements[instruction["dest"]] = values[slot]
            else:
                values[slot] = instruction["args"][1]
        block["instructions"] = kept
        for target in kept[-1].get("labels", []):
            for slot, phi in phis[target].items():
                phi["args"].append(values[slot])
                phi["labels"].append(label)
    hir.replace_values(function, replacements)


if __name__ == "__main__":
    hir.run_pass(promote)
