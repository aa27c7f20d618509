"""GNU binutils as a training application: each tool on real files, and the test suites."""

from pathlib import Path

from recipe import SYSTEM_COMPILER, Application, Word, Workload, binutils_tree, installed, run
from training_tools import GCC_LIBRARIES, libiberty_build, object_files

SYSTEM_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
# Each disassembler has other authors. The values name the packages of their C libraries.
TARGETS = {"aarch64": "arm64", "riscv64": "riscv64", "powerpc64le": "ppc64el"}
PARTS = ("libiberty", "libsframe", "bfd", "opcodes", "binutils", "gas", "ld")


def prepare(directory: Path) -> None:
    left_out = ["nls", "werror", "gprofng", "plugins", "libctf", "gprof", "dependency-tracking"]
    run([binutils_tree() / "configure", f"CC={SYSTEM_COMPILER}", "CFLAGS=-O0", *(f"--disable-{part}" for part in left_out),
         f"--enable-targets={','.join(f'{target}-linux-gnu' for target in TARGETS)}", "--with-system-zlib", "--without-zstd",
         "--without-debuginfod", "--without-msgpack", "--cache-file=/dev/null"], directory)
    run(["make", *(f"configure-{part}" for part in PARTS)], directory)


def link_runs(made: Path) -> list[list[Word]]:
    objects: list[Word] = [*sorted(made.glob("*.o")), libiberty_build() / "libiberty.a"]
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


def workloads() -> list[Workload]:
    made = object_files()
    program, libc, archive = made / "program", SYSTEM_LIBRARIES / "libc.so.6", GCC_LIBRARIES / "libsupc++.a"
    assemblies: list[list[Word]] = [["-o", "out.o", path] for path in sorted(made.glob("*.s"))]
    tools: dict[str, tuple[str, list[list[Word]]]] = {
        "assembler": ("gas/as-new", [*assemblies, ["-al", "-o", "out.o", made / "intel.s"]]),
        "linker": ("ld/ld-new", link_runs(made)),
        "objdump": ("binutils/objdump", [["-dlr", program], ["-xT", libc], ["-dr", "-Mintel", archive], ["-s", program],
                                         ["-d", SYSTEM_LIBRARIES / "libm.so.6"]]),
        "readelf": ("binutils/readelf", [["-aW", libc], ["-a", archive], ["-a", "-p.rodata", "-x.text", program]]),
        "dwarf-dump": ("binutils/readelf", [["-w", program], ["-wLF", program], ["-wi", made / "cp-demangle.o"]]),
        "nm": ("binutils/nm-new", [["-C", archive], ["-Dn", libc], ["-Sl", "--size-sort", program]]),
        "objcopy": ("binutils/objcopy", [["--strip-debug", program, "out"], ["--strip-unneeded", archive, "out.a"],
                                         ["-O", "binary", program, "out"], ["-O", "srec", program, "out"]]),
        "strings": ("binutils/strings", [[program], ["-tx", "-n8", libc]]),
        **{f"disassemble-{target}": ("binutils/objdump", [
            ["-d", installed(f"/usr/{target}-linux-gnu/lib/libm.so.6", f"libc6-{package}-cross")]])
           for target, package in TARGETS.items()},
    }
    return [*(Workload(name, [[tool, *arguments] for arguments in runs], is_timed=name in ("objdump", "linker"))
              for name, (tool, runs) in tools.items()),
            *(Workload(f"{part}-tests", [["make", "-C", part, "check-DEJAGNU", f"CC_FOR_TARGET={SYSTEM_COMPILER}"]],
                       is_test_suite=True, is_timed=False) for part in ("binutils", "gas"))]


APPLICATION = Application("binutils", prepare, [["make", "-C", part, "MAKEINFO=true", "CC={CC}", "CFLAGS={CFLAGS}"]
                                                for part in PARTS], workloads, True)
