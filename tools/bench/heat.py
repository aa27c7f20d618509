#!/usr/bin/env python3
"""Scores hunch's estimates of heat: how much of each test program's run falls in the code that is expected to be hottest."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools/corpus"))
import corpus  # noqa: E402
from counting import count_functions  # noqa: E402

SHARES_OF_CODE = (0.1, 0.25, 0.5)


def covered(heat: Mapping[str, float], executed: Counter[str], sizes: Counter[str], share: float) -> float:
    """Takes functions by their heat for each byte, and the last one in proportion."""
    room, found = share * sizes.total(), 0.0
    for name in sorted(sizes, key=lambda name: -heat.get(name, 0) / sizes[name]):
        found += executed[name] * min(max(room / sizes[name], 0), 1)
        room -= sizes[name]
    return found / executed.total()


def score(hunch: Path, predictor: str, program: corpus.Program) -> tuple[list[float], list[float]]:
    """What the estimates cover, and what the true counts would."""
    with tempfile.TemporaryDirectory() as directory:
        executable, remarks = Path(directory) / "program", Path(directory) / "remarks.json"
        subprocess.run([hunch, "-O2", "-w", f"--predict={predictor}", f"--remarks={remarks}", *program.compile_flags,
                        *program.sources, "-o", executable, *program.link_flags], check=True)
        messages = [remark["message"] for remark in json.loads(remarks.read_text())["remarks"] if remark["pass"] == "heat"]
        executed, sizes = count_functions(program, executable)
    expected = {match[1]: float(match[2]) for message in messages if (match := re.match(r"'(.+)' .* take (\S+)%", message))}
    return ([covered(expected, executed, sizes, share) for share in SHARES_OF_CODE],
            [covered(executed, executed, sizes, share) for share in SHARES_OF_CODE])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--predict", default="gnn")
    options = parser.parse_args()
    scores = [score(options.hunch.resolve(), options.predict, program) for program in corpus.programs("test")]
    print("| Functions ranked by |", *(f"Hottest {share:.0%} of the code |" for share in SHARES_OF_CODE))
    print("|---" * (len(SHARES_OF_CODE) + 1) + "|")
    for name, rows in zip((f"`{options.predict}`", "The true counts"), zip(*scores)):
        print(f"| {name} |", *(f"{statistics.mean(column):.0%} |" for column in zip(*rows)))


if __name__ == "__main__":
    main()
