"""What the command tests share: a scratch directory and a way to run programs in it."""

import html
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HUNCH_BUILD", ROOT / "build")).resolve()
HUNCH = BUILD / "hunch"
# The GCC that hunch was built on, which is also the reference for what a program means.
GCC = os.environ.get("GCC_DRIVER", "gcc")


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

    def browse(self, name, pilot, fragment=""):
        """Opens a page in Chromium, runs `pilot` after its script, and returns what that put into the object `seen`."""
        page = self.write("piloted.html", self.read(name) + f"""<script>const seen = {{}}; {pilot}
            document.body.replaceChildren(Object.assign(document.createElement("pre"),
                                                        {{id: "seen", textContent: JSON.stringify(seen)}}));</script>""")
        result = self.execute("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                              "--disable-background-networking", "--disable-component-update", "--disable-sync",
                              f"--user-data-dir={self.directory / 'browser'}", *["--no-sandbox"] * (os.geteuid() == 0),
                              "--enable-logging=stderr", "--window-size=1440,900", "--dump-dom", page.as_uri() + fragment)
        self.assertEqual([line for line in result.stderr.splitlines() if ":CONSOLE" in line], [])
        return json.loads(html.unescape(re.search(r'<pre id="seen">(.*)</pre>', result.stdout)[1]))


class PassTest(CommandTest):
    """Looks at what a pass did, through its remarks and the IR."""

    def passed(self, name, *arguments):
        self.hunch("-w", "-O2", *arguments, "--remarks=remarks.json", "-o", "program")
        return [remark["message"] for remark in json.loads(self.read("remarks.json"))["remarks"]
                if remark["pass"] == name and remark["kind"] == "passed"]

    def subjects(self, name, *arguments):
        return {message.split("'")[1] for message in self.passed(name, *arguments)}

    def functions(self, name, *arguments):
        self.passed(name, *arguments)
        return {remark["function"] for remark in json.loads(self.read("remarks.json"))["remarks"]
                if remark["pass"] == name and remark["kind"] == "passed" and "GCC" not in remark["reason"]}

    def body(self, name, *arguments):
        module = self.hunch("-w", "-O2", "--emit=ir", *arguments).stdout
        return re.search(rf"(?ms)^function[^\n]*@{name}\b.*?^}}", module)[0]
