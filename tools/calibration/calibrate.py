#!/usr/bin/env python3
"""Counts how often hunch bench calls a configuration different from itself, and finds a planted 5% slowdown.

Arguments that this script does not know go to `hunch bench`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_name("spin.c")
STEPS = 6_000_000


def trial(hunch: Path, seed: int, flags: list[str]) -> dict[str, str]:
    steps = {"original": STEPS, "same": STEPS, "slowed": STEPS * 105 // 100}
    command = [str(hunch), "bench", str(SOURCE), "--no-control", "--seed", str(seed), *flags]
    for name, count in steps.items():
        command += ["--config", f"{name}=-O1 -DSTEPS={count}"]
    output = subprocess.run([*command, "--json", "-"], check=True, capture_output=True, text=True).stdout
    return {result["configuration"]: result["verdict"] for result in json.loads(output)["results"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("--trials", type=int, default=40)
    options, flags = parser.parse_known_args()
    verdicts = [trial(options.hunch.resolve(), seed, flags) for seed in range(options.trials)]
    false_alarms = sum(verdict["same"] != "no measurable difference" for verdict in verdicts)
    found = sum(verdict["slowed"] == "slower" for verdict in verdicts)
    print(f"called different from itself: {false_alarms} of {options.trials} (at most 10% passes)")
    print(f"planted 5% slowdown found: {found} of {options.trials} (at least 90% passes)")
    return int(false_alarms > 0.1 * options.trials or found < 0.9 * options.trials)


if __name__ == "__main__":
    sys.exit(main())
