"""How each project is unpacked from its Debian source package, built and tested."""

from dataclasses import dataclass, field
from pathlib import Path

Steps = list[list[str]]


@dataclass
class Recipe:
    unpack: Steps  # these need no compiler, so their tree is cached
    build: Steps  # here and in the tests, {NAME} stands for the environment's variable; OWN_FILES is ./PROJECT here
    test: Steps
    passed: str = r"^X?PASS: (.*)"  # its first group names a test that passed, in the log or in a DejaGnu summary
    reads_cppflags: bool = True
    sets_own_flags: bool = field(default=False, repr=False)  # so one setting stands for all


def extract(pattern: str, *options: str) -> list[str]:
    archive = next(Path("/usr/src").glob(pattern), Path("/usr/src", pattern))
    return ["tar", "xf", str(archive), "--strip-components=1", *options]


BINUTILS = "binutils/binutils-*.tar.xz"
LIBIBERTY_NEEDS = ["libiberty", "include", "config*", "install-sh", "mkinstalldirs", "move-if-change"]
GNULIB_MODULES = ["crc", "base64", "base32", "crypto/des", "crypto/rijndael", "count-one-bits", "intprops"]
# Its tests have only numbers: those of the library that need no daemon, the heap and the classifier.
SWITCH_TESTS = ["55-67", "70-83", "88-91", "93-95", "97-106", "125-128", "137-139"]
X_LEAVES_OUT = ["glamor", "glx", "xnest", "udev", "udev_kms", "hal", "systemd_logind", "secure-rpc", "dri1", "dri2", "dri3",
                "drm", "pciaccess", "int10", "vgahw", "dga", "xvmc", "xselinux", "xf86-input-inputtest", "docs", "devel-docs"]
X_CLIENTS = ["request-length", "damage-primitives", "sync"]
LINUX_NEEDS = ["Makefile", "scripts", "tools", "include", "arch/x86", "lib"]
FOR_HOST = ["HOSTCC={CC}", "HOSTCFLAGS={CFLAGS}", "HOSTLDFLAGS={LDFLAGS}"]
KERNEL_LEAVES_OUT = ["lib/zstd", "lib/lz4", "drivers/gpu/*.[ch]", "drivers/net/*/*.[ch]", "sound/*.[ch]"]
KERNEL_CHECK = "{OWN_FILES}/check.py"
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
    "openvswitch": Recipe(
        [extract("openvswitch/openvswitch.tar.gz")],
        [["./configure", *(f"--disable-{part}" for part in ("ssl", "libcapng", "afxdp", "dependency-tracking"))],
         ["make", "--eval=.SECONDEXPANSION:", "--eval=generated: $$(BUILT_SOURCES)", "generated"],
         ["make", "vswitchd/ovs-vswitchd", "utilities/ovs-vsctl", "tests/ovstest", "tests/atlocal", "tests/atconfig"]],
        [["sh", "tests/testsuite", "-C", "tests", "AUTOTEST_PATH=tests:vswitchd:utilities", *SWITCH_TESTS]],
        r"^ *\d+: (.*?) +ok$"),
    "xorg": Recipe(
        [extract("xorg-server.tar.xz")],
        [["meson", "setup", "out", "--wrap-mode=nodownload", "--buildtype=plain", "-Dxorg=true", "-Dsha1=libnettle",
          "-Ddefault_font_path=built-ins", *(f"-D{part}=false" for part in X_LEAVES_OUT)],
         ["ninja", "-C", "out", "-j1", "hw/vfb/Xvfb", "test/tests", "test/simple-xinit",
          *(f"test/{path}" for path in ("bigreq/request-length", "damage/damage-primitives", "sync/sync"))]],
        [["out/test/tests"], ["meson", "test", "-C", "out", "--no-rebuild", "--num-processes=1", *X_CLIENTS]],
        r"^(\w+)\.\.\.\n(?:(?!-----).*\n)*? Pass$"),
    "linux": Recipe(
        [extract("linux-source-*.tar.xz", "--exclude=lib/zstd", "--exclude=lib/lz4", "--wildcards",
                 "--no-wildcards-match-slash", *(f"*/{part}" for part in LINUX_NEEDS))],
        [["make", *FOR_HOST, "need-config=", "may-sync-config=", "CONFIG_DTC=y", "build_config", "scripts_dtc"],
         ["make", "-C", "tools/objtool", *FOR_HOST, "KBUILD_HOSTCFLAGS={CFLAGS}"],
         ["make", "-C", "tools/lib/bpf", "EXTRA_CFLAGS={CFLAGS}"],
         ["make", "-C", "tools/testing/radix-tree", "CFLAGS={CFLAGS} -I. -I../../include -D_LGPL_SOURCE", "LDFLAGS={LDFLAGS}",
          "generated/map-shift.h", "generated/bit-length.h", "xarray", "multiorder"]],
        [["make", *FOR_HOST, "PYTHON3=/usr/bin/python3", "PYTEST_ADDOPTS=-rp", "testconfig"],
         *([f"tools/testing/radix-tree/{name}"] for name in ("xarray", "multiorder"))],
        r"^(PASSED .*|\w+(?=: (\d+) of \2 tests passed))", reads_cppflags=False),
    "kernel": Recipe(
        [extract("linux-source-*.tar.xz", *(f"--exclude={part}" for part in KERNEL_LEAVES_OUT))],
        [[KERNEL_CHECK, "build"]], [[KERNEL_CHECK, "boot"]], sets_own_flags=True),
}
