#!/usr/bin/env python3
"""Prints the tables of docs/prediction.md, docs/heat.md and docs/training.md: test scores, ablations and the learning curve."""

import random
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from annotated import label_annotations
from label import Labeller
from recipe import FOLDS
from train import CONTEXT, HEAT, PARSE, Workshop, make_parser

SEEDS = (1, 2, 3)
# Each differs from the parse network in one way.
VARIANTS: dict[str, list[str]] = {
    "the parse network": [], "no words": ["--word-width=0"], "no facts or summaries of callees": ["--without=facts,summary"],
    "no kinds of values": ["--without=value"], "1 layer": ["--layers=1"], "twice the width": ["--width=32"],
    "test suites at full weight": ["--test-weight=1"], "no test suites": ["--test-weight=0"],
    "the paper's features, layers and loss": ["--paper", "--epochs=3"],
}
CONTEXT_VARIANTS: dict[str, list[str]] = {
    "no context network": ["--fresh=0", "--epochs=1", "--learning-rate=0", "--calibrate=0"], "the context network": [],
    "afresh, as in the paper": ["--fresh=100"], "a correction, most where contexts disagree": ["--fresh=0", "--disagreement=20"]}
CURVE_SHARES = (16, 4, 2, 1)
Rates = dict[str, float]  # by program


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"## {title}\n\n| {' | '.join(heading)} |\n|---|{'--:|' * (len(heading) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def column(rows: list[dict[str, str]], name: str) -> Rates:
    return {row["program"]: float(row[name].rstrip("%")) for row in rows if row[name].endswith("%")}


def mean(rates: Rates) -> float:
    return statistics.mean(rates.values())


def share_of_gap(rival: Rates, floor: Rates, seeds: list[Rates]) -> str:
    """The 95% interval is from drawing programs and seeds again."""
    def share(programs: Sequence[str], rates: Sequence[Rates]) -> float:
        gap = sum(rival[name] - floor[name] for name in programs)
        return 100 * sum(rival[name] - statistics.mean(own[name] for own in rates) for name in programs) / max(gap, 1e-9)

    chance, names = random.Random(1), list(rival)
    draws = sorted(share(chance.choices(names, k=len(names)), chance.choices(seeds, k=len(seeds))) for _ in range(2000))
    return f"{share(names, seeds):.0f}% ({draws[50]:.0f} to {draws[-51]:.0f})"


def report_test_scores(shops: list[Workshop]) -> None:
    for branches, rival, floor in (("gcc", "gcc", "perfect static"), ("all", "wu-larus", "perfect static"),
                                   ("inlined", "gnn-parse", "profile"), ("switches", "wu-larus", "perfect static")):
        tables = [shop.evaluate("branches/test", f"--branches={branches}", "--show=programs") for shop in shops]
        names = [name for name in tables[0][0] if name != "program"]
        rates = {name: {program: statistics.mean(column(rows, name)[program] for rows in tables) for program in column(tables[0], name)}
                 for name in names}
        if branches == "inlined":  # the ceiling is what contexts are worth to a perfect predictor
            rates[floor := "ceiling"] = {name: rate - rates["perfect static"][name] + rates["profile"][name]
                                         for name, rate in rates[rival].items()}
        print_table(f"Test applications, --branches={branches}", ["program", *names],
                    [*([program, *(f"{rates[name][program]:.1f}%" for name in names)] for program in rates["gnn"]),
                     ["mean", *(f"{mean(rates[name]):.1f}%" for name in names)]])
        seeds = [column(rows, "gnn") for rows in tables]
        print(f"gnn by seed: {', '.join(f'{mean(own):.1f}%' for own in seeds)}; it closes",
              share_of_gap(rates[rival], rates[floor], seeds), f"of the gap from {rival} to {floor}\n")
    for view in ("summary", "confidence"):
        rows = shops[0].evaluate("branches/test", "--branches=gcc", f"--show={view}")
        # CSV puts a quote before a minus sign, for the sake of spreadsheets.
        print_table(f"Seed 1, --show={view}", list(rows[0]), ([cell.lstrip("'") for cell in row.values()] for row in rows))


def report_heat(shops: list[Workshop]) -> None:
    tables = [shop.evaluate(f"{shops[0].models}/regions/test", "--show=heat") for shop in shops]
    for title, is_joined in (("file by file", False), ("whole", True)):
        own = [[row for row in rows if row["program"].endswith(".joined") == is_joined] for rows in tables]
        seeds = [column(rows, "by the network") for rows in own]
        print(f"Heat, {title}: by branches {mean(column(own[0], 'by branches')):.0f}%, by the network",
              share_of_gap(dict.fromkeys(seeds[0], 0), dict.fromkeys(seeds[0], -100), [{name: -rate for name, rate in rates.items()}
                                                                                       for rates in seeds]),
              f"by the true counts {mean(column(own[0], 'by the true counts')):.0f}%; {seeds[0]}\n")


