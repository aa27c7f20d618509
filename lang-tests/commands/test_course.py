"""The labs of docs/course: starters, wrong work and broken work fail. test_documents shows that the solutions pass."""

import json
import sys

from harness import HUNCH, ROOT, CommandTest

COURSE = ROOT / "docs/course"
LABS = {int(path.parent.name[0]): path.parent for path in COURSE.glob("*/checker.py")}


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
        self.assertEqual(sorted(LABS), list(range(1, 9)))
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
