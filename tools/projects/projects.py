#!/usr/bin/env python3
"""Builds real projects with CC=hunch through their own build files, and runs their own tests."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Steps = list[list[str]]


def unpack(pattern: str) -> list[str]:
    return ["tar", "xf", str(next(Path("/usr/src").glob(pattern))), "--strip-components=1"]


def recipes() -> dict[str, Steps]:
    binutils = unpack("binutils/binutils-*.tar.xz")
    without = [f"--disable-{part}" for part in ("nls", "werror", "gold", "gprofng", "ld", "libctf", "dependency-tracking")]
    return {
        "libiberty": [binutils, ["env", "-C", "libiberty", "./configure"], ["make", "-C", "libiberty"],
                      ["make", "-C", "libiberty", "check"]],
        "zlib": [binutils, ["cmake", "-S", "zlib", "-B", "out"], ["cmake", "--build", "out"], ["ctest", "--test-dir", "out"]],
        "ocaml": [unpack("ocaml-source-*.tar"), ["tar", "xf", "ocaml_4.13.1.orig.tar.gz", "--strip-components=1"],
                   ["./configure", "--disable-native-compiler", "--disable-ocamldoc", "--disable-debugger",
                                                 "--disable-debug-runtime", "--disable-instrumented-runtime", "--enable-ocamltest"],
                  ["make", "world"], ["make", "-C", "testsuite", "one", "DIR=tests/basic"]],
        "gnulib": [["gnulib-tool", "--create-testdir", "--dir=tree", "--single-configure", "--avoid=stdint-tests", "crc", "base64", "base32",
                    "crypto/des", "crypto/rijndael", "count-one-bits", "intprops"], ["env", "-C", "tree", "./configure"],
                   ["make", "-C", "tree", "check"]],
        "binutils": [binutils, ["./configure", *without], ["make", "MAKEINFO=true", "all-gas", "all-binutils"],
                     ["make", "MAKEINFO=true", "check-gas"]],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunch", type=Path, default=ROOT / "build/hunch")
    parser.add_argument("--work", type=Path, default=ROOT / "build/projects")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("names", nargs="*", help="projects to build; all by default")
    options = parser.parse_args()
    settings = {**os.environ, "CC": str(options.hunch.resolve()), "CFLAGS": "-O2", "MAKEFLAGS": f"-j{options.jobs}"}
    failures = 0
    for name in options.names or recipes():
        directory, log = options.work / name, options.work / f"{name}.log"
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        with log.open("w") as output:
            passed = all(subprocess.run(step, cwd=directory, env=settings, stdout=output, stderr=output).returncode == 0
                         for step in recipes()[name])
        # Not every test driver gives an exit status.
        passed &= not re.search(r"(?m)^(FAIL|ERROR): ", log.read_text(errors="replace"))
        failures += not passed
        print(f"{name}: {'passed' if passed else 'failed'}; see {log}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
