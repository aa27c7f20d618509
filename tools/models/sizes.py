"""Labels for the size forest: the bytes that inlining each call site adds, in modules of the training programs.

A site is measured by compiling its module with it inlined, and comparing its caller's and callee's size with a build that
inlines nothing. Sites that share no function do not affect each other's figures, so each build measures many.
"""

import json
import os
import random
import struct
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from count import step

Site = dict[str, Any]
MODULES, BUILDS, SMALLEST, LARGEST = 160, 3, 30_000, 400_000  # the last two are bytes of IR
AS_KEPT = ["-Os", "--disable-pass=sites", "--disable-pass=tables"]


def training_modules(work: Path) -> list[Path]:
    """A profile's sections are named for their modules."""
    names = set()
    for path in work.glob("profiles/fold-*/*.profile"):
        data, start = path.read_bytes(), 0
        while start < len(data):
            _, _, name, description, counters = struct.unpack_from("5Q", data, start)
            names.add(name)
            start += 8 * (5 + description + counters)
    paths = [work / "ir" / f"{name:016x}.hir" for name in sorted(names)]
    fitting = [path for path in paths if SMALLEST <= path.stat().st_size <= LARGEST]
    return random.Random(1).sample(fitting, min(MODULES, len(fitting)))


def function_bytes(hunch: Path, module: Path, sites: list[Site]) -> Counter[str]:
    """GCC's clones and cold parts count towards the function that they came from."""
    with tempfile.TemporaryDirectory() as name:
        step([hunch, *AS_KEPT, "--predict=backend", "--inline=none", "-fno-ipa-icf", "-c", module, "-o", "module.o",
              *(f"--inline-at={site['caller']}#{site['site']}" for site in sites)], Path(name))
        lines = step(["nm", "-S", "module.o"], Path(name)).decode().splitlines()
    sizes: Counter[str] = Counter()
    for fields in map(str.split, lines):
        if len(fields) == 4 and fields[2] in "tTW":
            sizes[fields[3].split(".")[0]] += int(fields[1], 16)
    return sizes


def take_independent(sites: list[Site]) -> list[Site]:
    used: set[str] = set()
    taken = []
    for site in sites:
        if not used & {site["caller"], site["callee"]}:
            used |= {site["caller"], site["callee"]}
            taken.append(site)
    return taken


def label_module(hunch: Path, models: Path, module: Path) -> list[Site]:
    listing = json.loads(step([hunch, *AS_KEPT, f"--models={models}", "--emit=sites", module], module.parent))
    waiting = random.Random(1).sample(listing["sites"], len(listing["sites"]))
    before = function_bytes(hunch, module, []) if waiting else Counter()
    labels = []
    for _ in range(BUILDS):
        batch = take_independent(waiting)
        if len(batch) < 2:
            break
        waiting = [site for site in waiting if site not in batch]
        after = function_bytes(hunch, module, batch)
        for site in batch:
            features = dict(zip(listing["features"], site["values"]))
            # When every call to a removable callee goes, so does the callee: each call is credited with its share.
            added = sum(after[name] - before[name] for name in (site["caller"], site["callee"])) - (
                features["callee can go"] * after[site["callee"]] / features["calls to callee"])
            labels.append({"values": site["values"], "label": int(added < 0), "weight": 1 + min(abs(added), 200) / 10})
    return labels


def label_sites(hunch: Path, work: Path, models: Path) -> list[Site]:
    kept = models / "size.sites"
    if not kept.exists():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            labels = [site for sites in pool.map(lambda path: label_module(hunch, models, path), training_modules(work)) for site in sites]
        kept.write_text(json.dumps(labels))
    return list(json.loads(kept.read_text()))
