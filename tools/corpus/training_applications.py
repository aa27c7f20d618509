"""Whole applications to train on. Each is configured for the system's compiler, and then built by its own make files."""

import gzip
import json
import random
import sys
from pathlib import Path

import inputs
from recipe import (SYSTEM_COMPILER, Application, Word, Workload, binutils_tree, cached, copy_parts, installed, linux_tree,
                    run, unpack)
from training_tools import object_files

CONFIGURE = ["./configure", f"CC={SYSTEM_COMPILER}", "CFLAGS=-O0"]
COMPILER = ["CC={CC}", "CFLAGS={CFLAGS}"]
FOR_HOST = ["HOSTCC={CC}", "HOSTCFLAGS={CFLAGS}", "HOSTLDFLAGS={CFLAGS}"]


# ---- OCaml's bytecode interpreter, and its yacc

def ocaml_tree() -> Path:
    def build(directory: Path) -> None:
        unpack(installed("/usr/src/ocaml-source-4.13.1.tar", "ocaml-source"), directory)
        unpack(next(directory.glob("ocaml_*.orig.tar.gz")), directory, "--exclude=testsuite")
        run([*CONFIGURE[:2], "--disable-shared", "--disable-native-compiler", "--disable-dependency-generation"], directory)
        run(["make", "CFLAGS=-O1", "coldstart"], directory)

    return cached("ocaml", build)


def prepare_ocaml(directory: Path) -> None:
    tree = ocaml_tree()
    copy_parts(tree, directory, "runtime", "yacc", "tools", "VERSION", *(path.name for path in tree.glob("Makefile*")))
    run(["find", "runtime", "yacc", "(", "-name", "*.[oa]", "-o", "-name", "ocamlrun", ")", "-delete"], directory)


def ocaml_workloads() -> list[Workload]:
    tree = ocaml_tree()
    compiler: list[Word] = ["runtime/ocamlrun", tree / "boot/ocamlc", "-nostdlib", "-I", tree / "boot", "-w", "-a", "-c", "-o",
                            "unit.cmo", "-intf-suffix", ".none", "-dlambda", "-impl"]
    return [
        Workload("ocaml-compiler", [[*compiler, tree / f"stdlib/{name}.ml"] for name in ("map", "list", "format", "hashtbl")]),
        Workload("ocaml-lex", [["runtime/ocamlrun", tree / "boot/ocamllex", "-o", "lexer.ml", tree / "parsing/lexer.mll"]]),
        Workload("ocaml-yacc", [["yacc/ocamlyacc", "-v", "-b", "parser", tree / f"{grammar}.mly"]
                                for grammar in ("lex/parser", "debugger/debugger_parser", "ocamltest/tsl_parser")], is_timed=False),
    ]


# ---- zlib's minigzip

def zlib_workloads() -> list[Workload]:
    mixture = inputs.joined("mixture", [inputs.prose(), inputs.c_source(), inputs.font("DejaVuSans"), inputs.json_table("639-3")])
    packed = cached("packed", lambda path: (path / "in.gz").write_bytes(gzip.compress(mixture.read_bytes(), mtime=0) * 6))
    return [Workload("gzip", [["out/minigzip"]], mixture), Workload("gunzip", [["out/minigzip", "-d"]], packed / "in.gz")]


# ---- Tools in Linux's tree

def prepare_kernel_tools(directory: Path) -> None:
    tools = "include arch/x86 lib build scripts objtool bpf/bpftool testing/radix-tree".split()
    copy_parts(linux_tree(), directory, *(f"tools/{part}" for part in tools), "scripts/bpf_doc.py", "Makefile")
    (directory / "tools/objtool/sync-check.sh").write_text("")  # it compares with the rest of the tree


def prepare_bpftool(directory: Path) -> None:
    prepare_kernel_tools(directory)
    copy_parts(linux_tree(), directory, "kernel/bpf")


def prepare_radix_tree(directory: Path) -> None:
    prepare_kernel_tools(directory)
    copy_parts(linux_tree(), directory, "include/linux", "include/trace", "include/vdso",
               *(path.relative_to(linux_tree()) for path in (linux_tree() / "lib").glob("*.c")))


def objtool_workloads() -> list[Workload]:
    def build(directory: Path) -> None:
        source = installed("/usr/share/duktape/duktape.c", "duktape-dev")
        run([SYSTEM_COMPILER, "-O0", "-fno-pie", "-fno-jump-tables", "-ffunction-sections", "-c", source], directory)

    objects = [cached("large-object", build) / "duktape.o", object_files() / "cp-demangle.o"]
    return [Workload("objtool", [["tools/objtool/objtool", "--orc", "--dry-run", "--stats", path] for path in objects])]


