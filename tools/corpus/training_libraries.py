"""Training programs made of parts of gnulib, newlib and libgfortran, which build without their configure scripts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import inputs
from recipe import DRIVERS, Program, Word, cached, installed, program, unpack

HERE = DRIVERS / "training"

GNULIB_CONFIGURATION = """
#define _GNU_SOURCE 1
#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <time.h>
#define _GL_INLINE static inline
#define _GL_EXTERN_INLINE static inline
#define _GL_INLINE_HEADER_BEGIN
#define _GL_INLINE_HEADER_END
#define _GL_ARG_NONNULL(positions)
#define FLEXIBLE_ARRAY_MEMBER
#define HAVE___BUILTIN_EXPECT 1
#define HAVE_ISBLANK 1
#define HAVE_TM_GMTOFF 1
#define HAVE_STRUCT_TM_TM_ZONE 1
#define _REGEX_INCLUDE_LIMITS_H 1
#define _REGEX_LARGE_OFFSETS 1
#define GNULIB_XALLOC 1
#define GNULIB_XALLOC_DIE 1
#define _Atomic
#define my_strftime nstrftime
typedef struct tm_zone *timezone_t;
#define mktime_z(zone, date) mktime(date)
#define localtime_rz(zone, moment, date) localtime_r(moment, date)
"""
LIBGFORTRAN_CONFIGURATION = """
#define _GNU_SOURCE 1
#define C99_PROTOS_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_SQRT 1
#define HAVE_FABS 1
"""
# No operation on complex numbers is built, so their types only have to exist.
LIBGFORTRAN_KINDS = """
#define GFC_INTEGER_LARGEST GFC_INTEGER_8
#define GFC_UINTEGER_LARGEST GFC_UINTEGER_8
typedef float GFC_REAL_4, GFC_COMPLEX_4;
typedef double GFC_REAL_8, GFC_COMPLEX_8;
#define HAVE_GFC_REAL_8
#define GFC_REAL_8_HUGE DBL_MAX
"""
UNICODE_MODULES = {
    "segment": ["uniwbrk/u8-wordbreaks", "unigbrk/u8-grapheme-breaks", "unilbrk/u8-width-linebreaks"],
    "normalise": [
        "uninorm/u8-normalize",
        "uninorm/nfkd",
        "unistr/u8-to-u16",
        "unistr/u16-to-u8",
        "unistr/u8-mbsnlen",
        "unistr/u8-check",
    ],
}


def files(directory: Path, names: str) -> list[Path]:
    return [directory / f"{name}.c" for name in names.split()]


def configure_gnulib(tree: Path, directory: Path) -> None:
    macros = (tree / "m4" / "gnulib-common.m4").read_text()
    wanted = r"AH_VERBATIM\(\[(?:_GL_GNUC_PREREQ|attribute|micro_optimizations)\],\s*\[(.*?)^\]\)"
    definitions = "".join(re.findall(wanted, macros, re.DOTALL | re.MULTILINE))
    definitions = re.sub(r"^ *\]dnl.*?^\[|^ *dnl.*?$", "", definitions, flags=re.DOTALL | re.MULTILINE)  # m4's comments
    declared = sorted(set(re.findall(r"GNULIB_UNISTR_\w+", (tree / "lib" / "unistr.in.h").read_text())))
    definitions += "".join(f"#define {name} 1\n" for name in declared)
    (directory / "config.h").write_text(f"#pragma once\n{GNULIB_CONFIGURATION}{definitions}")
    for template in [tree / "lib" / "stdckdint.in.h", *(tree / "lib").glob("uni*.in.h")]:
        if template.name not in ("unistd.in.h", "unistdio.in.h"):
            (directory / template.name.replace(".in", "")).write_text(re.sub(r"@\w+@", "0", template.read_text()))


def unicode_sources(tree: Path, modules: Sequence[str]) -> list[Path]:
    """The sources of gnulib's Unicode modules, and of the others of that family on which they depend."""
    found = list(modules)
    sources: list[str] = []
    for module in found:
        description = (tree / "modules" / module).read_text()
        dependencies = description.partition("Depends-on:")[2].partition("configure.ac")[0]
        found += [name for name in re.findall(r"^uni\w+/\S+", dependencies, re.MULTILINE) if name not in found]
        sources += re.findall(r"^lib/(uni\S+\.c)$", description, re.MULTILINE)
    return [tree / "lib" / source for source in dict.fromkeys(sources)]


