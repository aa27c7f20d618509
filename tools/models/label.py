"""Turns the profiles that count.py left into labelled samples, a directory for each fold and one for the test applications."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from count import PIPELINE, StepFailed, step
from recipe import DRIVERS, Word

# uthash is all macros, so its branches stand in the driver.
MACRO_PROGRAMS = ("uthash-table", "uthash-lists")
# The programs with several files that are also seen whole, as under -flto.
JOINED = ("gunzip gzip objtool ocaml-compiler ocaml-lex readline xarray backtrace-lines backtrace-zlib libiberty-demangle "
          "libiberty-symbol-tables gnulib-dfa gnulib-regex newlib-print newlib-regex newlib-math-double").split()


@dataclass(frozen=True)
class Labeller:
    hunch: Path
    work: Path

    def profiles(self) -> list[Path]:
        return sorted(path for path in self.work.glob("profiles/*/*") if path.suffix in (".profile", ".tests"))

    def collect(self, profile: Path, output: Path, *options: Word) -> None:
        if output.exists():
            return
        output.parent.mkdir(parents=True, exist_ok=True)
        dump = profile.with_suffix(".gcc")
        step([self.hunch, "train", "collect", *PIPELINE, *options, self.work / "ir", f"-fprofile-use={profile}", "-o", output,
              *([] if profile.stem in MACRO_PROGRAMS else [f"--skip={DRIVERS}"]), *["--tests"] * (profile.suffix == ".tests"),
              *[f"--gcc-dump={dump}"] * dump.exists()], self.work)

    def label(self, kind: str, options: Callable[[Path], Sequence[Word]], apart: bool = True, joined: bool = False) -> None:
        """Fills WORK/KIND. `options` gives those for each profile."""
        def label_one(profile: Path) -> None:
            output = self.work / kind / profile.parent.name / f"{profile.stem}.samples"
            if apart:
                self.collect(profile, output, *options(profile))
            if joined and (profile.stem in JOINED or profile.parent.name == "test"):
                self.collect(profile, output.with_suffix(".joined.samples"), *options(profile), "-flto", "--inline=none")

        print(f"labelling {kind}", file=sys.stderr, flush=True)
        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(label_one, self.profiles()))
        except StepFailed as failure:
            sys.exit(f"error: {failure}")

    def label_branches(self) -> None:
        self.label("branches", lambda _: ["--only=branches", "--predict=backend"])

    def models_for(self, profile: Path, folds: Path, whole: Path) -> str:
        """Each fold is seen by the models that never trained on it, as a user's program will be."""
        return f"--models={whole if profile.parent.name == 'test' else folds / profile.parent.name}"