def bpftool_workloads() -> list[Workload]:
    def build(directory: Path) -> None:
        names = "bpf perf_event videodev2 kvm ethtool if_link netlink fs input rtnetlink nl80211 btrfs cec dvb/frontend".split()
        for number, name in enumerate(names):
            (directory / "unit.c").write_text(f"#include <stdio.h>\n#include <linux/{name}.h>\n#include <linux/fb.h>\n")
            run([SYSTEM_COMPILER, "-c", "-gbtf", "-fno-eliminate-unused-debug-types", "unit.c", "-o", f"{number}.o"], directory)
            data = bytearray((directory / f"{number}.o").read_bytes())
            data[18] = 247  # e_machine: these objects hold only types, so they pass for BPF
            (directory / f"{number}.o").write_bytes(data)

    objects, tool = sorted(cached("types", build).glob("*.o")), "tools/bpf/bpftool/bootstrap/bpftool"
    styles: list[tuple[list[Word], str]] = [([], "c"), ([], "raw"), (["-p"], "raw")]
    dumps: list[list[Word]] = [[tool, *style, "btf", "dump", "file", path, "format", form] for path in objects for style, form in styles]
    return [Workload("bpftool", [*dumps, [tool, "gen", "object", "all.o", *objects]], is_test_suite=True)]


# ---- Open vSwitch

def prepare_switch(directory: Path) -> None:
    unpack(installed("/usr/src/openvswitch/openvswitch.tar.gz", "openvswitch-source"), directory)
    run([*CONFIGURE, *(f"--disable-{part}" for part in ("ssl", "libcapng", "afxdp", "dependency-tracking"))], directory)
    run(["make", "--eval=.SECONDEXPANSION:", "--eval=generated: $$(BUILT_SOURCES)", "generated"], directory)


def switch_workloads() -> list[Workload]:
    def write(directory: Path) -> None:
        chance = random.Random(1)
        places = json.loads(inputs.json_table("3166-2").read_text())["3166-2"][:1200]
        columns = {"code": {"type": "string"}, "name": {"type": "string"}, "rank": {"type": "integer"},
                   "tags": {"type": {"key": "string", "value": "string", "min": 0, "max": "unlimited"}}}
        (directory / "schema").write_text(json.dumps(
            {"name": "world", "version": "1.0.0", "tables": {"Place": {"columns": columns, "indexes": [["code"]]}}}))
        (directory / "rows").write_text(json.dumps([{"op": "insert", "table": "Place", "row": {
            "code": place["code"], "name": place["name"], "rank": chance.randrange(100), "tags": ["map", list(place.items())]}}
            for place in places]))
        (directory / "flows").write_text("".join(
            f"table={chance.randrange(8)},priority={chance.randrange(999)},{chance.choice(['tcp', 'udp'])},"
            f"nw_dst=10.{chance.randrange(256)}.0.0/{chance.choice([16, 24])},tp_dst={chance.randrange(9999)},actions="
            + ",".join(chance.sample(["mod_vlan_vid:7", "dec_ttl", "resubmit(,9)", "output:2", "load:5->NXM_NX_REG0[]"], 2))
            + "\n" for _ in range(1500)))

    made, tool = cached("switch-inputs", write), "ovsdb/ovsdb-tool"
    rows = json.loads((made / "rows").read_text())
    changes = [*(rows[start:start + 200] for start in range(0, len(rows), 200)),
               [{"op": "mutate", "table": "Place", "where": [["rank", "<", 30]], "mutations": [["rank", "+=", 1]]}],
               [{"op": "select", "table": "Place", "where": [["rank", ">", 50]]}],
               [{"op": "delete", "table": "Place", "where": [["rank", "==", 7]]}]]
    transactions: list[list[Word]] = [[tool, "transact", "db", json.dumps(["world", *change])] for change in changes]
    database: list[list[Word]] = [["rm", "-f", "db"], [tool, "create", "db", made / "schema"], *transactions, [tool, "compact", "db"]]
    tests = ["sh", "tests/testsuite", "-C", "tests", "AUTOTEST_PATH=tests:vswitchd:utilities:ovsdb"]
    return [Workload("ovsdb", database),
            Workload("ovs-flows", [["utilities/ovs-ofctl", "parse-flows", made / "flows"],
                                   ["utilities/ovs-ofctl", "diff-flows", made / "flows", made / "flows"]]),
            Workload("ovs-json", [["tests/ovstest", "test-json", "--pretty", inputs.json_table("639-3")]]),
            Workload("ovs-protocol-tests", [[*tests, *map(str, range(145, 700, 2))]], is_test_suite=True),
            Workload("ovs-switch-tests", [[*tests, *map(str, range(900, 1076, 11))]], is_test_suite=True),
            Workload("ovs-database-tests", [[*tests, *map(str, range(1500, 1960, 4))]], is_test_suite=True)]


# ---- The X server

X_LEAVES_OUT = ("xorg glamor glx xnest udev udev_kms hal systemd_logind secure-rpc dri1 dri2 dri3 drm xvmc xselinux docs "
                "devel-docs").split()
X_DRAWING = ("dot rect10 srect100 tilerect10 oddtilerect100 line100 dline100 wline10 wdline100 seg100c2 hseg100 circle10 wcircle10 "
             "fcircle100 pcircle100 wpcircle100 ellipse100 fellipse10 triangle10 trap100 complex10 64poly10complex ftext tr10text "
             "fitext scroll10 copywinwin10 copypixwin10 copyplane10 putimage10 getimage10 putimagexy10 getimagexy10").split()
