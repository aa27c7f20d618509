"""Users of the x86 intrinsics, at two targets. They are only benchmarks, and belong to no split of the models' data."""

import os
from collections.abc import Iterator
from pathlib import Path

import inputs
import library_workloads
from recipe import DRIVERS, Program, Word, installed, words

HERE = DRIVERS / "intrinsics"


def programs() -> Iterator[Program]:
    for path, package in (("xxhash.h", "libxxhash-dev"), ("stb", "libstb-dev"), ("cglm", "libcglm-dev"),
                          ("libdivide.h", "libdivide-dev"), ("Random123", "librandom123-dev")):
        installed(f"/usr/include/{path}", package)
    workloads: list[tuple[str, Path, list[Word], list[str]]] = [
        ("xxh3", HERE / "xxh3.c", ["2000", inputs.prose()], []),
        ("stb_image", library_workloads.HERE / "stb_image.c", ["6", *library_workloads.pictures("jpg", "fine.jpg")], []),
        ("cglm", HERE / "cglm.c", ["20000"], []),
        ("libdivide", HERE / "libdivide.c", ["6000"], []),
        ("random123", HERE / "random123.c", ["20000"], ["-maes"])]
    for name, source, arguments, flags in workloads:
        for suffix, target in (("", ()), ("-v3", ("-march=x86-64-v3",))):
            yield Program(name + suffix, name, "intrinsics", (source,), (*flags, *target), ("-lm",), (words(arguments),),
                          Path(os.devnull), HERE)
