"""What the checkers share: running hunch, the student's work and the programs that come of it, within limits."""

import contextlib
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import hir

COURSE = Path(__file__).resolve().parent
SHAPES = COURSE / "programs/shapes.c"
PROGRAMS = sorted(set(COURSE.glob("programs/*.c")) - {SHAPES})
LARGEST_FILE, LARGEST_MEMORY, HUNCH_SECONDS = 64 << 20, 8 << 30, 300

Case = Callable[[], str]  # says what it found, or raises Failure


class Failure(Exception):
    """Why a case earns nothing, in words for the student."""


def require(holds: object, message: str) -> None:
    if not holds:
        raise Failure(message)


def require_equal(problem: str, given: str, expected: str, found: str) -> None:
    require(expected == found, f"{problem}\ninput:    {given[:1200]}\nexpected: {expected[:300]}\nfound:    {found[:300]}")


def set_limits() -> None:
    for kind, wanted in ((resource.RLIMIT_FSIZE, LARGEST_FILE), (resource.RLIMIT_DATA, LARGEST_MEMORY), (resource.RLIMIT_CORE, 0)):
        most = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (wanted if most == resource.RLIM_INFINITY else min(wanted, most), most))


@dataclass
class Grader:
    compiler: Path
    work: Path
    scratch: Path
    random: Random
    timeout: float
    hang: str = ""  # once something has hung, the other cases do not wait for it again

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def run(self, who: str, command: list[object], given: str = "", timeout: float | None = None) -> str:
        """The standard output of a command that must succeed."""
        require(not self.hang, f"not run, because {self.hang}")
        timeout = timeout or self.timeout
        environment = {**os.environ, "PATH": f"{self.compiler.parent}{os.pathsep}{os.environ['PATH']}",
                       "PYTHONPATH": str(COURSE), "PYTHONDONTWRITEBYTECODE": "1", "TMPDIR": str(self.scratch)}
        with self.write("input", given).open() as source, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen([str(word) for word in command], stdin=source, stdout=output, stderr=errors,
                                           cwd=self.scratch, env=environment, start_new_session=True, preexec_fn=set_limits)
            except OSError as error:
                raise Failure(f"{who} cannot start: {error.strerror}") from None
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                self.hang = f"{who} did not finish in {timeout:g} seconds"
                raise Failure(self.hang) from None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(0)
            errors.seek(0)
            said = [line for line in errors.read().decode(errors="replace").splitlines() if line.strip()]
            cause = next((line for line in said if ": error: " in line), said[-1] if said else "")[:400]
            if "Traceback (most recent call last):" in said:
                cause += "\n" + "\n".join(line[:200] for line in said[said.index("Traceback (most recent call last):"):][-30:])
            ending = f"exited with status {status}" if status >= 0 else f"was stopped ({signal.strsignal(-status)})"
            require(status == 0, f"{who} {ending}{cause and ': '}{cause}")
            return output.read().decode(errors="replace")

    def hunch(self, *arguments: object) -> str:
        return self.run("hunch", [self.compiler, *arguments], timeout=HUNCH_SECONDS)

    def student(self, given: str, *arguments: object) -> str:
        interpreter = [sys.executable] if self.work.suffix == ".py" else []
        return self.run("your program", [*interpreter, self.work, *arguments], given)

    def ask(self, given: str) -> Any:
        """The student's answer, which is JSON."""
        try:
            return json.loads(self.student(given))
        except (ValueError, RecursionError) as error:
            raise Failure(f"your program's output is not JSON: {error}") from None

    def ir(self, source: Path, *options: object) -> hir.Module:
        return json.loads(self.hunch("-w", "--emit=ir-json", source, *options))

    def passes(self, module: hir.Module, names: str) -> hir.Module:
        return self.ir(self.write("module.json", json.dumps(module)), f"--passes={names}")

    def transform(self, module: hir.Module) -> hir.Module:
        """The student's pass's output, which hunch has read back and verified."""
        return self.ir(self.write("your-output.json", self.student(json.dumps(module))), "--passes=sites")

    def output_of(self, *inputs: object) -> str:
        self.hunch("-w", *inputs, "-o", "program")
        return self.run("the compiled program", [self.scratch / "program"], timeout=self.timeout / 4)

    def require_same_behaviour(self, source: Path, module: hir.Module) -> None:
        expected, found = self.output_of(source), self.output_of(self.write("module.json", json.dumps(module)))
        for right, wrong in zip([*expected.splitlines(), "(the end)"], [*found.splitlines(), "(the end)"]):
            name = re.escape(right.partition("(")[0])
            function = right != wrong and re.search(rf"(?m)^unsigned {name}\(.*(?:}}$|(?:\n.*)*?\n}}$)", source.read_text())
            require_equal("after your pass the program prints something else", function[0] if function else source.name, right, wrong)

    def profile(self, source: Path, *options: object) -> str:
        """Runs the program, and gives the option that makes hunch use its counts."""
        path = self.scratch / f"{source.stem}.profile"
        self.output_of(source, f"-fprofile-generate={path}", *options)
        return f"-fprofile-use={path}"
