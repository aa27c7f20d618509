"""Reads the output of hunch --emit=sites, and prints a JSON list of the sites to inline, each as "CALLER#SITE"."""

import json
import sys
from dataclasses import dataclass

GROWTH = 1.3  # the module may become this many times its size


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


def choose(sites: list[Site]) -> list[Site]:
    # TODO: this removes the most calls, and pays no heed to size.
    return sites


if __name__ == "__main__":
    print(json.dumps([site.name for site in choose(read_sites())]))