def out_of_fold(log: str) -> list[str]:
    losses = [float(loss) for loss in re.findall(r"validation loss ([\d.]+)", log)]
    return [re.findall(r"out of fold: .*? ([\d.]+%)", log)[0], f"{statistics.mean(losses):.3f}"]


def report_ablation(shop: Workshop) -> None:
    def variant(number: int, arguments: Sequence[str]) -> list[str]:
        return out_of_fold(shop.train(f"variant-{number}/branch-{arguments[0]}.safetensors", arguments))

    rows = [[name, *variant(number, [*PARSE, *extra])] for number, (name, extra) in enumerate(VARIANTS.items())]
    label_annotations(shop.hunch, shop.work / "annotations")
    print(shop.make("pretrained", "train", *PARSE, "--members=1", "--epochs=8", "--weight-power=0", "--quiet", "annotations"))
    start = f"--from={shop.models.name}/pretrained"
    rows.append(["trained first on Linux's annotations", *variant(len(rows), [*PARSE, start, "--learning-rate=0.003"])])
    print_table("The parse network, out of fold", ["model", "miss rate", "loss"], rows)
    print_table("Inlined branches, out of fold", ["model", "miss rate"],
                ([name, variant(0, [*CONTEXT, *extra])[0]] for name, extra in CONTEXT_VARIANTS.items()))


def test_miss_rate(shop: Workshop, model: Path, *samples: str | Path) -> float:
    return mean(column(shop.evaluate(*samples, "--show=programs", f"--also=variant={model}"), "variant"))


def report_learning_curve(shop: Workshop) -> None:
    everything = sorted(path.relative_to(shop.work) for fold in FOLDS for path in (shop.work / "branches" / fold).glob("*.samples"))
    rows = []
    for share in CURVE_SHARES:
        draws = [random.Random(seed).sample(everything, len(everything) // share) for seed in SEEDS[:1 if share == 1 else 3]]
        sizes = [int(shop.evaluate(*draw, "--show=corpus")[0]["distinct executed branches"]) for draw in draws]
        for number, draw in enumerate(draws):
            shop.make(f"curve-{share}-{number}", "train", *PARSE, "--epochs=3", "--quiet", *draw)
        rates = [test_miss_rate(shop, shop.models / f"curve-{share}-{number}", "branches/test") for number in range(len(draws))]
        rows.append([str(len(draws[0])), f"{sum(sizes) // len(sizes):,}",
                     f"{statistics.mean(rates):.1f}% ({min(rates):.1f}-{max(rates):.1f})"])
    print_table("Learning curve", ["workloads", "executed branches", "test miss rate"], rows)


def report_other_files(shop: Workshop) -> None:
    """Neither is inlined, so that only the facts differ."""
    Labeller(shop.hunch, shop.work).label("facts", lambda _: ["--only=branches", "--predict=backend"], apart=False, joined=True)
    pairs = [(shop.work / "branches" / fold / path.name.replace(".joined", ""), path, fold)
             for fold in FOLDS for path in sorted((shop.work / "facts" / fold).glob("*.samples"))]
    for title, side in (("file by file", 0), ("joined", 1)):
        rates = [test_miss_rate(shop, shop.models / pair[2] / "branch-parse.safetensors", pair[side]) for pair in pairs]
        print(f"Out of fold, {title}: {statistics.mean(rates):.1f}% over {len(rates)} workloads\n")


def main() -> None:
    options = make_parser(__doc__).parse_args()
    shops = [Workshop(options.hunch, options.work, seed) for seed in SEEDS]
    shops[0].train_networks()
    shops[0].train_trees()
    for shop in shops[1:]:
        shop.train("branch-parse.safetensors", PARSE)
        shop.train("branch-context.safetensors", CONTEXT)
        shop.train("heat.safetensors", HEAT, f"{shops[0].models.name}/regions")
        (shop.models / "branch-trees.json").write_bytes((shops[0].models / "branch-trees.json").read_bytes())
    report_test_scores(shops)
    report_heat(shops)
    report_learning_curve(shops[0])
    report_ablation(shops[0])
    report_other_files(shops[0])


if __name__ == "__main__":
    main()
