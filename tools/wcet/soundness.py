#!/usr/bin/env python3
"""Checks bounds against a count of what really runs: for the real-time programs, or for random firmware."""

import argparse
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from analysis import MEMORIES, PROGRAMS, ROOT
from count import build_stepper, count
from firmware import write_firmware
from generate import has_single_path

LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"]
POLICIES = ["none", "size:30", "size:100", "backend"]
CODE_FLAGS = [["-fno-pie", "-no-pie"], ["-fstack-protector-all"], ["-ffunction-sections", "-Wl,--gc-sections"], ["-fno-plt"], ["-mavx"]]
SINGLE_PATH_SLACK = 1.03  # over what --observe finds, which charges a library its bound


@dataclass
class Case:
    name: str
    memory: str
    is_single_path: bool
    arguments: list[str]
    machine: dict[str, Any]
    steps: list[list[str]] = field(default_factory=list)  # commands that come first
    may_be_refused: bool = False
    must_be_tight: bool = False


@dataclass
class Result:
    memory: str
    is_single_path: bool
    ratios: list[float] = field(default_factory=list)  # of the bound to the count, for each task
    observed_ratios: list[float] = field(default_factory=list)  # and to what --observe finds, on all of the inputs
    fault: str | None = None


def shipped_machine() -> dict[str, Any]:
    machine: dict[str, Any] = json.loads((ROOT / "models" / "machine.json").read_text())
    return machine


def realtime_case(_: Path, number: int, __: Path) -> Case:
    source, variant = PROGRAMS[number // len(MEMORIES)], number // len(MEMORIES) + number
    flags = [LEVELS[variant % len(LEVELS)], f"--inline={POLICIES[variant % len(POLICIES)]}"]
    memory, is_single_path = MEMORIES[number % len(MEMORIES)], "Single path." in source.read_text().splitlines()[0]
    return Case(source.stem, memory, is_single_path, [str(source), *flags], shipped_machine(),
                must_be_tight=is_single_path and memory == "scratchpad")


def random_case(hunch: Path, seed: int, directory: Path) -> Case:
    """Small caches make the evictions that a short program would not meet in 2 KB."""
    chance, firmware = random.Random(-seed), write_firmware(seed, directory)
    case = Case(f"seed {seed}", chance.choice(MEMORIES), has_single_path(seed), [], shipped_machine(), [], firmware.may_be_refused)
    case.machine["flash"].update(cache_bytes=chance.choice([256, 512, 1024, 2048]), ways=chance.choice([1, 2, 2, 4]))
    case.machine["scratchpad"]["bytes"] = 1 << 20
    flags = ["-w", chance.choice(LEVELS), "--facts=loops.facts", *(flag for each in CODE_FLAGS if chance.random() < 0.2 for flag in each)]
    inputs = [name for name in firmware.sources if name.endswith(".c")]
    if chance.random() < 0.1:
        case.steps += [[str(hunch), "--objective=wcet", *flags, "-c", name, "-o", f"{name}.o"] for name in inputs]
        case.steps.append(["ar", "qcs", "libboard.a", f"{inputs[-1]}.o"])
        inputs = [f"{name}.o" for name in inputs[:-1]] + ["libboard.a"]
    if firmware.plain:
        case.steps.append(["gcc", "-O1", "-c", "plain.c"])
        inputs.append("plain.o")
    if firmware.vendor:
        case.steps.append(["gcc", "-O1", "-fPIC", "-shared", "vendor.c", "-o", "libvendor.so"])
        inputs += ["-L.", "-lvendor", f"-Wl,-rpath,{directory}"]
    policy = [] if chance.random() < 0.03 else [f"--inline={chance.choice(POLICIES)}"]
    case.arguments = [*inputs, *flags, *policy, *firmware.link_flags, *(f"--entry={task}" for task in firmware.tasks)]
    return case


def compare(case: Case, findings: list[dict[str, Any]], stepper: Path, program: Path) -> Result:
    result = Result(case.memory, case.is_single_path)
    counts = count(stepper, program, [task["entry"] for task in findings], case.machine)
    for task in findings:
        bound, real = task["wcet_cycles"], counts[task["entry"]]
        result.ratios.append(bound / getattr(real, case.memory))
        result.observed_ratios.append(bound / task["observed_cycles"])
        if result.ratios[-1] < 1:
            result.fault = f"the bound of {task['entry']} is {bound}, but {real} ran"
        elif task["stack_bytes"] is not None and task["stack_bytes"] < real.stack_bytes:
            result.fault = f"the stack of {task['entry']} is bounded at {task['stack_bytes']}, but {real} ran"
        elif case.must_be_tight and bound > SINGLE_PATH_SLACK * task["observed_cycles"]:
            result.fault = f"the one path of {task['entry']} is bounded at {bound}, but takes {task['observed_cycles']}"
    return result


def check(hunch: Path, stepper: Path, is_random: bool, keep: Path | None, number: int) -> Result:
    """--observe checks each fact and each inferred count on the way."""
    with tempfile.TemporaryDirectory() as name:
        directory = keep or Path(name)
        case = (random_case if is_random else realtime_case)(hunch, number, directory)
        (directory / "machine.json").write_text(json.dumps(case.machine))
        analysis = [str(hunch), "wcet", *case.arguments, "-lm", "--observe", f"--memory={case.memory}", "--machine=machine.json",
                    "--json", "findings.json", "-o", "program"]
        for command in [*case.steps, analysis]:
            run = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")
            if run.returncode:
                break
        if not run.returncode:
            findings = json.loads((directory / "findings.json").read_text())
            result = compare(case, findings.get("tasks", [findings]), stepper, directory / "program")
        else:
            is_refusal = run.returncode == 1 and case.may_be_refused and ("no stated cost" in run.stderr or "indirect call" in run.stderr)
            result = Result(case.memory, case.is_single_path, fault=None if is_refusal else run.stderr)
    if result.fault:
        print(f"{case.name}: {shlex.join(command)}\n{result.fault}", file=sys.stderr)
    return result


def print_summary(results: list[Result]) -> None:
    print("| memory | paths | analyses | least, over the count | median, over `--observe` | most |\n|---|---|--:|--:|--:|--:|")
    for memory in MEMORIES:
        for is_single_path in True, False:
            group = [result for result in results if (result.memory, result.is_single_path) == (memory, is_single_path)]
            observed = [ratio for result in group for ratio in result.observed_ratios]
            if observed:
                print(f"| {memory} | {'one' if is_single_path else 'many'} | {len(observed)} "
                      f"| {min(ratio for result in group for ratio in result.ratios):.3f} "
                      f"| {statistics.median(observed):.3f} | {max(observed):.3f} |")
    print(f"\n{sum(bool(result.fault) for result in results)} faults in {sum(len(result.ratios) for result in results)} analyses of "
          f"{len(results)} programs, of which {sum(not result.ratios and not result.fault for result in results)} were rightly refused")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("--random", type=int, metavar="COUNT", help="check this many random programs instead, of four tasks each")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="build there, to study one seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    numbers = range(options.first_seed, options.first_seed + options.random) if options.random else range(len(PROGRAMS) * len(MEMORIES))
    with tempfile.TemporaryDirectory() as directory, ProcessPoolExecutor(options.jobs) as pool:
        keep = options.keep and options.keep.resolve()
        check_one = partial(check, options.hunch.resolve(), build_stepper(Path(directory)), bool(options.random), keep)
        results = list(pool.map(check_one, numbers))
    print_summary(results)
    return int(any(result.fault for result in results))


if __name__ == "__main__":
    sys.exit(main())