def gnulib() -> Iterator[Program]:
    tree = installed("/usr/share/gnulib", "gnulib")
    configured = cached("gnulib", lambda directory: configure_gnulib(tree, directory))
    library = tree / "lib"
    common: list[Word] = ["-I", configured, "-I", library]

    def module(name: str, driver: str, sources: str, *arguments: Word, flags: Sequence[str] = ()) -> Program:
        return program(
            "gnulib",
            f"gnulib-{name}",
            [HERE / "gnulib" / f"{driver}.c", *files(library, sources)],
            arguments,
            flags=[*common, *flags],
        )

    def list_names(directory: Path) -> None:
        names = [str(path.relative_to(tree)) for part in ("lib", "tests") for path in sorted((tree / part).rglob("*"))]
        (directory / "names").write_text("\n".join(names))

    names = cached("file-names", list_names) / "names"
    prose, source, binary = inputs.prose(), inputs.c_source(), inputs.font("DejaVuSansMono")
    yield module(
        "regex",
        "../regex",
        "regex malloc/dynarray_resize malloc/dynarray_emplace_enlarge malloc/dynarray_finalize",
        prose,
        source,
        flags=['-DREGEX_SUPPORT="gnulib/support.h"', "-DREGEX_HEADER=<regex.h>"],
    )
    yield module("dfa", "dfa", "dfa localeinfo xmalloc", prose, source)
    yield module("fuzzy-match", "fstrcmp", "fstrcmp xmalloc", prose)
    for kind in ("avltree", "carray", "linkedhash"):
        yield module(f"{kind}-list", "lists", f"gl_{kind}_list", prose, flags=[f"-DLIST=gl_{kind}_list_implementation"])
    yield module("ordered-set", "ordered_set", "gl_rbtree_oset", prose)
    yield module("hash-tables", "hash_tables", "hash hamt xmalloc", prose)
    yield module("version-sort", "version_sort", "mpsort filevercmp c-strcasecmp", names)
    yield module("digests", "digests", "md2 md4 sha1 sha256 sm3 crc", prose)
    yield module("ciphers", "ciphers", "rijndael-alg-fst rijndael-api-fst arcfour arctwo", prose)
    yield module("base-encodings", "base_encodings", "base64 base32", binary)
    yield module(
        "bit-sets",
        "bitsets",
        "bitset bitset/array bitset/list bitset/table bitset/vector bitset/stats integer_length_l xmalloc",
    )
    yield module(
        "listing",
        "listing",
        "quotearg human umaxtostr nstrftime xmalloc c-strcasecmp argmatch exitfail xstrtoumax",
        names,
    )
    needs = [
        "NEED_PRINTF_DOUBLE",
        "HAVE_STDINT_H",
        "HAVE_SNPRINTF",
        "HAVE_WCHAR_T",
        "HAVE_WINT_T",
        "HAVE_SNPRINTF_RETVAL_C99",
    ]
    yield module(
        "printing",
        "printing",
        "asnprintf vasnprintf printf-args printf-parse printf-frexp isnand",
        prose,
        flags=[f"-D{name}=1" for name in needs],
    )
    for mode in UNICODE_MODULES:
        sources = unicode_sources(tree, [name for names in UNICODE_MODULES.values() for name in names])
        yield program(
            "gnulib",
            f"gnulib-unicode-{mode}",
            [HERE / "gnulib" / "unicode.c", *sources],
            [mode, prose, inputs.json_table("3166-2")],
            flags=common,
        )


