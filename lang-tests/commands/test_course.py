"""The labs of docs/course: starters, wrong work and broken work fail. test_documents shows that the solutions pass."""

import json
import re
import sys

from harness import HUNCH, ROOT, CommandTest

COURSE = ROOT / "docs/course"
LABS = {int(path.parent.name.split("-")[0]): path.parent for path in COURSE.glob("*/checker.py")}

# Classic mistakes, as changes to the reference solutions.
MISTAKES = {
    1: [("PRECEDENCE[spelling] + 1", "PRECEDENCE[spelling]"), ("if_true = self.expression()", "if_true = self.conditional()"),
        ("if_true, self.conditional()", "if_true, self.binary(0)")],
    2: [("max(dominators", "min(dominators"), ("found[runner].add(label)", "found[runner].update({label} - {runner})"),
        ("label: set(sources) for", "label: {entry, label} for")],
    3: [("pending.append(label)", "pass"), ("dict(at_end[parents[label]] if", "(at_end[parents[label]] if"),
        ('phi["args"].append(values[slot])', 'phi["args"].insert(0, values[slot])')],
    4: [("facts.get(operand, UNSEEN)", "facts.get(operand, VARYING)"), ("if (source, label) in edges:", "if True:"),
        ("types[name], fact)", "types[name], min(fact, 9999))")],
    5: [("found.append(0.12)", "found.append(0.88)"), ("[1 - chance for chance", "[chance for chance"), ("odds = 1.0", "odds = 1e9")],
    6: [('"--learning-rate", 0.01', '"--learning-rate", 0.00001'), ('"--epochs", 150', '"--epochs", 1'), ("sys.argv[2:]]", "sys.argv[2:3]]")],
    7: [("GROWTH = 1.25", "GROWTH = 9"), ("reverse=True", "reverse=False"), ("{site['caller']}#", "{site['callee']}#")],
    8: [("min 6 max 7", "min 6 max 6"), ("66 * start", "121 * start"), ("66 * start", "12 * start")],
    9: [("max(symbols", "min(symbols"), ('"*/", start + 2', '"*/", start + 1'), ('piece.count("\\n")', '(piece == "\\n")')],
    10: [("reversed(scopes)", "scopes"), ("[*scopes, {}]", "scopes"), ("len(operands) == len(wanted)", "len(operands) <= len(wanted)")],
    11: [("inner = dict(names)", "inner = names"), ('["!=", result, self.expression(right, names), 0]', '["copy", result, self.expression(right, names)]'),
         ('self.emit("jump", end)', "pass")],
    12: [("has_changed |= live != before[position]", "pass"), ("in successors[position]", "in successors[position][:1]"),
         ("small.reads(code[position]) | (after[position] - {code[position][1]})", "(small.reads(code[position]) | after[position]) - {code[position][1]}")],
    13: [('"*", *small', '"*", "/", *small'), (" and result not in live", ""), ("written.count(result) == 1 and ", "")],
    14: [('{"outside"}', "{name}"), ("has_changed |= not added <= sets[result]", "pass"), ('rest[1:] if operation == "call" else []', "[]")],
    15: [("cqto", "xorl %edx, %edx"), ('"<": "l"', '"<": "b"'), ("not -2**31 <= operand < 2**31", "False")],
    16: [("if name in across_calls", "if False"), ("graph[other].add(written)", "pass"), ('[(name, function["parameters"]) for name in function["parameters"]]', "[]")],
    17: [("(len(on_stack) % 2)", "0"), ("on_stack[::-1]", "on_stack"), ("if register in small.CALLEE_SAVED", "if False")]}


