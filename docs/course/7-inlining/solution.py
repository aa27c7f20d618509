"""Reads the output of hunch --emit=sites, and prints a JSON list of the sites to inline, each as "CALLER#SITE"."""

import json
import sys
from dataclasses import dataclass

GROWTH = 1.25  # a little under the limit, because the sizes below are estimates


@dataclass(frozen=True)
class Site:
    name: str
    caller: str
    callee: str
    features: dict[str, float]


def read_sites() -> list[Site]:
    document = json.load(sys.stdin)
    return [Site(f"{site['caller']}#{site['site']}", site["caller"], site["callee"], dict(zip(document["features"], site["values"])))
            for site in document["sites"]]


def growth(chosen: list[Site]) -> float:
    """Instructions gained. A callee brings along what was inlined into it, and goes once all its calls are inlined."""
    def gained(function: str) -> float:
        return sum(size(site) - 1 - site.features["arguments"] for site in chosen if site.caller == function)

    def size(site: Site) -> float:
        return site.features["callee size"] + gained(site.callee)

    gone = {site.callee: site for site in chosen
            if sum(other.callee == site.callee for other in chosen) == site.features["calls to callee"]}
    return sum(map(gained, {site.caller for site in chosen})) - sum(map(size, gone.values()))


def choose(sites: list[Site]) -> list[Site]:
    """Greedily, as for a knapsack: the most calls for each instruction first."""
    def worth(site: Site) -> float:
        calls = 2 ** site.features["share of run"] / (6 + site.features["arguments"])
        return calls / max(site.features["growth"], 1)

    chosen: list[Site] = []
    for site in sorted(sites, key=worth, reverse=True):
        room = (GROWTH - 1) * 2 ** site.features["module size"]
        if not site.features["callee is recursive"] and growth([*chosen, site]) <= room:
            chosen.append(site)
    return chosen


if __name__ == "__main__":
    print(json.dumps([site.name for site in choose(read_sites())]))