X_WINDOWS = "create ucreate map unmap destroy popup move umove movetree resize uresize circulate prop gc pointer".split()


def x_workloads() -> list[Workload]:
    def session(*client: str) -> list[Word]:
        return ["out/test/simple-xinit", *client, "--", "out/hw/vfb/Xvfb", "-nolisten", "tcp", "-screen", "0", "640x640x24", "-fp",
                installed("/usr/share/fonts/X11/misc", "xfonts-base")]

    perf = [str(installed("/usr/bin/x11perf", "x11-apps")), "-repeat", "1", "-reps", "1", "-subs", "25"]
    return [Workload("x-drawing", [session(*perf, *(f"-{name}" for name in X_DRAWING))]),
            Workload("x-windows", [session(*perf, *(f"-{name}" for name in X_WINDOWS))]),
            Workload("x-clients", [session("xterm", "-e", "cat", str(inputs.licence())), session("xdpyinfo", "-ext", "all"),
                                   session("xkbcomp", "-w", "0", "-xkb", ":0", "keyboard")], is_test_suite=True)]


# ---- BlueZ's protocols

BLUEZ_TESTS = [f"unit/test-{name}" for name in ("avctp avdtp avrcp crc ecc eir gatt gattrib hog hfp lib "
                                                "queue ringbuf sdp textfile uuid").split()]


def prepare_bluez(directory: Path) -> None:
    unpack(installed("/usr/src/bluez.tar.bz2", "bluez-source"), directory)
    run([*CONFIGURE, *(f"--disable-{part}" for part in "systemd obex client cups manpages udev dependency-tracking".split())],
        directory)
    run(["make", "--eval=.SECONDEXPANSION:", "--eval=generated: $$(BUILT_SOURCES)", "generated"], directory)


APPLICATIONS = [
    Application("openvswitch", prepare_switch, [[
        "make", *COMPILER, f"PYTHON3={sys.executable}", "vswitchd/ovs-vswitchd", "ovsdb/ovsdb-tool", "ovsdb/ovsdb-server",
        "ovsdb/ovsdb-client", *(f"utilities/ovs-{tool}" for tool in ("vsctl", "ofctl", "appctl")), "tests/ovstest",
        "tests/test-ovsdb", "tests/atlocal", "tests/atconfig"]], switch_workloads),
    Application("xorg", lambda directory: unpack(installed("/usr/src/xorg-server.tar.xz", "xorg-server-source"), directory), [
        ["meson", "setup", "out", "--wrap-mode=nodownload", "--buildtype=plain", "-Dsha1=libnettle",
         *(f"-D{part}=false" for part in X_LEAVES_OUT)], ["ninja", "-C", "out", "-j1", "hw/vfb/Xvfb", "test/simple-xinit"]],
        x_workloads),
    Application("bluez", prepare_bluez, [["make", *COMPILER, *BLUEZ_TESTS]],
                lambda: [Workload("bluez-tests", [[test] for test in BLUEZ_TESTS], is_test_suite=True)]),
    Application("libbpf", prepare_bpftool, [["make", "-C", "tools/bpf/bpftool", *FOR_HOST[:1], "EXTRA_CFLAGS={CFLAGS}",
                                             "EXTRA_LDFLAGS={CFLAGS}", "FEATURES_DUMP=/dev/null", "bootstrap"]], bpftool_workloads),
    Application("ocaml", prepare_ocaml, [["make", "-C", "runtime", *COMPILER, "LDFLAGS={CFLAGS}", "ocamlrun"],
                                         ["make", "-C", "yacc", *COMPILER, "LDFLAGS={CFLAGS}"]], ocaml_workloads, True),
    Application("zlib", lambda directory: copy_parts(binutils_tree(), directory, "zlib"),
                [["cmake", "-S", "zlib", "-B", "out", "-DCMAKE_C_COMPILER_WORKS=1"],
                 ["make", "-C", "out", "zlibstatic"],
                 ["{CC}", "{CFLAGS}", "-Iout", "-Izlib", "zlib/test/minigzip.c", "out/libz.a", "-o", "out/minigzip"]],
                zlib_workloads, True),
    Application("objtool", prepare_kernel_tools, [["make", "-C", "tools/objtool", *FOR_HOST, "KBUILD_HOSTCFLAGS={CFLAGS}",
                                                   "KBUILD_HOSTLDFLAGS={CFLAGS}"]], objtool_workloads, True),
    Application("linux-lib", prepare_radix_tree, [[
        "make", "-C", "tools/testing/radix-tree", "CC={CC}", "CFLAGS={CFLAGS} -I. -I../../include -D_LGPL_SOURCE", "LDFLAGS={CFLAGS}",
        "generated/map-shift.h", "generated/bit-length.h", "xarray"]],
        lambda: [Workload("xarray", [["tools/testing/radix-tree/xarray"]], is_test_suite=True, is_timed=False)], True),
]
