"""The JSON form of the IR, passes that are other programs, and passes that run alone."""

import json
import re
import textwrap

from harness import ROOT, CommandTest

PROGRAM = """int printf(const char *, ...);
int twice(int n) { return n * 2; }
int pick(int n) { int result = 1; if (n > 3) result = twice(n); return result; }
int main(void) { printf("%d %d\\n", pick(2), pick(21)); return 0; }
"""
MANUAL = (ROOT / "docs/ir.md").read_text()


class JsonForm(CommandTest):
    def test_every_language_test_reads_back_unchanged(self):
        for source in sorted((ROOT / "lang-tests/language").glob("*.c")):
            for flags in (["-O0", "-fprofile-generate", "--passes=sites,probes"], ["-O2"]):
                with self.subTest(source=source.name, flags=flags):
                    printed = self.hunch("-w", *flags, "--emit=ir-json", source).stdout
                    self.write("a.json", json.dumps(json.loads(printed)))
                    self.assertEqual(self.hunch("--passes=", "--emit=ir-json", "a.json").stdout, printed)
                    self.assertEqual(self.hunch("--passes=", "--emit=ir", "a.json").stdout,
                                     self.hunch("-w", *flags, "--emit=ir", source).stdout)

    def test_awkward_constants_and_names_survive(self):
        self.write("a.c", b"""#line 1 "caf\xe9.c"
            #include <string.h>
            int main(void) {
                volatile unsigned long big = 18446744073709551615ul; volatile unsigned __int128 all = -1;
                volatile double zero = -0.0, close = 0.30000000000000004; volatile long double tenth = 0.1L;
                return !(big + 1 == 0 && all + 1 == 0 && 1 / zero < 0 && close != 0.3 && tenth != 0.1);
            }""")
        self.write("same.py", "import json, sys\njson.dump(json.load(sys.stdin), sys.stdout)")
        self.hunch("run", "--passes=constants,exec:python3 same.py", "a.c")
        self.assertEqual(self.hunch("--passes=constants,exec:python3 same.py", "--emit=ir", "a.c").stdout,
                         self.hunch("--passes=constants", "--emit=ir", "a.c").stdout)

    def test_the_manual_s_module_compiles_with_any_line_endings(self):
        text = re.search(r"(?s)```json\n(.*?)\n```", MANUAL)[1]
        self.write("a.json", text)
        self.write("b.json", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertIn("multiply %0, i32 2", self.hunch("--emit=ir", "a.json").stdout)
        self.assertEqual(self.hunch("-S", "-o-", "a.json").stdout, self.hunch("-S", "-o-", "b.json").stdout)
        for old, new, message in [('"version": 3', '"version": 7', "reads IR formats 1 to 3, not 7"), ("hunch-ir", "x", "not hunch IR"),
                                  ('"op": "return"', '"op" "return"', "a.json:8:12: error: this is not valid JSON")]:
            self.write("a.json", text.replace(old, new))
            self.assertIn(message, self.hunch("-c", "a.json", status=1).stderr)


class ExternalPasses(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", PROGRAM)

    def write_pass(self, body):
        self.write("pass.py", "#!/usr/bin/env python3\nimport json, sys\nmodule = json.load(sys.stdin)\n"
                   "blocks = {f['name']: f['blocks'] for f in module['functions']}\n"
                   "twice, pick = blocks['twice'][0]['instructions'], blocks['pick']\n"
                   f"{textwrap.dedent(body)}\njson.dump(module, sys.stdout)\n").chmod(0o755)

    def test_the_manual_s_pass_joins_either_pipeline(self):
        self.write("my_pass.py", re.search(r"(?s)```python\n(.*?)```", MANUAL)[1]).chmod(0o755)
        for flags in (["--passes=promote,exec:./my_pass.py,dead-code"], ["-O2", "--add-pass=values:./my_pass.py", "--remarks=r.json"]):
            self.assertIn("multiply", self.hunch(flags[0].replace("exec:./my_pass.py", "cfg"), "--emit=ir", "a.c").stdout)
            self.assertNotIn("multiply", self.hunch(*flags, "--emit=ir", "a.c").stdout)
            self.assertEqual(self.hunch("run", *flags, "a.c").stdout, "1 42\n")
        times = self.hunch("-O1", "--add-pass=constants:cat", "--time-passes", "-c", "a.c").stderr
        self.assertRegex(times, r"cfg .*\nconstants .*\nexec:cat .*\nvalues")
        self.assertEqual(times.count("exec:cat"), 1)

    def test_a_pass_adds_blocks_phis_and_probabilities(self):
        self.write_pass("""
            n = twice[0]["dest"]
            twice[1:] = [{"op": "less", "dest": "small", "type": "bool", "args": [n, {"type": "i32", "value": 9}], "_note": 1},
                         {"op": "branch", "args": ["small"], "labels": ["join", "large"], "probabilities": [0.25, 0.75]}]
            blocks["twice"] += [
                {"label": "join", "instructions": [
                    {"op": "phi", "dest": "r", "type": "i32", "args": [{"type": "i32", "value": -5}, n], "labels": ["large", "b0"]},
                    {"op": "return", "args": ["r"]}]},
                {"label": "large", "instructions": [{"op": "jump", "labels": ["join"]}]}]""")
        self.assertEqual(self.hunch("run", "--passes=promote,exec:./pass.py", "a.c").stdout, "1 -5\n")
        self.assertRegex(self.hunch("--emit=ir", "--passes=promote,exec:./pass.py", "a.c").stdout, r"0\.25, b\d 0\.75 predicted")

    def test_what_a_pass_broke_is_told_in_its_own_names(self):
        for body, message in [
            ("twice[1]['args'][1]['type'] = 'i64'", "in 'twice', block b0, at '%v1 = i32 multiply %v0, i64 2': operands and result"),
            ("pick[1]['instructions'][0]['dest'] = 'mine'; pick[2]['instructions'] = [{'op': 'return', 'args': ['mine']}]\n"
             "pick[2]['label'] = pick[0]['instructions'][-1]['labels'][1] = pick[1]['instructions'][-1]['labels'][0] = 'end'",
             "in 'pick', block end, at 'return %mine': an operand's definition does not dominate"),
            ("phi = pick[2]['instructions'][0]; phi['args'].pop(); phi['labels'].pop()", "missing from b1': the phi has no value"),
            ("pick[2]['instructions'][0]['labels'] = ['b0', 'b0']", "block b2, instruction 1: a phi has two values"),
            ("del twice[1]", "in 'twice', block b0, instruction 2: the value \"v1\" is never defined"),
            ("twice.insert(1, twice[1])", "instruction 3: the value \"v1\" is defined twice"),
            ("twice.pop()", "in 'twice', block b0: a block must end with"),
            ("twice.append(twice[-1])", "nothing may follow the 'return'"),
            ("twice[1]['op'] = 'times'", "no instruction has the op \"times\""),
            ("twice[1]['arguments'] = []", "an instruction has no member \"arguments\""),
            ("twice[1]['args'][1] = 2", "an argument that is not a value's name must be an object"),
            ("twice[1]['args'][1]['value'] = 2 ** 60 + 1", "must be written as a string"),
            ("pick[1]['label'] = 'other'", "no block has the label \"b1\""),
            ("pick[0]['instructions'][-1]['probabilities'] = [0.5, 0.9]", "must add up to 1"),
            ("print('debugging')", ":1:1: error: this is not valid JSON"),
            ("sys.exit(3)", "failed with status 3"), ("sys.exit(0)", "wrote nothing"),
        ]:
            with self.subTest(body=body):
                self.write_pass(body)
                errors = self.hunch("-c", "--passes=promote,cfg,exec:./pass.py", "a.c", status=1).stderr
                self.assertIn(message, errors)
                self.assertIn("./pass.py", errors)
                self.assertFalse((self.directory / "a.o").exists())

    def test_wrong_command_lines(self):
        self.assertIn("cannot run './absent'", self.hunch("-c", "--passes=exec:./absent", "a.c", status=1).stderr)
        self.hunch("-c", "--passes=exec:cat > shell", "a.c", status=1)
        self.assertFalse((self.directory / "shell").exists())
        for flags in (["--passes=exec:"], ["--add-pass=cat"], ["--add-pass=nothing:cat"], ["--add-pass=cfg:cat", "--passes=cfg"]):
            self.hunch("-c", *flags, "a.c", status=2)

    def test_each_pass_runs_alone_on_a_hir_file(self):
        self.hunch("--passes=", "--emit=ir", "a.c", "-o", "a.hir")
        names = {line.split()[0] for line in self.hunch("--list-passes").stdout.splitlines()}
        self.assertGreater(len(names), 10)
        for name in sorted(names):
            with self.subTest(name=name):
                self.hunch("-O2", "--verify", f"--passes={name}", "--emit=ir", "a.hir", "-o", "b.hir")
                self.assertEqual(self.hunch("run", "--passes=", "b.hir").stdout, "1 42\n")
