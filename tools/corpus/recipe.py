"""What every recipe uses: the description of a program, and a cache of unpacked and configured sources."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("HUNCH_CORPUS_CACHE", HERE.parents[1] / "build" / "corpus")).resolve()
DRIVERS = HERE / "drivers"
SPLIT = json.loads((HERE / "split.json").read_text())
# Each member of an ensemble trains on all folds but one. Nothing is trained or tuned on the test projects.
FOLDS: dict[str, list[str]] = {f"fold-{number}": projects for number, projects in enumerate(SPLIT["folds"])}
PROJECTS: dict[str, list[str]] = {**FOLDS, "test": SPLIT["test"]}
SYSTEM_COMPILER = os.environ.get("GCC_DRIVER", "gcc")

Word = str | Path


@dataclass(frozen=True)
class Program:
    """Some files of a library, with a driver of ours."""

    name: str
    project: str
    split: str
    sources: tuple[Path, ...]
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    runs: tuple[tuple[str, ...], ...]  # the arguments of each run; the first is the one to time
    stdin: Path
    directory: Path

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.runs[0]


@dataclass(frozen=True)
class Workload:
    name: str
    commands: Sequence[Sequence[Word]]  # they run in the built tree, and the first is the one to time
    stdin: Path = Path(os.devnull)
    is_test_suite: bool = False  # some of its tests may fail
    is_timed: bool = True  # if its application is a benchmark


@dataclass(frozen=True)
class Application:
    """A whole program, which its own build files build."""

    name: str
    prepare: Callable[[Path], object]  # unpacks and configures it in this directory
    build: Sequence[Sequence[str]]  # {CC} and {CFLAGS} stand for the compiler and its flags
    workloads: Callable[[], Sequence[Workload]]
    is_benchmark: bool = False  # if so, the prepared directory may be copied

    @property
    def split(self) -> str:
        return split_of(self.name)


def words(items: Iterable[Word]) -> tuple[str, ...]:
    return tuple(str(item) for item in items)


def split_of(project: str) -> str:
    return next(split for split in PROJECTS if project in PROJECTS[split])


def program(
    project: str,
    name: str,
    sources: Iterable[Path],
    *runs: Sequence[Word],
    flags: Iterable[Word] = (),
    link: Iterable[Word] = (),
    stdin: Path = Path(os.devnull),
) -> Program:
    directory = CACHE / "runs" / name
    directory.mkdir(parents=True, exist_ok=True)
    return Program(
        name,
        project,
        split_of(project),
        tuple(sources),
        words(flags),
        words([*link, "-lm"]),
        tuple(words(run) for run in runs or [()]),
        stdin,
        directory,
    )


def installed(path: str, package: str) -> Path:
    if not Path(path).exists():
        sys.exit(f"error: {path} is missing; install Debian's {package}")
    return Path(path)


def run(command: Sequence[Word], directory: Path) -> str:
    """Runs a build step away from the flags of any make that started us, and returns what it printed."""
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
    result = subprocess.run(
        words(command),
        cwd=directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        sys.exit(f"error: {' '.join(words(command))} failed in {directory}:\n{result.stdout[-4000:]}")
    return result.stdout


def cached(name: str, prepare: Callable[[Path], object]) -> Path:
    """The cache's directory of that name. `prepare` fills it, unless an earlier run got to the end."""
    CACHE.mkdir(parents=True, exist_ok=True)
    directory = CACHE / name
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / ".prepared").exists():
            print(f"preparing {name}", file=sys.stderr, flush=True)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            prepare(directory)
            (directory / ".prepared").touch()
    return directory


def unpack(archive: Path, directory: Path, *options: str) -> None:
    run(["tar", "--extract", "--strip-components=1", "--file", archive, *options], directory)


def binutils_tree() -> Path:
    archive = installed("/usr/src/binutils/binutils-2.40.tar.xz", "binutils-source")
    return cached(
        "binutils",
        lambda directory: unpack(
            archive,
            directory,
            "--exclude=gold",
            "--exclude=gprofng",
            "--exclude=*/ld/testsuite",
        ),
    )


def gdb_tree() -> Path:
    archive = installed("/usr/src/gdb.tar.xz", "gdb-source")
    return cached("gdb", lambda directory: unpack(archive, directory, "--exclude=gdb/gdb/testsuite"))


def unpack_linux(directory: Path, *options: str) -> None:
    """Without its copies of zstd and LZ4, on which nothing may be trained or tuned."""
    archive = installed("/usr/src/linux-source-6.1.tar.xz", "linux-source-6.1")
    unpack(archive, directory, "--exclude=lib/zstd", "--exclude=lib/lz4", *options)


def linux_tree() -> Path:
    parts = ["Makefile", "scripts", "tools", "include", "lib", "arch/x86", "arch/arm64/boot/dts", "kernel/bpf"]
    return cached("linux", lambda directory: unpack_linux(
        directory, "--wildcards", *(f"linux-source-6.1/{part}" for part in parts), "*Kconfig*"))


def copy_parts(tree: Path, directory: Path, *parts: Word) -> None:
    run(["cp", "--archive", "--parents", *parts, directory], tree)
