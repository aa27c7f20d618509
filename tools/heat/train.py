#!/usr/bin/env python3
"""Fits the heat model to the training programs, each compiled both file by file and joined into one module."""

import argparse
import json
import math
import os
import statistics
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import mul
from pathlib import Path

from regions import ROOT, Region, profile, programs, read_regions

# Inlining follows a plain rule, so that the labels do not depend on the model that they train.
PIPELINE = ["--inline=size:60", "--heat=branches"]
MOST_HEAT = 30  # or a few tiny loops would decide the fit
RIDGE = 0.5  # on the weights of standardised features
STEPS = 60


def fit(columns: Sequence[Sequence[float]], targets: Sequence[float], weights: Sequence[float]) -> list[float]:
    """Poisson regression by gradient descent. The first column is all ones, and its coefficient is not shrunk."""
    rows = list(zip(*columns))
    coefficients, pace, best = [0.0] * len(columns), 0.1, math.inf
    kept, slope = coefficients, coefficients
    for _ in range(STEPS):
        logarithms = [sum(map(mul, row, coefficients)) for row in rows]
        loss = sum(weight * (math.exp(value) - target * value) for weight, value, target in zip(weights, logarithms, targets))
        loss += RIDGE / 2 * sum(value * value for value in coefficients[1:])
        if loss < best:
            errors = [weight * (math.exp(value) - target) for weight, value, target in zip(weights, logarithms, targets)]
            slope = [sum(map(mul, column, errors)) + RIDGE * value * (index > 0)
                     for index, (column, value) in enumerate(zip(columns, coefficients))]
            kept, best, pace = coefficients, loss, pace * 1.2
        else:
            pace /= 2
        coefficients = [value - pace * change for value, change in zip(kept, slope)]
    return kept


def train(runs: Sequence[tuple[str, list[Region]]]) -> dict[str, object]:
    """A project weighs the square root of its number of runs, and within a run a region the square root of its size."""
    run_counts = Counter(project for project, _ in runs)
    targets: list[float] = []
    weights: list[float] = []
    for project, regions in runs:
        average = sum(region.measured for region in regions) / sum(region.size for region in regions)
        whole = sum(math.sqrt(region.size) for region in regions) * math.sqrt(run_counts[project])
        targets += [min(region.measured / region.size / average, MOST_HEAT) for region in regions]
        weights += [math.sqrt(region.size) / whole for region in regions]
    features = {name: [region.features[name] for _, regions in runs for region in regions] for name in runs[0][1][0].features}
    scales = [(statistics.fmean(column), statistics.pstdev(column) or 1) for column in features.values()]
    columns = [[(value - mean) / spread for value in column] for column, (mean, spread) in zip(features.values(), scales)]
    total = sum(weights)
    bias, *fitted = fit([[1.0] * len(targets), *columns], targets, [weight / total for weight in weights])
    return {"format": "hunch-heat", "version": 1,
            "bias": round(bias - sum(value * mean / spread for value, (mean, spread) in zip(fitted, scales)), 4),
            "weights": {name: round(value / spread, 4) for name, value, (_, spread) in zip(features, fitted, scales)}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=lambda path: Path(path).resolve(), default=ROOT / "build/hunch")
    parser.add_argument("--cache", type=lambda path: Path(path).resolve(), default=ROOT / "build/heat")
    parser.add_argument("--models", type=Path, default=ROOT / "models")
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # A program has one directory to run in, so its two builds take turns.
        runs = [run for both in pool.map(
            lambda program: [profile(options.hunch, options.cache, program, PIPELINE, is_joined) for is_joined in (False, True)],
            programs("training")) for run in both]
        described = list(pool.map(lambda run: (run.project, read_regions(options.hunch, run, "--heat=branches")), runs))
    (options.models / "heat.json").write_text(json.dumps(train(described), indent=1) + "\n")
    print(f"{sum(len(regions) for _, regions in described)} regions of {len(runs)} builds")


if __name__ == "__main__":
    main()
