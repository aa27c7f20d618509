"""The applications that are held out. Nothing is trained or tuned on them, and nobody reads their assembly."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import inputs
from recipe import (DRIVERS, SYSTEM_COMPILER, Application, Word, Workload, cached, copy_parts, gdb_tree, installed,
                    linux_tree, run, unpack)

BOARDS = ("qcom/qrb5165-rb5", "freescale/imx8mq-librem5-r4", "nvidia/tegra194-p2972-0000", "rockchip/rk3399-rockpro64")
# Kconfig would ask the compiler hundreds of questions, which is not the work that we want to time.
KCONFIG_ANSWERS = "".join(f"{name} := {value}\n" for name, value in {
    "SRCARCH": "x86", "ARCH": "x86_64", "comma": ",", "success": "y", "failure": "n", "cc-option": "y", "ld-option": "y",
    "as-instr": "y", "cc-name": "GCC", "cc-version": "120200", "as-name": "GNU", "as-version": "24000", "ld-name": "BFD",
    "ld-version": "24000"}.items())


def kernel_script(name: str, directory_name: str, target: str, workloads: Callable[[], Sequence[Workload]],
                  finish: Callable[[Path], object] = Path.exists) -> Application:
    """Built by the kernel's own rules for host programs."""
    def prepare(directory: Path) -> None:
        copy_parts(linux_tree(), directory, "scripts", "include/linux/export.h", "include/uapi/linux/types.h")
        run(["find", "scripts", "-xtype", "l", "-delete"], directory)
        (directory / "scripts/basic/fixdep").symlink_to("/usr/bin/true")  # nothing is built twice
        finish(directory)

    settings = ["srctree=.", "objtree=.", "HOSTCC={CC}", "KBUILD_HOSTCFLAGS={CFLAGS}", "KBUILD_HOSTLDFLAGS={CFLAGS}", "LEX=flex",
                "YACC=bison", "CONFIG_DTC=y", "CONFIG_KALLSYMS=y", "HOSTPKG_CONFIG=false"]
    return Application(name, prepare, [["make", "-f", "scripts/Makefile.build", f"obj={directory_name}", *settings,
                                        f"{directory_name}/{target}"]], workloads, is_benchmark=True)


def device_trees() -> list[Workload]:
    def preprocess(directory: Path) -> None:
        tree = linux_tree()
        for board in BOARDS:
            run([SYSTEM_COMPILER, "-E", "-P", "-nostdinc", "-undef", "-D__DTS__", "-x", "assembler-with-cpp", "-I", tree / "include",
                 tree / f"arch/arm64/boot/dts/{board}.dts", "-o", f"{Path(board).name}.dts"], directory)

    boards = cached("device-trees", preprocess)
    return [Workload("dtc", [["scripts/dtc/dtc", "-q", "-@", "-O", "dtb", boards / f"{Path(board).name}.dts"] for board in BOARDS])]


def add_kconfig_files(directory: Path) -> None:
    tree = linux_tree()
    for path in tree.rglob("Kconfig*"):
        if path.is_file():
            copy = directory / path.relative_to(tree)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(re.sub(rb"\$\(shell,(?:[^()]|\([^()]*\))*\)", b"0", path.read_bytes()))
    (directory / "scripts/Kconfig.include").write_text(KCONFIG_ANSWERS)
    (directory / ".config").write_bytes((tree / "arch/x86/configs/x86_64_defconfig").read_bytes())


def exported_declarations() -> list[Workload]:
    def preprocess(directory: Path) -> None:
        names = ("stdio stdlib string unistd pthread signal wchar netdb dirent regex glob time fcntl termios locale "
                 "sys/socket sys/stat sys/mman sys/epoll sys/wait arpa/inet elf link search").split()
        (directory / "all.c").write_text("".join(f"#include <{name}.h>\n" for name in names))
        text = run([SYSTEM_COMPILER, "-E", "-D_GNU_SOURCE", "-D__extension__=", "-D__restrict=", "all.c"], directory)
        functions = sorted(set(re.findall(r"(?m)^extern [\w *]+?\b(\w+) \(", text)))
        (directory / "all.i").write_text(text + 12 * "".join(f"EXPORT_SYMBOL({name});\n" for name in functions))

    return [Workload("genksyms", [["scripts/genksyms/genksyms"]], cached("declarations", preprocess) / "all.i")]


