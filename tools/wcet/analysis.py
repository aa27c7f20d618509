"""Runs hunch wcet for the other scripts here."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = sorted((ROOT / "lang-tests" / "realtime").glob("*.c"))
NESTS = sorted((ROOT / "tools" / "wcet" / "nests").glob("*.c"))
MEMORIES = ["scratchpad", "flash"]


class AnalysisError(Exception):
    """hunch failed, which it also does when a run exceeds the bound or breaks a flow fact."""


def analyse(hunch: Path, source: Path, *flags: str, may_be_over: bool = False) -> dict[str, Any]:
    command = [str(hunch), "wcet", "-O2", str(source), "-lm", "--json", "-", *flags]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode and not (may_be_over and "over the code budget" in result.stderr):
        raise AnalysisError(f"{' '.join(command)}\n{result.stderr}")
    findings: dict[str, Any] = json.loads(result.stdout)
    return findings
