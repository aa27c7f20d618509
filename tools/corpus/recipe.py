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
SPLITS = ("training", "validation", "test")
PROJECTS: dict[str, list[str]] = {split: json.loads((HERE / "split.json").read_text())[split] for split in SPLITS}
SYSTEM_COMPILER = os.environ.get("GCC_DRIVER", "gcc")

Word = str | Path


@dataclass(frozen=True)
class Program:
    name: str
    project: str
    split: str
    sources: tuple[Path, ...]
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    runs: tuple[tuple[str, ...], ...]  # the arguments of each run; a validation or test program has one
    stdin: Path
    directory: Path

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.runs[0]


def words(items: Iterable[Word]) -> tuple[str, ...]:
    return tuple(str(item) for item in items)


def split_of(project: str) -> str:
    return next(split for split in SPLITS if project in PROJECTS[split])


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
            "--exclude=*/gas/testsuite",
            "--exclude=*/ld/testsuite",
        ),
    )


def gdb_tree() -> Path:
    archive = installed("/usr/src/gdb.tar.xz", "gdb-source")
    parts = [
        f"gdb/{part}"
        for part in ("readline", "libdecnumber", "libbacktrace", "include", "install-sh", "config.guess", "config.sub")
    ]
    return cached("gdb", lambda directory: unpack(archive, directory, *parts))
