#!/usr/bin/env python3
"""Compiles a Small C file to x86-64 assembly with the work of labs 9 to 17."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from small import emit
from small.syntax import Parser

COURSE = Path(__file__).resolve().parent
PARTS = ("lexing", "checking", "lowering", "liveness", "loops", "aliases", "selection", "registers", "calls")


def find_part(directory: Path, name: str) -> Path:
    for path in (directory / f"{name}.py", directory / name, *COURSE.glob(f"*-{name}/solution.py")):
        if path.is_file():
            print(f"{name}: {path}", file=sys.stderr)
            return path.absolute()
    sys.exit(f"error: there is no {directory / name}.py, and no solution to stand in for it")


def translate(source: Path, parts: dict[str, Path]) -> str:
    def ask(name: str, questions: list[Any]) -> list[Any]:
        command: list[str | Path] = [sys.executable, parts[name]] if parts[name].suffix == ".py" else [parts[name]]
        result = subprocess.run(command, input=json.dumps(questions), stdout=subprocess.PIPE, text=True,
                                env={**os.environ, "PYTHONPATH": str(COURSE)})
        try:
            result.check_returncode()
            return json.loads(result.stdout)
        except (subprocess.CalledProcessError, ValueError) as error:
            sys.exit(f"{parts[name]}: error: {error}")

    def with_liveness(functions: list[Any]) -> list[Any]:
        return [{**function, "live": live} for function, live in zip(functions, ask("liveness", functions))]

    [tokens] = ask("lexing", [source.read_text(errors="replace")])
    if isinstance(tokens, dict):
        raise SyntaxError(f"{tokens['error']}: error: this is no token of Small C")
    program = Parser(tokens).program()
    if problem := ask("checking", [program])[0]:
        sys.exit(f"{source}: error: the type checker says '{problem}'")
    functions = ask("selection", ask("aliases", ask("loops", with_liveness(ask("lowering", program)))))
    return "".join(emit.assembly(function, registers, lambda frame: ask("calls", [frame])[0])
                   for function, registers in zip(functions, ask("registers", with_liveness(functions))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True, help="the assembly, NAME.s")
    parser.add_argument("--parts", type=Path, default=Path(), help="where lexing.py, checking.py and the rest are (default: here)")
    options = parser.parse_args()
    if options.output.suffix != ".s" or options.output.resolve() == options.source.resolve():
        parser.error("the output must be a file of its own, named NAME.s")
    try:
        options.output.write_text(translate(options.source, {name: find_part(options.parts, name) for name in PARTS}))
    except SyntaxError as error:
        sys.exit(f"{options.source}:{error.msg}")
    except OSError as error:
        sys.exit(f"{error.filename}: error: {error.strerror}")


if __name__ == "__main__":
    main()
