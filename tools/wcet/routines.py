#!/usr/bin/env python3
"""Third-party routines from Debian's packages, and their loop bounds, which are the most that their runs show.

The forests learn from training/, which has a directory for each code base. Nothing is trained or tuned on tasks/.
As a command, this labels one routine of training/.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from analysis import ROOT, AnalysisError, analyse

sys.path.append(str(ROOT / "tools" / "corpus"))
from recipe import cached, installed, linux_tree, unpack  # noqa: E402

HELD_OUT = sorted(Path(__file__).with_name("tasks").glob("*.c"))
TRAINING = sorted(Path(__file__).with_name("training").glob("*/*.c"))
KERNEL_HEADERS = ("asm/unaligned crypto/aes crypto/chacha crypto/internal/poly1305 linux/bitops linux/bug linux/compiler "
                  "linux/cordic linux/crypto linux/export linux/gcd linux/kernel linux/limits linux/math linux/minmax "
                  "linux/module linux/rational linux/string linux/types").split()
NEWLIB_SOURCES = ("math/ef_asin math/ef_atan2 math/ef_hypot math/ef_log math/ef_log10 math/ef_sqrt math/kf_cos math/kf_sin "
                  "math/kf_tan math/sf_atan math/sf_fabs math/sf_floor math/sf_tanh common/sf_cbrt common/sf_copysign "
                  "common/sf_expm1 common/sf_log1p common/sf_round common/sf_scalbn common/math_errf").split()


def linux_flags() -> list[str]:
    def prepare(directory: Path) -> None:
        for header in KERNEL_HEADERS:
            (directory / header).parent.mkdir(parents=True, exist_ok=True)
            (directory / f"{header}.h").touch()

    return [f"-I{cached('wcet-kernel-headers', prepare)}", f"-I{linux_tree()}", "-fno-strict-aliasing"]


def newlib_flags() -> list[str]:
    archive = installed("/usr/src/newlib/newlib-3.3.0.tar.xz", "newlib-source")
    tree = cached("newlib", lambda directory: unpack(archive, directory, "--wildcards", "*/newlib/lib[cm]")) / "newlib"
    return ["-fno-builtin", "-D_IEEE_LIBM", "-D__OBSOLETE_MATH=1", "-DWANT_ERRNO=0", f"-I{tree}/libc/include", f"-I{tree}/libm/common",
            *(f"{tree}/libm/{name}.c" for name in NEWLIB_SOURCES)]


CODE_BASES: dict[str, Callable[[], list[str]]] = {
    "cglm": lambda: ["-fno-math-errno"],
    "gnulib": lambda: [f"-I{installed('/usr/share/gnulib', 'gnulib')}", "-idirafter", "/usr/share/gnulib/lib"],
    "libxcrypt": lambda: [f"-I{installed('/usr/src/libxcrypt', 'libxcrypt-source')}"],
    "linux": linux_flags,
    "newlib": newlib_flags,
}


def fact_for(loop: str, bounds: dict[str, int]) -> str:
    """A broken bound is reported where its loop starts, while its fact may name the line of its test."""
    path, line = loop.split(":")
    later = [place for place in bounds if place.split(":")[0] == path and int(place.split(":")[1]) >= int(line)]
    return min(later, key=lambda place: int(place.split(":")[1]), default=loop)


def bounded_flags(hunch: Path, source: Path, facts: Path) -> list[str]:
    """Writes the routine's facts. Each failed analysis names loops that lack a bound, or that ran past theirs."""
    flags = ["-w", "-DNDEBUG", f"-I{ROOT / 'lang-tests/realtime'}", f"-I{source.parent}", f"--facts={facts}",
             *CODE_BASES.get(source.parent.name, list)()]
    bounds: dict[str, int] = {}
    while True:
        facts.write_text("".join(f"{place} loopbound min 0 max {most}\n" for place, most in bounds.items()))
        try:
            analyse(hunch, source, *flags, "--inline=none", "--observe")
            return flags
        except AnalysisError as error:
            before = dict(bounds)
            for place in re.findall(r"--facts: (\S+) loopbound", str(error)):
                bounds.setdefault(place, 1)
            for place, trips in re.findall(r"^(\S+:\d+):\d+: \w+: .*(?:the body ran|runs at least|runs exactly) (\d+) times",
                                           str(error), re.MULTILINE):
                bounds[fact_for(place, bounds)] = int(trips)
            if bounds == before:
                raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunch", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("labels", type=Path)
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile(suffix=".facts") as facts:
        flags = bounded_flags(options.hunch, options.source, Path(facts.name))
        sys.exit(subprocess.run([options.hunch, "wcet", "label", "-O2", options.source, "-lm", *flags,
                                 "--no-optimum", "--code-base", options.source.parent.name, "-o", options.labels]).returncode)


if __name__ == "__main__":
    main()
