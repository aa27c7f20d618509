"""What the command tests share: a scratch directory and a way to run programs in it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HUNCH_BUILD", ROOT / "build")).resolve()
HUNCH = BUILD / "hunch"


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="test-")
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)

    def write(self, name, contents):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def read(self, name):
        return (self.directory / name).read_text(errors="replace")

    def execute(self, *command, status=0, environment=None, **options):
        """Runs a command in the scratch directory and checks its exit status, unless that is None."""
        result = subprocess.run([str(word) for word in command], cwd=self.directory, capture_output=True,
                                text=True, errors="replace", timeout=600,
                                env={**os.environ, **(environment or {})}, **options)
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{result.stdout[-2000:]}{result.stderr[-4000:]}")
        return result

    def hunch(self, *arguments, **options):
        return self.execute(HUNCH, *arguments, **options)
