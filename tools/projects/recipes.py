"""How each project is unpacked from its Debian source package, built and tested."""

from dataclasses import dataclass
from pathlib import Path

Steps = list[list[str]]


@dataclass
class Recipe:
    unpack: Steps  # these need no compiler, so their tree is cached
    build: Steps
    test: Steps
    passed: str = r"^X?PASS: (.*)"  # names a test that passed, in the log or in a DejaGnu summary
    reads_cppflags: bool = True


def extract(pattern: str, *options: str) -> list[str]:
    archive = next(Path("/usr/src").glob(pattern), Path("/usr/src", pattern))
    return ["tar", "xf", str(archive), "--strip-components=1", *options]


BINUTILS = "binutils/binutils-*.tar.xz"
LIBIBERTY_NEEDS = ["libiberty", "include", "config*", "install-sh", "mkinstalldirs", "move-if-change"]
GNULIB_MODULES = ["crc", "base64", "base32", "crypto/des", "crypto/rijndael", "count-one-bits", "intprops"]
RECIPES = {
    "zlib": Recipe(
        [extract(BINUTILS, "--wildcards", "*/zlib")],
        [["cmake", "-S", "zlib", "-B", "out"], ["cmake", "--build", "out"]],
        [["ctest", "--test-dir", "out"]], r"Test +#\d+: (\S+) \.* +Passed", reads_cppflags=False),
    "libiberty": Recipe(
        [extract(BINUTILS, "--wildcards", "--no-wildcards-match-slash", *(f"*/{part}" for part in LIBIBERTY_NEEDS))],
        [["env", "-C", "libiberty", "./configure"], ["make", "-C", "libiberty"]],
        [["make", "-k", "-j1", "-C", "libiberty", "check"]], r"^(?:PASS: |(?=\S+ \d+ tests, 0 failures))(.*)"),
    "gnulib": Recipe(
        [["gnulib-tool", "--create-testdir", "--dir=tree", "--single-configure", "--avoid=stdint-tests", *GNULIB_MODULES]],
        [["env", "-C", "tree", "./configure"], ["make", "-C", "tree"]],
        [["make", "-k", "-C", "tree", "check"]]),
    "binutils": Recipe(
        [extract(BINUTILS)],
        [["./configure", *(f"--disable-{part}" for part in ("nls", "werror", "gold", "gprofng", "ld", "libctf",
                                                            "dependency-tracking"))],
         ["make", "MAKEINFO=true", "all-gas", "all-binutils"]],
        [["make", "MAKEINFO=true", "check-gas"], ["make", "MAKEINFO=true", "check-binutils"]]),
    "ocaml": Recipe(
        [extract("ocaml-source-*.tar"), ["find", "-name", "ocaml_*.orig.tar.gz", "-exec", "tar", "xf", "{}",
                                         "--strip-components=1", ";", "-quit"]],
        [["./configure", "--enable-ocamltest", *(f"--disable-{part}" for part in (
            "native-compiler", "ocamldoc", "debugger", "debug-runtime", "instrumented-runtime"))], ["make", "world"]],
        [["make", "-j1", "-C", "testsuite", "one", f"DIR=tests/{name}"] for name in ("basic", "basic-more", "lib-marshal")],
        r"\.\.\. testing (.*) => passed"),
}