def newlib() -> Iterator[Program]:
    archive = installed("/usr/src/newlib/newlib-3.3.0.tar.xz", "newlib-source")
    tree = cached("newlib", lambda directory: unpack(archive, directory, "--wildcards", "*/newlib/lib[cm]")) / "newlib"
    libc, libm = tree / "libc", tree / "libm"
    common: list[Word] = [
        "-fno-builtin",
        "-fno-strict-aliasing",
        "-D_GNU_SOURCE",
        "-D__SINGLE_THREAD__",
        "-D_IEEE_LIBM",
        "-D_COMPILING_NEWLIB",
        "-include",
        "time.h",
        "-I",
        libc / "include",
        "-I",
        libm / "common",
    ]
    locale = "ctype/ctype_ locale/locale locale/localeconv stdlib/mbtowc_r stdlib/wctomb_r"

    def part(name: str, driver: str, sources: list[Path], *arguments: Word, flags: Sequence[str] = ()) -> Program:
        return program(
            "newlib", f"newlib-{name}", [HERE / "newlib" / f"{driver}.c", *sources], arguments, flags=[*common, *flags]
        )

    for name, suffix in (("double", ""), ("float", "f")):
        wrapped = "acos asin atan2 atanh cosh exp fmod hypot j0 j1 jn log log10 pow remainder sinh sqrt"
        kinds = {
            "math/e": f"{wrapped} rem_pio2",
            "math/w": f"{wrapped} lgamma",
            "math/k": "cos sin tan rem_pio2",
            "math/s": "asinh atan ceil cos erf fabs floor frexp sin tan tanh",
            "common/s": "cbrt copysign expm1 log1p rint round scalbn nan finite",
        }
        sources = [libm / f"{kind}{suffix}_{stem}.c" for kind, stems in kinds.items() for stem in stems.split()]
        yield part(
            f"math-{name}",
            "mathematics",
            [*sources, *files(libm, f"math/er{suffix}_lgamma common/math_err{suffix}")],
            flags=[f"-DSUFFIX={suffix}"],
        )
    prose = inputs.prose()
    yield part("searching", "searching", files(libc / "search", "qsort bsearch tsearch tfind tdelete"), prose)
    strings = (
        "strstr strcasestr memmem strchr strrchr memchr strpbrk strspn strcspn strnlen strcmp strncmp "
        "strcasecmp strncasecmp strlcpy strncat strcat memmove strtok_r strncpy"
    )
    collation = "ctype/ctype_ posix/collcmp"
    yield part("strings", "strings", files(libc / "string", strings) + files(libc, f"posix/fnmatch {collation}"), prose)
    yield part(
        "regex",
        "../regex",
        files(libc, f"stdlib/reallocf posix/regcomp posix/regexec posix/regfree {collation}"),
        prose,
        inputs.c_source(),
        flags=['-DREGEX_SUPPORT="newlib/support.h"', "-DREGEX_HEADER=<regex.h>"],
    )
    conversions = files(
        libc,
        f"{locale} stdio/snprintf stdio/sscanf stdio/vfprintf stdio/vfscanf stdio/sccl stdlib/mbrtowc locale/lnumeric stdlib/dtoa "
        "stdlib/mprec stdlib/strtod stdlib/strtol stdlib/strtoul stdlib/gdtoa-gethex stdlib/gdtoa-hexnan",
    )
    conversions += [HERE / "newlib" / f"integer_{name}.c" for name in ("printf", "scanf")]
    for mode in ("print", "scan"):
        yield part(mode, "conversions", conversions, mode, prose, flags=["-DSTRING_ONLY", f"-I{libc}"])
    calendar = (
        "gmtime_r lcltime_r mktime strftime strptime month_lengths tzcalc_limits tzset tzset_r tzvars tzlock gettzinfo"
    )
    yield part(
        "calendar",
        "calendar",
        files(libc / "time", calendar)
        + files(libc, f"{locale} locale/timelocal stdlib/strtol stdlib/strtoll string/strncasecmp_l ctype/tolower_l"),
        flags=[f"-I{libc / 'time'}", "-Dsniprintf=snprintf", "-Dsiscanf=sscanf"],
    )


def libgfortran() -> Iterator[Program]:
    def prepare(directory: Path) -> None:
        unpack(
            installed("/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz", "gcc-12-source"),
            directory,
            "--wildcards",
            "*/libgfortran",
            "*/gcc/fortran/libgfortran.h",
        )
        types = {"INTEGER": "int{}_t", "UINTEGER": "uint{}_t", "LOGICAL": "int{}_t"}
        kinds = [
            f"typedef {type.format(8 * size)} GFC_{kind}_{size};\n#define HAVE_GFC_{kind}_{size}\n"
            for kind, type in types.items()
            for size in (1, 2, 4, 8)
        ]
        (directory / "kinds.h").write_text("".join(kinds) + LIBGFORTRAN_KINDS)
        (directory / "config.h").write_text(LIBGFORTRAN_CONFIGURATION)
        (directory / "gstdint.h").write_text("#include <stdint.h>\n")

    configured = cached("libgfortran", prepare)
    tree = configured / "libgfortran"
    operations = (
        "matmul_r8 sum_r8 maxval_r8 minval_r8 norm2_r8 count_4_l any_l4 maxloc0_4_r8 minloc1_4_r8 cshift0_r8 "
        "pack_r8 unpack_r8 spread_r8 in_pack_r8 in_unpack_r8 ../runtime/bounds ../intrinsics/size"
    )
    for mode in ("multiply", "reduce", "reshape"):
        yield program(
            "libgfortran",
            f"fortran-{mode}",
            [HERE / "arrays.c", *files(tree / "generated", operations)],
            [mode],
            flags=["-fno-strict-aliasing", "-I", configured, "-I", tree],
        )


def programs() -> Iterator[Program]:
    yield from gnulib()
    yield from newlib()
    yield from libgfortran()
