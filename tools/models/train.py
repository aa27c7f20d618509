#!/usr/bin/env python3
"""Trains the branch models, the heat network and the inlining forests from count.py's profiles, and writes their cards.

Each learns from what the earlier ones predict. What is finished stays in the work directory, so an interrupted run resumes.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import sizes
from label import Labeller
from recipe import FOLDS, PROJECTS, Word, words

PARSE = ["parse", "--epochs=5", "--weight-decay=0.5"]
CONTEXT = ["context", "--epochs=4", "--weight-decay=0.5", "--fresh=50"]
HEAT = ["heat", "--epochs=6", "--weight-decay=0.5", "--weight-power=0.7", "--word-width=8"]
# The baseline leaves out the groups that are ours, and not GraalSP's.
TREES = ["trees", "--trees=100", "--weight-power=1",
         "--without=test,constant,value,trips,callee,return,heuristic,switch,context,facts,summary,loop,chain"]
# A few sites give most of the speed. Large leaves each hold some, so that they vote by the mean gain, not the usual one.
FOREST_SHAPES: dict[str, list[str]] = {"speed": ["--depth=6", "--leaf=150"], "size": []}
PURPOSES = {
    "branch-parse.safetensors": "The graph network that predicts branches before inlining.",
    "branch-context.safetensors": "The graph network that corrects the parse network in functions that hold inlined branches.",
    "branch-trees.json": "The baseline of `--predict=trees`: boosted trees on features like GraalSP's.",
    "heat.safetensors": "The graph network that predicts each region's share of the run.",
    "inline-speed.json": "The forest that decides call sites at `-O2` and `-O3`.",
    "inline-size.json": "The forest that decides call sites at `-Os` and in cold functions.",
}


@dataclass(frozen=True)
class Workshop:
    hunch: Path
    work: Path
    seed: int

    @property
    def models(self) -> Path:
        """Has this seed's models, and in fold-N/ those that left that fold out."""
        return self.work / f"seed-{self.seed}"

    def run(self, *arguments: Word) -> str:
        result = subprocess.run(words([self.hunch, *arguments]), cwd=self.work, stdout=subprocess.PIPE, text=True)
        if result.returncode:
            sys.exit(result.returncode)
        return result.stdout

    def make(self, file: str, *command: Word) -> str:
        """Makes a model, unless it is there from the same command. Returns that command and what it printed."""
        log = self.models / f"{file}.log"
        command = (*command, "-o", f"{self.models.name}/{file}")
        heading = f"$ hunch {' '.join(words(command))}\n"
        if not (log.exists() and log.read_text().startswith(heading)):
            print(f"training {file}", file=sys.stderr, flush=True)
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(heading + self.run(*command))
        return log.read_text()

    def train(self, file: str, arguments: Sequence[str], samples: str = "branches") -> str:
        return self.make(file, "train", *arguments, *(f"--fold={samples}/{fold}" for fold in FOLDS), "--quiet", f"--seed={self.seed}",
                         f"--fold-models={(self.models / file).parent.relative_to(self.work)}")

    def evaluate(self, *arguments: Word) -> list[dict[str, str]]:
        return list(csv.DictReader(self.run("eval", f"--models={self.models}", "--format=csv", *arguments).splitlines()))

    def label_with_models(self, kind: str, wants_sites: bool) -> str:
        labeller, directory = Labeller(self.hunch, self.work), f"{self.models.name}/{kind}"

        def options(profile: Path) -> list[str]:
            sites = self.work / directory / profile.parent.name / f"{profile.stem}.sites"
            return ["--only=heat", labeller.models_for(profile, self.models, self.models), *[f"--sites={sites}"] * wants_sites]

        labeller.label(directory, options, joined=not wants_sites)
        return directory

    def train_networks(self) -> None:
        Labeller(self.hunch, self.work).label_branches()
        self.train("branch-parse.safetensors", PARSE)
        self.train("branch-context.safetensors", CONTEXT)
        self.train("heat.safetensors", HEAT, self.label_with_models("regions", False))

    def train_trees(self) -> None:
        self.make("branch-trees.json", "train", *TREES, *(f"branches/{fold}" for fold in FOLDS), f"--seed={self.seed}")

    def train_forests(self) -> None:
        directory = self.work / self.label_with_models("sites", True)
        labels = {"speed": [site for path in sorted(directory.glob("fold-*/*.sites")) for site in json.loads(path.read_text())["sites"]],
                  "size": sizes.label_sites(self.hunch, self.work, self.models)}
        for objective, sites in labels.items():
            (self.models / f"{objective}.labels").write_text(json.dumps({"format": "hunch-inline-labels", "version": 2, "sites": sites}))
            self.make(f"inline-{objective}.json", "forest", f"{self.models.name}/{objective}.labels", *FOREST_SHAPES[objective])

    def card(self, file: str) -> str:
        log = (self.models / f"{file}.log").read_text().splitlines()
        table = [line for line in log if line.startswith("|")]
        return "\n".join([
            f"# {file}", "", PURPOSES[file], "", "| | |", "|---|---|",
            *(f"| Trained on, {fold} | {', '.join(projects)} |" for fold, projects in FOLDS.items()),
            f"| Never trained or tuned on | {', '.join(PROJECTS['test'])} |",
            f"| Made by | `make models SEED={self.seed}` |", "", "```",
            *(line for line in log if line and not line.startswith(("time:", "|"))), "```", "", *table, *[""] * bool(table),
            "These scores chose the model's settings, and so flatter it. The method is in",
            "[docs/training.md](../docs/training.md), which leads to the test scores.", ""])


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--hunch", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--work", type=lambda path: Path(path).resolve(), required=True, help="where count.py put the profiles")
    return parser


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    workshop = Workshop(options.hunch, options.work, options.seed)
    workshop.train_networks()
    workshop.train_forests()
    workshop.train_trees()
    options.models.mkdir(exist_ok=True)
    for file in PURPOSES:
        shutil.copyfile(workshop.models / file, options.models / f".{file}").replace(options.models / file)
        (options.models / file).with_suffix(".md").write_text(workshop.card(file))


if __name__ == "__main__":
    main()
