"""Runs a program of the corpus, and gives its regions with the instructions that each of them executed."""

import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tools/corpus"), str(ROOT / "tools/models")]
from corpus import Program, programs  # noqa: E402
from label import run_all, step  # noqa: E402

__all__ = ["ROOT", "Region", "Run", "profile", "programs", "read_regions"]
# Copies of a function share its counters, and what `heat` adds is not the program's.
UNCOPIED = [f"--disable-pass={name}" for name in ("specialise", "split", "recursion", "unroll", "heat")]


@dataclass(frozen=True)
class Region:
    size: float
    heat: float
    measured: float
    features: dict[str, float]


@dataclass(frozen=True)
class Run:
    project: str
    directory: Path  # holds the optimized modules, and their counts


def profile(hunch: Path, cache: Path, program: Program, options: Sequence[str], is_joined: bool) -> Run:
    """Counters go in after the whole pipeline, so the code that is counted is the code that is described."""
    directory = cache / f"{program.name}.{'joined' if is_joined else 'apart'}"
    if directory.exists():
        return Run(program.project, directory)
    cache.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(dir=cache))
    emit: list[str | Path] = [hunch, "-O2", "-w", "--emit=ir", *UNCOPIED, *options, *program.compile_flags]
    if is_joined:
        step([*emit, "--passes=dead-symbols", *program.sources, "-o", "0.hir"], work)
        (work / "0.hir").write_bytes(step([*emit, "0.hir"], work))
    else:
        for number, source in enumerate(program.sources):
            step([*emit, "-c", source, "-o", f"{number}.hir"], work)
    step([hunch, "--passes=probes,counters", "-fprofile-generate=counts", *sorted(work.glob("*.hir")), "-o", "counting",
          *program.link_flags], work)
    run_all(program, work / "counting")
    (work / "counting").unlink()
    return Run(program.project, work.rename(directory))


def read_regions(hunch: Path, run: Run, *options: str) -> list[Region]:
    regions = []
    for module in sorted(run.directory.glob("*.hir")):
        listing = json.loads(step([hunch, "-O2", "--passes=", "--emit=regions", "-fprofile-use=counts", *options, module],
                                  run.directory))
        regions += [Region(item["size"], item["heat"], item["measured"], dict(zip(listing["features"], item["values"])))
                    for item in listing["regions"] if item["size"]]
    return regions
