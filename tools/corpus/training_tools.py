"""Training programs from projects with configure scripts.

Each is first built whole by the system's compiler. A program then names the sources under study, and takes the rest
from that build.
"""

import lzma
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import inputs
from recipe import (
    DRIVERS,
    SYSTEM_COMPILER,
    Program,
    Word,
    binutils_tree,
    cached,
    gdb_tree,
    installed,
    program,
    run,
    unpack,
)

HERE = DRIVERS / "training"
SYSTEM_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
GCC_LIBRARIES = Path("/usr/lib/gcc/x86_64-linux-gnu/12")
CONFIGURE_FLAGS = [f"CC={SYSTEM_COMPILER}", "CFLAGS=-O0"]


def binutils_build() -> Path:
    def build(directory: Path) -> None:
        installed("/usr/bin/flex", "flex")
        installed("/usr/bin/bison", "bison")
        left_out = ["nls", "werror", "gprofng", "plugins", "libctf", "gprof", "dependency-tracking"]
        run(
            [
                binutils_tree() / "configure",
                *CONFIGURE_FLAGS,
                *(f"--disable-{part}" for part in left_out),
                "--with-system-zlib",
                "--without-zstd",
                "--without-debuginfod",
                "--without-msgpack",
            ],
            directory,
        )
        run(["make", "-j2", "MAKEINFO=true", "all-binutils", "all-gas", "all-ld"], directory)

    return cached("binutils-build", build)


def binutils_archives() -> Path:
    def collect(directory: Path) -> None:
        for part in ("binutils", "gas", "ld"):
            run(["ar", "rcsD", f"{part}.a", *sorted((binutils_build() / part).rglob("*.o"))], directory)

    return cached("binutils-archives", collect)


def libiberty_flags() -> list[Word]:
    return ["-DHAVE_CONFIG_H", "-I", binutils_build() / "libiberty", "-I", binutils_tree() / "include"]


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
                binutils_build() / "libiberty" / "libiberty.a",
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


def link_runs(made: Path) -> list[list[Word]]:
    objects: list[Word] = [*sorted(made.glob("*.o")), binutils_build() / "libiberty" / "libiberty.a"]
    start: list[Word] = [SYSTEM_LIBRARIES / "crti.o", GCC_LIBRARIES / "crtbeginS.o"]
    end: list[Word] = [
        "-L",
        SYSTEM_LIBRARIES,
        "-L",
        GCC_LIBRARIES,
        "--start-group",
        "-lgcc",
        "-lgcc_eh",
        "-lc",
        "--end-group",
        GCC_LIBRARIES / "crtendS.o",
        SYSTEM_LIBRARIES / "crtn.o",
    ]
    return [
        [
            "-o",
            "dynamic",
            "-pie",
            "--build-id",
            "--eh-frame-hdr",
            "--hash-style=gnu",
            "--as-needed",
            SYSTEM_LIBRARIES / "Scrt1.o",
            *start,
            *objects,
            *end,
        ],
        ["-o", "static", "-static", "--gc-sections", "-Map=map", SYSTEM_LIBRARIES / "crt1.o", *start, *objects, *end],
        [
            "-o",
            "shared",
            "-shared",
            "-O1",
            "-z",
            "now",
            "--eh-frame-hdr",
            *start,
            "--whole-archive",
            GCC_LIBRARIES / "libsupc++.a",
            "--no-whole-archive",
            *end,
        ],
        ["-o", "partial.o", "-r", *objects],
    ]