class Course(CommandTest):
    def check(self, lab, work, *options):
        result = self.execute(sys.executable, COURSE / "check.py", lab, work, "--hunch", HUNCH, *options, status=1)
        self.assertEqual(result.stderr, "")
        score = json.loads(result.stdout)
        self.assertEqual((score["passed"], score["score"] == 100), (False, False))
        return score

    def assert_fails_with(self, message, lab, work, *options):
        self.assertIn(message, "\n".join(case["message"] for case in self.check(lab, work, *options)["cases"] if not case["passed"]))

    def test_each_starter_earns_nothing(self):
        self.assertEqual(sorted(LABS), list(range(1, 18)))
        for lab, directory in LABS.items():
            with self.subTest(lab=lab):
                self.assertEqual(self.check(lab, *directory.glob("starter.*"))["score"], 0)

    def test_one_mistake_in_a_solution_is_found(self):
        for lab, right, wrong, message in (
                (1, "if_true, self.conditional()", "if_true, self.expression()", "hunch does not read"),
                (2, "max(dominators", "min(dominators", "the dominator of"),
                (3, "pending.append(label)", "pass", "the compiled program exited with status 1"),
                (3, '"type": kind, "args"', '"type": "f32", "args"', "your-output.json"),
                (4, "if (source, label) in edges:", "if True:", "returns no constant"),
                (4, "types[name], fact)", "types[name], min(fact, 9999))", "after your pass the program prints"),
                (6, 'train([collect(Path(source), Path(directory)) for source in sys.argv[2:]], sys.argv[1])',
                 f'run("cp", "{ROOT}/models/branch-parse.safetensors", sys.argv[1])', "are allowed"),
                (8, "min 6 max 7", "min 6 max 6", "error"),
                (8, "66 * start", "121 * start", "times the costliest run"),
                (8, "SAMPLES = 12", "SAMPLES = 2", "more than pragmas")):
            with self.subTest(lab=lab, wrong=wrong):
                [solution] = LABS[lab].glob("solution.*")
                self.assertIn(right, solution.read_text())
                self.assert_fails_with(message, lab, self.write(solution.name, solution.read_text().replace(right, wrong)), "--seed", 1)

    def test_three_classic_mistakes_fail_each_lab(self):
        for lab, mistakes in MISTAKES.items():
            [solution] = LABS[lab].glob("solution.*")
            for right, wrong in mistakes:
                with self.subTest(lab=lab, wrong=wrong):
                    self.assertIn(right, solution.read_text())
                    score = self.check(lab, self.write(solution.name, solution.read_text().replace(right, wrong)), "--seed", 1)
                    self.assertNotIn("Traceback", json.dumps(score))

    def test_phis_that_ignore_their_edges_earn_little(self):
        work = (LABS[4] / "solution.py").read_text().replace("if (source, label) in edges:", "if True:")
        self.assertLess(self.check(4, self.write("work.py", work), "--seed", 1)["score"], 30)

    def test_a_crash_shows_its_traceback(self):
        self.assert_fails_with('work.py", line 2, in inner', 9, self.write("work.py", "def inner():\n    [][0]\ninner()\n"))

    def test_links_stay_in_the_course_and_paths_exist(self):
        for page in COURSE.rglob("*.md"):
            text = page.read_text()
            links = [(page.parent / link).resolve() for link in re.findall(r"\]\(([^)#]+)", text)]
            self.assertEqual([link for link in links if not link.is_relative_to(COURSE)], [], page)
            paths = [ROOT / path for path in re.findall(r"`((?:src|models)/[^`]*)`", text)]
            paths += [ROOT / "docs" / name for name in re.findall(r"`([\w-]+\.md)`", text)]
            self.assertEqual([path for path in links + paths if not path.exists()], [], page)

    def test_a_failure_shows_a_small_input_and_both_answers(self):
        for lab, right, wrong in ((1, "if_true, self.conditional()", "if_true, self.expression()"), (2, "max(dominators", "min(dominators"),
                                  (4, "types[name], fact)", "types[name], min(fact, 9999))")):
            work = self.write("work.py", (LABS[lab] / "solution.py").read_text().replace(right, wrong))
            message = min((case["message"] for case in self.check(lab, work, "--seed", 1)["cases"] if not case["passed"]), key=len)
            self.assertRegex(message, r"\A.*\ninput: .{5,400}\nexpected: .+\nfound: .+\Z")

    def test_broken_work_gets_a_score_and_a_message(self):
        for lab, text, message in ((1, "print([[]] * 150)", "is no tree"), (1, "raise KeyError('oops')", "KeyError: 'oops'"),
                                   (2, "print(7)", 'no "dominator" object'), (2, "print('{')", "not JSON"),
                                   (3, "import os; os.abort()", "was stopped"), (4, "print('[]')", "your-output.json"),
                                   (6, "", "wrote no network"), (7, "print([{}])", "not one of the sites")):
            with self.subTest(lab=lab, text=text):
                self.assert_fails_with(message, lab, self.write("work.py", text))
        self.assert_fails_with("did not finish", 1, self.write("work.py", "import signal; signal.pause()"), "--timeout", 0.5)
        self.assert_fails_with("cannot start", 1, self.write("work", "not executable"))
        self.assertIn("cannot read", self.execute(sys.executable, COURSE / "check.py", 1, "none.py", "--hunch", HUNCH, status=2).stderr)
