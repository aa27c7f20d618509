#!/usr/bin/env python3
"""Writes the fuzzers' first inputs into a directory: seeds.py HUNCH DIRECTORY."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def main(hunch: str, directory: Path) -> None:
    for target in ("c", "ir", "model", "profile"):
        (directory / target).mkdir(parents=True, exist_ok=True)
    for path in (ROOT / "lang-tests/rejected").glob("*.cases"):
        for number, case in enumerate(path.read_text().split("// error: ")[1:]):
            (directory / "c" / f"{path.stem}{number}").write_text(case.split("\n", 1)[1])
    for path in (ROOT / "lang-tests/language").glob("*.c"):
        text = re.sub(r"(?m)^#include.*$", "", path.read_text())
        (directory / "c" / path.stem).write_text("#define EXPECT(...) (__VA_ARGS__)\n#define LATE(x) (x)\n" + text)
        module = subprocess.run([hunch, "-w", "-O1", "--emit=ir", path], check=True, capture_output=True, text=True).stdout
        for number, function in enumerate(re.findall(r"(?ms)^function .*?^}\n", re.sub(r" (in \d+|at .*)", "", module))):
            (directory / "ir" / f"{path.stem}{number}").write_text("hunch-ir 1\n" + function)
        whole = json.loads(subprocess.run([hunch, "-w", "-O1", "--emit=ir-json", path], check=True, capture_output=True).stdout)
        for number, function in enumerate(whole["functions"][:8]):
            part = {**whole, "symbols": [s for s in whole["symbols"] if s["name"] == function["name"]], "functions": [function]}
            (directory / "ir" / f"{path.stem}{number}.json").write_text(json.dumps(part))
    forest = json.loads((ROOT / "models/inline-speed.json").read_text())
    (directory / "model/forest").write_text(json.dumps({**forest, "trees": forest["trees"][:1]}))
    (directory / "model/network").write_bytes((ROOT / "models/branch-parse.safetensors").read_bytes()[:16000])
    (directory / "profile/sieve").unlink(missing_ok=True)
    subprocess.run([hunch, "run", "-O2", f"-fprofile-generate={directory.resolve() / 'profile/sieve'}",
                    ROOT / "lang-tests/bench/sieve.c", "--", "100"], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