def binutils() -> Iterator[Program]:
    tree, build, made = binutils_tree(), binutils_build(), object_files()
    libraries: list[Word] = [
        build / "opcodes/.libs/libopcodes.a",
        build / "bfd/.libs/libbfd.a",
        build / "libsframe/.libs/libsframe.a",
        build / "libiberty/libiberty.a",
        "-lz",
    ]

    def tool(name: str, part: str, stems: str, *runs: Sequence[Word], rest: Sequence[Word] = ()) -> Program:
        places = [
            build / part,
            tree / part,
            tree / part / "config",
            build / "bfd",
            tree / "bfd",
            tree / "include",
            tree,
        ]
        sources = [
            next(place / f"{stem}.c" for place in places if (place / f"{stem}.c").exists()) for stem in stems.split()
        ]
        flags = [
            "-DHAVE_CONFIG_H",
            '-DLOCALEDIR=""',
            '-DDEBUGDIR=""',
            "-DOBJDUMP_PRIVATE_VECTORS=",
            *(f"-I{place}" for place in places),
        ]
        return program(
            "binutils",
            name,
            sources,
            *runs,
            flags=flags,
            link=[*(rest or [binutils_archives() / f"{part}.a"]), *libraries],
        )

    def built(*stems: str) -> list[Word]:
        return [*(build / "binutils" / f"{stem}.o" for stem in stems), binutils_archives() / "binutils.a"]

    executable, libc, archive = made / "program", SYSTEM_LIBRARIES / "libc.so.6", GCC_LIBRARIES / "libsupc++.a"
    assemble: list[list[Word]] = [["-o", "out.o", path] for path in sorted(made.glob("*.s"))]
    dump: list[list[Word]] = [["-dlr", executable], ["-xT", libc], ["-dr", "-Mintel", archive], ["-s", executable]]
    elf = "elf elf64 elf64-x86-64 elfxx-x86 elf-strtab elf-properties bfd libbfd bfdio cache format hash section opncls"
    yield tool(
        "assembler",
        "gas",
        "app as atof-generic dw2gencfi dwarf2dbg expr frags hash input-file input-scrub read "
        "subsegs symbols write tc-i386 obj-elf listing macro sb cond ehopt",
        *assemble,
        ["-al", "-o", "out.o", made / "intel.s"],
    )
    yield tool(
        "linker",
        "ld",
        "ldlang ldexp ldelf ldelfgen ldgram ldlex-wrapper ldmisc ldwrite ldemul eelf_x86_64",
        *link_runs(made),
    )
    yield tool(
        "bfd-linking",
        "bfd",
        f"{elf} elflink elf-eh-frame elf-ifunc linker merge reloc archive compress",
        *link_runs(made),
        rest=[binutils_archives() / "ld.a"],
    )
    yield tool("bfd-reading", "bfd", f"{elf} dwarf2 syms simple archive", *dump, rest=built("objdump"))
    yield tool(
        "disassembler",
        "opcodes",
        "i386-dis dis-buf",
        ["-d", executable],
        ["-d", "-Mintel", archive],
        ["-d", SYSTEM_LIBRARIES / "libm.so.6"],
        rest=built("objdump"),
    )
    yield tool("objdump", "binutils", "objdump", *dump)
    yield tool(
        "readelf",
        "binutils",
        "readelf elfcomm",
        ["-aW", libc],
        ["-a", archive],
        ["-a", "-p.rodata", "-x.text", executable],
    )
    yield tool(
        "dwarf-dump",
        "binutils",
        "dwarf",
        ["-w", executable],
        ["-wLF", executable],
        ["-wi", made / "cp-demangle.o"],
        rest=built("readelf"),
    )
    yield tool("nm", "binutils", "nm", ["-C", archive], ["-Dn", libc], ["-S", "--size-sort", executable])
    yield tool(
        "objcopy",
        "binutils",
        "objcopy not-strip",
        ["--strip-debug", executable, "out"],
        ["--strip-unneeded", archive, "out.a"],
        ["-O", "binary", executable, "out"],
    )
    yield tool("strings", "binutils", "strings", [executable], ["-tx", "-n8", libc])


def libiberty() -> Iterator[Program]:
    def library(name: str, driver: str, stems: str, *arguments: Word, flags: Sequence[str] = ()) -> Program:
        sources = [HERE / f"{driver}.c", *(binutils_tree() / "libiberty" / f"{stem}.c" for stem in stems.split())]
        return program(
            "libiberty",
            f"libiberty-{name}",
            sources,
            arguments,
            flags=[*libiberty_flags(), *flags],
            link=[binutils_build() / "libiberty" / "libiberty.a"],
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


def ocaml() -> Iterator[Program]:
    def build(directory: Path) -> None:
        unpack(installed("/usr/src/ocaml-source-4.13.1.tar", "ocaml-source"), directory)
        unpack(next(directory.glob("ocaml_*.orig.tar.gz")), directory, "--exclude=testsuite")
        run(["./configure", *CONFIGURE_FLAGS, "--disable-shared", "--disable-native-compiler"], directory)
        run(["make", "-j2", "coldstart"], directory)
        run(["make", "-C", "yacc"], directory)

    tree = cached("ocaml", build)
    runtime = [path.with_name(path.name.replace(".b.o", ".c")) for path in sorted((tree / "runtime").glob("*.b.o"))]
    compile_runs: list[list[Word]] = [
        [
            tree / "boot/ocamlc",
            "-nostdlib",
            "-I",
            tree / "boot",
            "-w",
            "-a",
            "-c",
            "-o",
            "unit.cmo",
            "-impl",
            tree / "stdlib" / f"{name}.ml",
            "-intf-suffix",
            ".none",
        ]
        for name in ("list", "map", "format", "hashtbl")
    ]
    flags: list[Word] = [
        "-fwrapv",
        "-fno-strict-aliasing",
        "-DCAML_NAME_SPACE",
        "-DCAMLDLLIMPORT=",
        "-I",
        tree / "runtime",
    ]
    yield program(
        "ocaml",
        "ocaml-runtime",
        [*runtime, tree / "runtime" / "prims.c"],
        *compile_runs,
        [tree / "boot/ocamllex", "-o", "lexer.ml", tree / "parsing/lexer.mll"],
        flags=[*flags, "-DSHRINKED_GNUC"],
    )
    grammars = ("lex/parser", "debugger/debugger_parser", "ocamltest/tsl_parser")
    yield program(
        "ocaml",
        "ocaml-yacc",
        [path.with_suffix(".c") for path in sorted((tree / "yacc").glob("*.o"))],
        *(("-v", "-b", "parser", tree / f"{grammar}.mly") for grammar in grammars),
        flags=flags,
    )


def programs() -> Iterator[Program]:
    for project in (binutils, libiberty, libbacktrace, readline, ocaml):
        yield from project()
