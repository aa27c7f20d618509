#!/usr/bin/env python3
"""Measures what inlining each call site of the training programs is worth, and trains the speed and size forests.

A site is measured by building the program with it inlined, and comparing the instructions that its caller and callee
execute (counted by Valgrind) and their size with a build that inlines nothing. Sites that share no function do not
affect each other's figures, so each build measures many. Measurements are cached, so an interrupted run resumes.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools/corpus"))
import corpus  # noqa: E402
from counting import count_functions  # noqa: E402

Site = dict[str, Any]
# A site is worth inlining if each 1% of the program's size that it adds saves this many % of the instructions run.
EXCHANGE_RATE = 0.12
# Rarely decisive sites still count, and one decisive site must not drown out the others.
LEAST_WEIGHT, MOST_WEIGHT = 2e-5, 2e-2
# A few sites give most of the speed. Large leaves each hold some, so that they vote by the mean gain, not the usual one.
SHAPES: dict[str, list[str]] = {"speed": ["--depth=5", "--leaf=80"], "size": []}
# These passes would rename callers, or make the calls differ from the ones that were measured.
AS_WRITTEN = [f"--disable-pass={name}" for name in ("unreached", "specialise", "split")]


def run(*command: object, **options: Any) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True,
                          errors="replace", **options).stdout


def measure(hunch: Path, program: corpus.Program, module: Path, sites: list[Site]) -> tuple[Counter[str], Counter[str]]:
    executable = module.with_suffix("")
    forced = [f"--inline-at={site['caller']}#{site['site']}" for site in sites]
    run(hunch, "-O2", "--predict=backend", "--inline=none", "-fno-ipa-icf", *forced, module, "-o", executable,
        *program.link_flags)
    return count_functions(program, executable)


def take_independent(sites: list[Site]) -> list[Site]:
    used: set[str] = set()
    taken = []
    for site in sites:
        if not used & {site["caller"], site["callee"]}:
            used |= {site["caller"], site["callee"]}
            taken.append(site)
    return taken


def measure_program(options: argparse.Namespace, program: corpus.Program) -> list[Site]:
    cached = options.cache / f"{program.name}.json"
    if cached.exists():
        return json.loads(cached.read_text())
    module = options.cache / f"{program.name}.hir"
    run(options.hunch, "-O2", "-w", "--emit=ir", "--passes=dead-symbols", *program.compile_flags, *program.sources,
        "-o", module)
    measured: list[Site] = []
    if module.stat().st_size <= options.largest:
        with tempfile.TemporaryDirectory() as directory:
            scratch = Path(directory) / "program.hir"
            scratch.symlink_to(module)
            waiting = json.loads(run(options.hunch, "-O2", "--predict=backend", "--emit=sites", module))["sites"]
            executed, sizes = measure(options.hunch, program, scratch, [])
            # Sites that run go first: they are the ones whose worth is hard to guess.
            random.Random(1).shuffle(waiting)
            waiting.sort(key=lambda site: not (executed[site["caller"]] and executed[site["callee"]]))
            for _ in range(options.builds):
                batch = take_independent(waiting)
                if len(batch) < 3 and measured or not batch:
                    break
                waiting = [site for site in waiting if site not in batch]
                new_executed, new_sizes = measure(options.hunch, program, scratch, batch)
                for site in batch:
                    pair = site["caller"], site["callee"]
                    measured.append({"caller": pair[0], "site": site["site"],
                                     "saved": sum(executed[f] - new_executed[f] for f in pair) / executed.total(),
                                     "bytes": sum(new_sizes[f] - sizes[f] for f in pair),
                                     "callee_bytes": new_sizes[pair[1]], "all_bytes": sizes.total()})
    cached.with_suffix(".partial").write_text(json.dumps(measured))
    cached.with_suffix(".partial").rename(cached)
    print(f"{program.name}: {len(measured)} sites", file=sys.stderr, flush=True)
    return measured


def label_program(options: argparse.Namespace, name: str, measured: list[Site]) -> dict[str, list[Site]]:
    """Joins the measurements to the features that the current networks give."""
    listing = json.loads(run(options.hunch, "-O2", *AS_WRITTEN, "--emit=sites", options.cache / f"{name}.hir"))
    described = {(site["caller"], site["site"]): dict(zip(listing["features"], site["values"])) for site in listing["sites"]}
    labels: dict[str, list[Site]] = {"speed": [], "size": []}
    for site in measured:
        features = described[site["caller"], site["site"]]
        # When every call to a removable callee goes, so does the callee: each call is credited with its share.
        added = site["bytes"] - features["callee can go"] * site["callee_bytes"] / features["calls to callee"]
        worth = site["saved"] - EXCHANGE_RATE * added / site["all_bytes"]
        values = list(features.values())
        labels["speed"].append({"values": values, "label": int(worth > 0),
                                "weight": min(abs(worth) + LEAST_WEIGHT, MOST_WEIGHT) / LEAST_WEIGHT})
        labels["size"].append({"values": values, "label": int(added < 0), "weight": 1 + min(abs(added), 200) / 10})
    return labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--cache", type=Path, default=ROOT / "build/inlining")
    parser.add_argument("--models", type=Path, default=ROOT / "models")
    parser.add_argument("--builds", type=int, default=5, help="at most this many builds of each program")
    parser.add_argument("--largest", type=int, default=3_300_000, help="skip programs with more bytes of IR")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cached-only", action="store_true", help="train on what has been measured so far")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    programs = [program for program in corpus.programs("training")
                if not options.cached_only or (options.cache / f"{program.name}.json").exists()]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda program: measure_program(options, program), programs))
    used = {program.name: sites for program, sites in zip(programs, results) if sites}
    labelled = [label_program(options, name, sites) for name, sites in used.items()]
    card = [(Path(__file__).parent / "card.md").read_text().format(programs=", ".join(used), rate=EXCHANGE_RATE)]
    for objective in ("speed", "size"):
        sites = [site for labels in labelled for site in labels[objective]]
        path = options.cache / f"{objective}.labels"
        path.write_text(json.dumps({"format": "hunch-inline-labels", "version": 1, "sites": sites}))
        scores = run(options.hunch, "forest", path, *SHAPES[objective], "-o", options.models / f"inline-{objective}.json")
        card.append(f"## inline-{objective}.json\n\n{sum(site['label'] for site in sites)} yes among {scores}")
    (options.models / "inline-speed.md").write_text("\n".join(card))


if __name__ == "__main__":
    main()
