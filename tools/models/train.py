#!/usr/bin/env python3
"""Trains the three branch models from labelled samples, and writes each with its card."""

import argparse
import csv
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "corpus"))
from recipe import PROJECTS, Word, words

# The groups that are ours, and not GraalSP's.
C_FEATURES = "test,constant,value,trips,callee,return,heuristic,switch,context"


@dataclass(frozen=True)
class Recipe:
    file: str
    predictor: str
    purpose: str
    arguments: tuple[str, ...]


RECIPES = [
    Recipe(
        "branch-parse.safetensors", "gnn-parse", "The graph network that predicts branches before inlining.", ("parse",)
    ),
    Recipe(
        "branch-context.safetensors",
        "gnn",
        "The graph network that corrects the parse network's predictions in functions that hold inlined branches.",
        ("context", "--parse=SEED/branch-parse.safetensors", "--members=2", "--epochs=4", "--weight-power=1"),
    ),
    Recipe(
        "branch-trees.json",
        "trees",
        "The baseline of `--predict=trees`: boosted trees on features like GraalSP's.",
        ("trees", f"--without={C_FEATURES}"),
    ),
]


@dataclass(frozen=True)
class Workshop:
    """A directory that has samples in training/, validation/ and test/, and that keeps what is trained from them."""

    hunch: Path
    directory: Path
    models: Path
    seed: int

    def run(self, *arguments: Word) -> str:
        result = subprocess.run(words([self.hunch, *arguments]), cwd=self.directory, stdout=subprocess.PIPE, text=True)
        if result.returncode:
            sys.exit(result.returncode)
        return result.stdout

    def train(self, file: str, arguments: Sequence[Word], samples: Sequence[Word] = ("training",)) -> Path:
        """Trains a model, unless it is there from the same command. Its log has the command and what that printed."""
        place = f"seed-{self.seed}"
        command = [
            "train",
            *(str(word).replace("SEED", place) for word in arguments),
            *words(samples),
            "--validate=validation",
            "--held-out=test",
            f"--seed={self.seed}",
            "-o",
            f"{place}/{file}",
        ]
        model = self.directory / place / file
        log, heading = model.with_suffix(".log"), f"$ hunch {' '.join(command)}\n"
        if not (log.exists() and log.read_text().startswith(heading)):
            print(f"training {model.name}", file=sys.stderr, flush=True)
            model.parent.mkdir(exist_ok=True)
            log.write_text(heading + self.run(*command))
        return model

    def evaluate(self, *arguments: Word) -> list[dict[str, str]]:
        return list(
            csv.DictReader(self.run("eval", f"--models={self.models}", "--format=csv", *arguments).splitlines())
        )


def open_workshop(description: str | None) -> Workshop:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--hunch", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="where label.py put the samples")
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    return Workshop(options.hunch.resolve(), options.work.resolve(), options.models.resolve(), options.seed)


def card(workshop: Workshop, recipe: Recipe, model: Path) -> str:
    log = [line for line in model.with_suffix(".log").read_text().splitlines() if not line.startswith("time:")]
    score = next(row for row in workshop.evaluate("validation") if row["predictor"] == recipe.predictor)
    return "\n".join(
        [
            f"# {recipe.file}",
            "",
            recipe.purpose,
            "",
            "| | |",
            "|---|---|",
            f"| Trained on | {', '.join(PROJECTS['training'])} |",
            f"| Tuned on | {', '.join(PROJECTS['validation'])} |",
            f"| Never trained or tuned on | {', '.join(PROJECTS['test'])} |",
            "| Labels | Branch counts from runs of the programs in `tools/corpus` |",
            f"| Made by | `make branch-models SEED={workshop.seed}` |",
            *(
                f"| Validation {name} | {score[name]} |"
                for name in ("miss rate", "probability error", "calibration error")
            ),
            "",
            "```",
            *log,
            "```",
            "",
            "Validation scores flatter a model, since those programs chose it. The test scores, the model's limits and the",
            "credits are in [docs/prediction.md](../docs/prediction.md).",
            "",
        ]
    )


def main() -> None:
    workshop = open_workshop(__doc__)
    trained = [workshop.train(recipe.file, recipe.arguments) for recipe in RECIPES]
    workshop.models.mkdir(exist_ok=True)
    for model in trained:
        shutil.copyfile(model, workshop.models / f".{model.name}").replace(workshop.models / model.name)
    for recipe, model in zip(RECIPES, trained):
        (workshop.models / model.name).with_suffix(".md").write_text(card(workshop, recipe, model))


if __name__ == "__main__":
    main()
