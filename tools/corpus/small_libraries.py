"""Training programs from zlib, libxcrypt, libdecnumber and uthash. They serve as benchmarks too."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import inputs
from recipe import DRIVERS, Program, Word, binutils_tree, cached, gdb_tree, installed, program

HERE = DRIVERS / "training"

# Name: the function, its files, a setting, and how many passphrases to hash.
PASSWORD_METHODS = {
    "des": ("descrypt", "alg-des-tables alg-des crypt-des", "ab", 12000),
    "md5": ("md5crypt", "alg-md5 crypt-md5", "$1$saltsalt", 400),
    "sha512": ("sha512crypt", "alg-sha512 crypt-sha512", "$6$saltsaltsaltsalt", 35),
    "bcrypt": ("bcrypt", "crypt-bcrypt", "$2b$05$abcdefghijklmnopqrstuu", 30),
    "yescrypt": ("yescrypt", "alg-sha256 alg-yescrypt-opt alg-yescrypt-common crypt-yescrypt", "$y$j75$saltsalt", 55),
}
XCRYPT_CONFIGURATION = [
    "ENDIANNESS_IS_LITTLE",
    "HAVE_SYS_TYPES_H",
    "HAVE_SYS_CDEFS_H",
    "HAVE_SYS_CDEFS_THROW",
    "HAVE_ENDIAN_H",
    "HAVE_UNISTD_H",
    "HAVE_STATIC_ASSERT_IN_ASSERT_H",
    "HAVE_MAX_ALIGN_T",
    "HAVE_EXPLICIT_BZERO",
]


def zlib_programs() -> Iterator[Program]:
    tree = binutils_tree() / "zlib"
    files = [inputs.prose(), inputs.c_source(), inputs.font("DejaVuSansMono")]

    def compress(directory: Path) -> None:
        for number, file in enumerate(files):
            data = file.read_bytes()
            (directory / str(number)).write_bytes(zlib.compress(data) if number % 2 else gzip.compress(data, mtime=0))

    compressed = [cached("compressed", compress) / str(number) for number in range(len(files))]
    for name, level, rounds in (("deflate-fast", "1", "7"), ("deflate", "6", "2")):
        yield program("zlib", name, [HERE / "zlib_deflate.c"], [level, rounds, *files], flags=["-I", tree])
    yield program(
        "zlib",
        "inflate",
        [HERE / "zlib_inflate.c", tree / "inffast.c", tree / "inftrees.c"],
        ["25", *compressed],
        flags=["-I", tree],
    )
    yield program(
        "zlib",
        "huffman-codes",
        [installed("/usr/share/doc/zlib1g-dev/examples/enough.c", "zlib1g-dev")],
        ["170", "8", "14"],
    )


def xcrypt_programs() -> Iterator[Program]:
    tree = installed("/usr/src/libxcrypt/lib", "libxcrypt-source")

    def configure(directory: Path) -> None:
        (directory / "config.h").write_text("".join(f"#define {name} 1\n" for name in XCRYPT_CONFIGURATION))
        (directory / "crypt.h").write_text(re.sub(r"@\w+@", "", (tree / "crypt.h.in").read_text()))
        for name, (function, files, _, _) in PASSWORD_METHODS.items():
            (directory / name).mkdir()
            (directory / name / "crypt-hashes.h").write_text(
                f"#define INCLUDE_{function} 1\n#define METHOD crypt_{function}_rn\n"
            )
            (directory / name / "method.h").write_text("".join(f"#include <{file}.c>\n" for file in files.split()))

    configured = cached("libxcrypt", configure)
    for name, (_, _, setting, count) in PASSWORD_METHODS.items():
        yield program(
            "libxcrypt",
            f"crypt-{name}",
            [HERE / "xcrypt.c"],
            [setting, str(count), inputs.licence()],
            flags=["-DHAVE_CONFIG_H", "-U__SSE__", "-U__SSE2__", "-I", configured, "-I", configured / name, "-I", tree],
        )


def decnumber_programs() -> Iterator[Program]:
    def configure(directory: Path) -> None:
        (directory / "config.h").touch()
        (directory / "gstdint.h").write_text("#include <stdint.h>\n")

    flags: list[Word] = [
        "-fno-strict-aliasing",
        "-I",
        cached("libdecnumber", configure),
        "-I",
        gdb_tree() / "libdecnumber",
    ]
    context = gdb_tree() / "libdecnumber" / "decContext.c"
    for mode in ("ledger", "functions"):
        yield program("libdecnumber", f"decimal-{mode}", [HERE / "decnumber.c", context], [mode], flags=flags)
    yield program("libdecnumber", "decimal-loans", [HERE / "decquad.c", context], flags=flags)


def programs() -> Iterator[Program]:
    yield from zlib_programs()
    yield from xcrypt_programs()
    yield from decnumber_programs()
    installed("/usr/include/uthash.h", "uthash-dev")
    for mode, rounds in (("table", "30"), ("lists", "10")):
        yield program("uthash", f"uthash-{mode}", [HERE / "uthash.c"], [mode, rounds, inputs.prose()])
