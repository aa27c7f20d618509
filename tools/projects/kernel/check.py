#!/usr/bin/env python3
"""In Linux's source tree: builds a kernel with $CC, or boots that in QEMU. Each check that holds gives a line "PASS: NAME"."""

import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONGEST_BOOT = 300  # seconds
INITIAL_FILES = "dir /dev 755 0 0\nnod /dev/console 600 0 0 c 5 1\nfile /init test-init 755 0 0\n"
# The processor is emulated, and the machine has no network device. A panic ends the run.
MACHINE = ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-m", "256", "-nodefaults", "-nic", "none", "-display", "none",
           "-serial", "stdio", "-no-reboot", "-kernel", "vmlinux", "-initrd", "initial.cpio",
           "-append", "console=ttyS0 panic=-1 kunit.enable=1 spectre_v2=retpoline"]


def run(*command: str, timeout: int | None = None) -> str:
    """Shows the command's output and returns it. If it fails, so does this program."""
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            errors="replace", timeout=timeout)
    print(result.stdout, flush=True)
    if result.returncode:
        sys.exit(f"{command[0]} failed")
    return result.stdout


def build(compiler: str) -> None:
    run("make", f"CC={compiler}", f"KCONFIG_ALLCONFIG={HERE / 'config'}", "allnoconfig")
    for setting in sorted(set(re.findall(r"(?m)^CONFIG_.*", (HERE / "config").read_text())) & set(Path(".config").read_text().split())):
        print(f"PASS: {setting}")  # one that the compiler fails a probe for is dropped in silence
    log = run("make", f"CC={compiler}", "-k", "vmlinux")
    faulted = set(re.findall(r"(?m)^(\S+): warning: objtool", log))
    for name in sorted({"vmlinux.o", *re.findall(r"(?m)^  (?:CC|AS) +([^/\s]\S*\.o)$", log)} - faulted):
        print(f"PASS: objtool has no complaint of {name}")


def boot(compiler: str) -> None:
    run(compiler, "-O2", "-static", str(HERE / "init.c"), "-o", "test-init")
    Path("initial.cpio").write_bytes(subprocess.check_output(["usr/gen_init_cpio", "-"], input=INITIAL_FILES.encode()))
    log = run(*MACHINE, timeout=LONGEST_BOOT)
    for name in re.findall(r"(?m)^ *ok \d+ (?:- )?([^#\n]*)$", log):
        print(f"PASS: KUnit: {name}")
    if not re.search(r"WARNING:|BUG:|Oops|Kernel panic", log):
        print("PASS: the kernel reports no fault")


if __name__ == "__main__":
    {"build": build, "boot": boot}[sys.argv[1]](os.environ["CC"])
