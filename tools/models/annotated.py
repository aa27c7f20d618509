"""Samples that need no run: the branches that Linux's programmers marked `likely` or `unlikely`."""

import contextlib
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from count import StepFailed, step
from recipe import SYSTEM_COMPILER, cached, run, unpack_linux

# Not lib/, which is in a fold, nor scripts/, which is held out.
SUBSYSTEMS = ("block", "fs", "kernel", "mm", "net", "drivers/net/ethernet")
FEWEST_ANNOTATIONS = 10  # in a file, since each must first parse a megabyte of headers
FLAGS = ["-std=gnu11", "-w", "-nostdinc", "-D__KERNEL__", *(f'-DKBUILD_{name}="m"' for name in ("MODNAME", "BASENAME", "MODFILE")),
         *(f"-I{root}{part}" for part in ("", "/generated", "/uapi", "/generated/uapi") for root in ("arch/x86/include", "include")),
         *(word for name in ("kconfig", "compiler_types") for word in ("-include", f"include/linux/{name}.h"))]


def configure_kernel(directory: Path) -> None:
    unpack_linux(directory, "--exclude=drivers/gpu/drm/amd/include", "--exclude=*.rst")
    run(["make", f"CC={SYSTEM_COMPILER}", f"HOSTCC={SYSTEM_COMPILER}", "defconfig", "prepare"], directory)
    header = directory / "arch/x86/include/asm/asm.h"  # hunch has no global register variables
    header.write_text(re.sub(r"(?m)^register (.*) asm\(.*", r"extern \1;", header.read_text()))


def label_annotations(hunch: Path, directory: Path) -> None:
    """Leaves out the files that the default configuration cannot compile."""
    def label(source: Path) -> None:
        output = directory / f"{'-'.join(source.with_suffix('').parts)}.samples"
        with contextlib.suppress(StepFailed):
            step([hunch, "train", "collect", "--annotations", "--only=branches", "-O2", "--predict=backend", "--inline=none",
                  "--skip=include", "--skip=arch", *FLAGS, f"-I{source.parent}", source, "-o", output], tree)

    if (directory / ".labelled").exists():
        return
    tree = cached("kernel", configure_kernel)
    sources = [path.relative_to(tree) for part in SUBSYSTEMS for path in sorted((tree / part).rglob("*.c"))
               if path.read_bytes().count(b"likely(") >= FEWEST_ANNOTATIONS]
    print(f"labelling the annotations of {len(sources)} files", file=sys.stderr, flush=True)
    directory.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(label, sources))
    (directory / ".labelled").touch()
