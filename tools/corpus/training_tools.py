"""Training programs from libraries with configure scripts."""

import lzma
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import inputs
from recipe import DRIVERS, SYSTEM_COMPILER, Program, Word, binutils_tree, cached, gdb_tree, installed, program, run

HERE = DRIVERS / "training"
GCC_LIBRARIES = Path("/usr/lib/gcc/x86_64-linux-gnu/12")
CONFIGURE_FLAGS = [f"CC={SYSTEM_COMPILER}", "CFLAGS=-O0"]


def libiberty_build() -> Path:
    def build(directory: Path) -> None:
        run([binutils_tree() / "libiberty/configure", *CONFIGURE_FLAGS], directory)
        run(["make"], directory)

    return cached("libiberty", build)


def libiberty_flags() -> list[Word]:
    return ["-DHAVE_CONFIG_H", "-I", libiberty_build(), "-I", binutils_tree() / "include"]


def object_files() -> Path:
    """Assembly, objects and a program, with debug information, for the tools to work on."""

    def build(directory: Path) -> None:
        tree = binutils_tree() / "libiberty"
        parts = ["cp-demangle", "cplus-dem", "rust-demangle", "d-demangle"]
        run(
            [
                SYSTEM_COMPILER,
                "-O2",
                "-g",
                "-S",
                *libiberty_flags(),
                HERE / "demangle.c",
                *(tree / f"{part}.c" for part in parts),
            ],
            directory,
        )
        run([SYSTEM_COMPILER, "-c", *sorted(directory.glob("*.s"))], directory)
        run(
            [
                SYSTEM_COMPILER,
                "-no-pie",
                "-o",
                "program",
                *sorted(directory.glob("*.o")),
                libiberty_build() / "libiberty.a",
            ],
            directory,
        )
        run(
            [
                SYSTEM_COMPILER,
                "-O3",
                "-march=haswell",
                "-masm=intel",
                "-S",
                *libiberty_flags(),
                tree / "sha1.c",
                "-o",
                "intel.s",
            ],
            directory,
        )
        cpp_library = installed(str(GCC_LIBRARIES / "libstdc++.a"), "libstdc++-12-dev")
        (directory / "symbols").write_text(run(["nm", "--just-symbols", "--quiet", cpp_library], directory))
        contents = (directory / "program").read_bytes()
        (directory / "program.xz").write_bytes(lzma.compress(contents, check=lzma.CHECK_CRC32))
        (directory / "program.zdebug").write_bytes(b"ZLIB" + struct.pack(">Q", len(contents)) + zlib.compress(contents))

    return cached("object-files", build)


def libiberty() -> Iterator[Program]:
    def library(name: str, driver: str, stems: str, *arguments: Word, flags: Sequence[str] = ()) -> Program:
        sources = [HERE / f"{driver}.c", *(binutils_tree() / "libiberty" / f"{stem}.c" for stem in stems.split())]
        return program(
            "libiberty",
            f"libiberty-{name}",
            sources,
            arguments,
            flags=[*libiberty_flags(), *flags],
            link=[libiberty_build() / "libiberty.a"],
        )

    yield library("demangle", "demangle", "cp-demangle cplus-dem rust-demangle", object_files() / "symbols")
    yield library("regex", "regex", "regex", inputs.prose(), inputs.c_source(), flags=["-DREGEX_HEADER=<xregex.h>"])
    yield library("symbol-tables", "symbol_tables", "hashtab splay-tree objalloc", inputs.c_source())
    yield library("heap", "shortest_paths", "fibheap")


def libbacktrace() -> Iterator[Program]:
    def configure(directory: Path) -> None:
        (directory / "backtrace-supported.h").touch()
        present = ["DECL_STRNLEN", "DECL_GETPAGESIZE", "FCNTL", "LSTAT", "READLINK", "DL_ITERATE_PHDR", "LINK_H"]
        (directory / "config.h").write_text(
            "#define _GNU_SOURCE 1\n#define BACKTRACE_ELF_SIZE 64\n"
            + "".join(f"#define HAVE_{name} 1\n" for name in present)
        )

    tree, made = gdb_tree() / "libbacktrace", object_files()
    sources = [
        HERE / "backtrace.c",
        *(tree / f"{stem}.c" for stem in "dwarf elf fileline posix sort state mmap mmapio".split()),
    ]
    flags: list[Word] = ["-I", cached("libbacktrace", configure), "-I", tree, "-I", gdb_tree() / "include"]
    for mode, name in (("lines", "program"), ("zlib", "program.zdebug"), ("xz", "program.xz")):
        yield program("libbacktrace", f"backtrace-{mode}", sources, [mode, made / name], flags=flags)


def readline() -> Iterator[Program]:
    tree = gdb_tree() / "readline" / "readline"

    def configure(directory: Path) -> None:
        installed("/usr/include/termcap.h", "libncurses-dev")
        run([tree / "configure", *CONFIGURE_FLAGS], directory)

    stems = (
        "readline vi_mode funmap keymaps parens search rltty complete bind isearch display signals util kill undo "
        "macro input callback terminal text nls misc history histexpand histfile histsearch shell mbutil tilde "
        "colors parse-colors xmalloc xfree compat"
    )
    yield program(
        "readline",
        "readline",
        [HERE / "line_editing.c", *(tree / f"{stem}.c" for stem in stems.split())],
        [inputs.licence(), tree / "examples" / "Inputrc"],
        link=["-ltinfo"],
        flags=[
            "-DHAVE_CONFIG_H",
            "-DREADLINE_LIBRARY",
            '-DRL_LIBRARY_VERSION="8"',
            "-I",
            cached("readline", configure),
            "-I",
            tree,
        ],
    )


def programs() -> Iterator[Program]:
    for project in (libiberty, libbacktrace, readline):
        yield from project()
