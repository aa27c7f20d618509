#!/usr/bin/env python3
"""Prints the tables of docs/prediction.md and docs/training.md: test scores, the ablation and the learning curve."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from train import Workshop, open_workshop

# Each differs from the parse network in one way.
VARIANTS = {
    "another seed": ["parse"],
    "the paper's features, layers and loss": ["parse", "--paper", "--epochs=20"],
    "the paper's features and layers, weight power 0.5": ["parse", "--paper", "--epochs=20", "--weight-power=0.5"],
    "no comparison kinds, constants or null tests": ["parse", "--without=test,constant"],
    "no kinds of values": ["parse", "--without=value"],
    "no trip counts": ["parse", "--without=trips"],
    "no callee kinds or returned constants": ["parse", "--without=callee,return"],
    "no edge kinds or regions": ["parse", "--without=edge,region"],
    "no Wu-Larus votes": ["parse", "--without=heuristic"],
    "undirected edges": ["parse", "--directed=0"],
    "no residual links": ["parse", "--residual=0"],
    "GraphNorm": ["parse", "--graph-norm=1"],
    "1 layer": ["parse", "--layers=1"],
    "8 layers": ["parse", "--layers=8"],
    "one network of width 64, not an ensemble": ["parse", "--members=1", "--width=64"],
    "no block features": ["parse", "--without=block"],
    "the paper's weights (power 1)": ["parse", "--weight-power=1"],
    "no dropout": ["parse", "--dropout=0"],
    "no calibration": ["parse", "--calibrate=0"],
    "boosted trees on all features": ["trees", "--trees=150", "--depth=4"],
}
ALSO_TESTED = {
    "the paper's features, layers and loss": "paper's network",
    "boosted trees on all features": "trees on all features",
}
CURVE_SHARES = (16, 8, 4, 2)
CURVE_DRAWS = 3
SCORES = ["miss rate", "probability error", "calibration error"]


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"## {title}\n\n| {' | '.join(heading)} |\n|---|{'--:|' * (len(heading) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def print_evaluation(title: str, rows: list[dict[str, str]]) -> None:
    # CSV puts a quote before a minus sign, for the sake of spreadsheets.
    print_table(title, list(rows[0]), ([cell.lstrip("'") for cell in row.values()] for row in rows))


def train_variant(workshop: Workshop, name: str) -> Path:
    arguments = VARIANTS[name]
    if name == "another seed":
        workshop = Workshop(workshop.hunch, workshop.directory, workshop.models, workshop.seed + 1)
    extension = "json" if arguments[0] == "trees" else "safetensors"
    return workshop.train(
        f"variant{''.join(arguments[1:]).replace('=', '-')}-{arguments[0]}.{extension}", [*arguments, "--quiet"]
    )


def score_of(workshop: Workshop, model: Path, split: str) -> dict[str, str]:
    return next(row for row in workshop.evaluate(split, f"--also=variant={model}") if row["predictor"] == "variant")


def report_test_scores(workshop: Workshop) -> None:
    also = [f"--also={row}={train_variant(workshop, name)}" for name, row in ALSO_TESTED.items()]
    for branches in ("gcc", "all", "inlined", "switches"):
        print_evaluation(
            f"Test programs, --branches={branches}", workshop.evaluate("test", f"--branches={branches}", *also)
        )
    for view in ("programs", "confidence"):
        print_evaluation(f"Test programs, --show={view}", workshop.evaluate("test", "--branches=gcc", f"--show={view}"))
    for splits in (["training"], ["validation"], ["test"], ["training", "validation", "test"]):
        print_evaluation(f"Size of {', '.join(splits)}", workshop.evaluate(*splits, "--show=corpus"))


def report_ablation(workshop: Workshop) -> None:
    models = {"the parse network": workshop.models / "branch-parse.safetensors"}
    models |= {name: train_variant(workshop, name) for name in VARIANTS}
    scores = {name: score_of(workshop, model, "validation") for name, model in models.items()}
    print_table(
        "Ablation on the validation programs",
        ["model", *SCORES],
        ([name, *(score[column] for column in SCORES)] for name, score in scores.items()),
    )


def curve_point(workshop: Workshop, draws: dict[Path, list[Path]]) -> list[str]:
    """Takes each model with the samples that it was trained on."""
    sizes = [
        int(workshop.evaluate(*samples, "--show=corpus")[0]["distinct executed branches"]) for samples in draws.values()
    ]
    cells = [str(len(next(iter(draws.values())))), f"{sum(sizes) // len(sizes):,}"]
    for split in ("validation", "test"):
        rates = [float(score_of(workshop, model, split)["miss rate"].rstrip("%")) for model in draws]
        spread = f" ({min(rates):.1f}-{max(rates):.1f})" if len(rates) > 1 else ""
        cells.append(f"{sum(rates) / len(rates):.1f}%{spread}")
    return cells


def report_learning_curve(workshop: Workshop) -> None:
    everything = sorted(
        path.relative_to(workshop.directory) for path in (workshop.directory / "training").glob("*.samples")
    )
    orders = [
        random.Random(f"{workshop.seed} {draw}").sample(everything, len(everything)) for draw in range(CURVE_DRAWS)
    ]
    rows = []
    for share in CURVE_SHARES:
        subsets = [order[: round(len(order) / share)] for order in orders]
        rows.append(
            curve_point(
                workshop,
                {
                    workshop.train(f"curve-{share}-{draw}.safetensors", ["parse", "--quiet"], subset): subset
                    for draw, subset in enumerate(subsets)
                },
            )
        )
    rows.append(curve_point(workshop, {workshop.models / "branch-parse.safetensors": everything}))
    print_table("Learning curve", ["programs", "executed branches", "validation miss rate", "test miss rate"], rows)


def main() -> None:
    workshop = open_workshop(__doc__)
    report_test_scores(workshop)
    report_learning_curve(workshop)
    report_ablation(workshop)


if __name__ == "__main__":
    main()
