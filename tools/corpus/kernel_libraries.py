"""Training programs from the compressors in Linux's lib/, and from nanovg."""

import bz2
import lzma
from collections.abc import Iterator
from pathlib import Path

import inputs
from recipe import DRIVERS, Program, Word, cached, installed, linux_tree, program

HERE = DRIVERS / "training"
# The driver defines the little that they need of these.
KERNEL_HEADERS = ("linux/kernel.h linux/module.h linux/slab.h linux/vmalloc.h linux/string.h linux/stddef.h linux/types.h "
                  "asm/unaligned.h linux/decompress/mm.h").split()


def programs() -> Iterator[Program]:
    def prepare(directory: Path) -> None:
        for header in KERNEL_HEADERS:
            (directory / header).parent.mkdir(parents=True, exist_ok=True)
            (directory / header).touch()
        for header in ("lzo.h", "xz.h", "crc32poly.h"):
            (directory / "linux" / header).symlink_to(linux_tree() / "include/linux" / header)
        data = b"".join(path.read_bytes() for path in (inputs.prose(), inputs.c_source(), inputs.font("DejaVuSansMono")))
        (directory / "lzo").write_bytes(data)
        (directory / "xz").write_bytes(lzma.compress(data, check=lzma.CHECK_CRC32))
        (directory / "bzip2").write_bytes(bz2.compress(data))

    made = cached("kernel-compressors", prepare)
    flags: list[Word] = ["-fno-strict-aliasing", "-I", made, "-I", linux_tree() / "lib"]
    for name, rounds in (("lzo", "10"), ("xz", "2"), ("bzip2", "2")):
        yield program("linux-lib", f"kernel-{name}", [HERE / "kernel_compressors.c"], [name, rounds, made / name],
                      flags=[*flags, f"-DWANTS_{name.upper()}"])
    nanovg = installed("/usr/share/dpf/dgl/src/nanovg", "dpf-source")
    yield program("nanovg", "nanovg", [HERE / "vector_graphics.c"], flags=["-I", nanovg])