def symbol_table() -> list[Workload]:
    def list_symbols(directory: Path) -> None:
        compiler = run([SYSTEM_COMPILER, "-print-prog-name=cc1"], directory).strip()
        lines = run(["nm", "-nD", "--defined-only", compiler], directory).splitlines(keepends=True)
        (directory / "map").write_text("".join(line for line in lines[:12000] if len(line) < 200))

    return [Workload("kallsyms", [["scripts/kallsyms", "--all-symbols", cached("symbol-table", list_symbols) / "map"]])]


def conditionals() -> list[Workload]:
    headers = inputs.joined("headers.h", sorted(installed("/usr/include/linux", "linux-libc-dev").glob("*.h")) * 3)
    # They have been through unifdef already. It would exit with 1 if it changed anything.
    return [Workload("unifdef", [["scripts/unifdef", "-U__ABSENT__", "-D__PRESENT__", headers]])]


def prepare_zic(directory: Path) -> None:
    unpack(installed("/usr/src/glibc/glibc-2.36.tar.xz", "glibc-source"), directory, "--strip-components=2", "--wildcards",
           "*/timezone/*.[ch]")
    (directory / "version.h").write_text('#define PKGVERSION ""\n#define TZVERSION ""\n#define REPORT_BUGS_TO ""\n')


def time_zones() -> list[Workload]:
    return [Workload("zic", [["./zic", "-b", "fat", "-d", "zones", installed("/usr/share/zoneinfo/tzdata.zi", "tzdata")]])]


def prepare_simulator(directory: Path) -> None:
    """The libraries that only load the guest are built here, once."""
    run([gdb_tree() / "configure", "--target=arm-eabi", f"CC={SYSTEM_COMPILER}", "CFLAGS=-O0", "--with-system-zlib",
         "--with-system-readline", "--without-zstd", *(f"--disable-{part}" for part in (
             "gdb", "gdbserver", "gdbsupport", "libctf", "libdecnumber", "libbacktrace", "nls", "werror", "plugins",
             "dependency-tracking"))], directory)
    run(["make", "MAKEINFO=true", "all-sim"], directory)
    run(["find", "sim/arm", "(", "-name", "*.[oa]", "-o", "-name", "run", ")", "-delete"], directory)


def arm_guest() -> list[Workload]:
    def build(directory: Path) -> None:
        run([installed("/usr/bin/clang", "clang"), "--target=armv4t-none-eabi", "-O2", "-ffreestanding", "-nostdlib",
             f"-fuse-ld={installed('/usr/bin/ld.lld', 'lld')}", DRIVERS / "arm_guest.c", "-o", "guest"], directory)

    return [Workload("arm-simulator", [["sim/arm/run", cached("arm-guest", build) / "guest"]])]


KCONFIG: list[list[Word]] = [["scripts/kconfig/conf", mode, "Kconfig"] for mode in ("--listnewconfig", "--savedefconfig=least")]
APPLICATIONS = [
    kernel_script("dtc", "scripts/dtc", "dtc", device_trees),
    kernel_script("kconfig", "scripts/kconfig", "conf", lambda: [Workload("kconfig", KCONFIG)], add_kconfig_files),
    kernel_script("genksyms", "scripts/genksyms", "genksyms", exported_declarations),
    kernel_script("kallsyms", "scripts", "kallsyms", symbol_table),
    kernel_script("unifdef", "scripts", "unifdef", conditionals),
    Application("zic", prepare_zic, [["make", "CC={CC}", "CFLAGS={CFLAGS}", "CPPFLAGS=-DHAVE_GETTEXT=0", "zic"]], time_zones, True),
    Application("arm-simulator", prepare_simulator, [["make", "-C", part, "CC={CC}", "CFLAGS={CFLAGS}", target]
                                                     for part, target in (("sim/arm", "all"), ("sim", "arm/run"))], arm_guest, True),
]
