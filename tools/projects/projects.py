#!/usr/bin/env python3
"""Builds real projects with CC=hunch by their own build files. Each test that passes under GCC must pass."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from recipes import RECIPES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
GCC = os.environ.get("GCC_DRIVER", "gcc")
SETTINGS = ("O2", "O3-lto", "debian")
FLAG_NAMES = ("CFLAGS", "CPPFLAGS", "LDFLAGS")


def flags_of(setting: str, directory: Path) -> dict[str, str]:
    if setting != "debian":
        return {"CFLAGS": {"O2": "-O2", "O3-lto": "-O3 -flto"}[setting], "CPPFLAGS": "", "LDFLAGS": ""}
    environment = {**os.environ, "DEB_BUILD_MAINT_OPTIONS": "hardening=+all"}
    return {name: subprocess.check_output(["dpkg-buildflags", "--get", name], cwd=directory, env=environment,
                                          text=True).strip() for name in FLAG_NAMES}


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def source_tree(cache: Path, name: str) -> Path:
    tree = cache / f"{name}-{fingerprint(RECIPES[name].unpack)}"
    if not tree.exists():
        partial = Path(tempfile.mkdtemp(dir=cache))
        with (cache / f"{name}-unpack.log").open("w") as log:
            for step in RECIPES[name].unpack:
                subprocess.run(step, cwd=partial, stdout=log, stderr=log, check=True)
        partial.rename(tree)
    return tree


def passed_tests(options: argparse.Namespace, name: str, setting: str, compiler: str, directory: Path) -> Counter[str]:
    """Builds in `directory`, with a log beside it. Each step that succeeds counts as a test too."""
    recipe, log = RECIPES[name], Path(f"{directory}.log")
    shutil.rmtree(directory, ignore_errors=True)
    subprocess.run(["cp", "-a", source_tree(options.cache, name), directory], check=True)
    flags = flags_of(setting, directory)
    if not recipe.reads_cppflags:
        flags["CFLAGS"] += " " + flags["CPPFLAGS"]
    environment = {**os.environ, **flags, "CC": compiler, "MAKEFLAGS": f"-j{options.jobs}", "OWN_FILES": str(HERE / name)}
    passed: Counter[str] = Counter()
    with log.open("w") as output:
        for step in recipe.build + recipe.test:
            if not subprocess.run([word.format_map(environment) for word in step], cwd=directory, env=environment,
                                  stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode:
                passed[f"step: {' '.join(step)}"] += 1
            elif step in recipe.build:
                return passed
    for path in (log, *directory.rglob("*.sum")):
        text = path.read_text(errors="replace").replace(str(directory), "")
        passed.update(match[1] for match in re.finditer(recipe.passed, text, re.M))
    return passed


def passed_under_gcc(options: argparse.Namespace, name: str, setting: str) -> Counter[str]:
    version = subprocess.check_output([GCC, "--version"])
    own_files = [path.read_bytes() for path in sorted((HERE / name).glob("*")) if path.is_file()]
    stored = options.cache / f"{name}-{setting}-{fingerprint(RECIPES[name], version, *own_files)}.json"
    if not stored.exists():
        directory = options.work / f"{name}-{setting}-gcc"
        passed = passed_tests(options, name, setting, GCC, directory)
        if all(test.startswith("step: ") for test in passed):
            sys.exit(f"{name} passes no test under GCC at {setting}; see {directory}.log")
        shutil.rmtree(directory)
        stored.with_suffix(".partial").write_text(json.dumps(passed, indent=0))
        stored.with_suffix(".partial").rename(stored)
    return Counter(json.loads(stored.read_text()))


def check(options: argparse.Namespace, name: str, setting: str) -> bool:
    """GCC's results at -O2 stand for every setting. It builds at another only to see if that loses the same tests."""
    expected, directory = passed_under_gcc(options, name, "O2"), options.work / f"{name}-{setting}"
    start = time.monotonic()
    passed = passed_tests(options, name, setting, str(options.hunch), directory)
    seconds = time.monotonic() - start
    if expected - passed and not all(test.startswith("step: ") for test in passed):
        expected = passed_under_gcc(options, name, setting)
    lost = sorted(expected - passed)
    print(f"{name}, {setting}: passes {(expected & passed).total()} of the {expected.total()} that pass under GCC, "
          f"in {seconds:.0f} s" + f"; see {directory}.log" * bool(lost), *(f"  lost: {test}" for test in lost[:20]),
          sep="\n", flush=True)
    if not lost:
        shutil.rmtree(directory)
    return not lost


def main() -> int:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=absolute, default=ROOT / "build/hunch")
    parser.add_argument("--work", type=absolute, default=ROOT / "build/projects", help="for logs, and trees that failed")
    parser.add_argument("--cache", type=absolute, default=ROOT / "build/projects/cache", help="for sources and GCC's results")
    parser.add_argument("--setting", action="append", choices=SETTINGS, help="may be repeated; all by default")
    parser.add_argument("--gcc-only", action="store_true", help="only fill the cache")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(RECIPES)}; all by default")
    options = parser.parse_args()
    if unknown := set(options.names) - set(RECIPES):
        parser.error(f"there is no project named {min(unknown)}")
    for directory in (options.work, options.cache):
        directory.mkdir(parents=True, exist_ok=True)
    names = options.names or list(RECIPES)
    if options.gcc_only:
        for name in names:
            print(f"{name}: {passed_under_gcc(options, name, 'O2').total()} pass under GCC", flush=True)
        return 0
    return int(not all([check(options, name, setting) for name in names
                        for setting in (["O2"] if RECIPES[name].sets_own_flags else options.setting or SETTINGS)]))


if __name__ == "__main__":
    sys.exit(main())
