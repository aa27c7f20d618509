"""hunch bench. Sleeps stand in for work where a verdict matters, so that a busy machine cannot change it."""

import csv
import json

from harness import CommandTest

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **arguments) {
    BEHAVIOUR;
    printf("%s %d\n", count > 1 ? arguments[1] : "", getchar());
}
"""


def rival(behaviour):
    return f"gcc -D'BEHAVIOUR={behaviour}'"


class Bench(CommandTest):
    def bench(self, *arguments, status=0):
        self.write("program.c", PROGRAM)
        self.output = self.hunch("bench", "--rounds", "6", "--json", "out.json", *arguments, status=status)
        self.document = json.loads(self.read("out.json"))
        return {result["configuration"]: result for result in self.document["results"]}

    def suite(self, configurations, **members):
        self.write("suite/program.c", PROGRAM)
        self.write("suite/input", "x")
        programs = [{"name": name, "sources": ["program.c"], "stdin": "input", "arguments": [name]} for name in "ab"]
        document = {"format": "hunch-bench-suite", "version": 1, "programs": programs,
                    "configurations": configurations, **members}
        return self.write("suite/suite.json", "\ufeff" + json.dumps(document, indent=1).replace("\n", "\r\n"))

    def test_hunch_is_compared_with_the_other_compiler(self):
        results = self.bench("program.c", "-DBEHAVIOUR=", "--against", "gcc -O2", "--config", "hunch=-O2",
                             "--config", "trained=-O2 -fprofile-use", "--", "word")
        self.assertEqual(list(results), ["gcc -O2", "hunch", "trained", "control"])
        self.assertEqual(results["gcc -O2"]["verdict"], "reference")
        for name in "code_bytes", "compile_seconds", "compiler_peak_bytes", "peak_bytes", "ratio_low":
            self.assertGreater(results["hunch"][name], 0, name)
        for name in "cycles", "instructions", "branch_misses", "page_faults":
            self.assertNotEqual(results["hunch"][name], 0)
            self.assertEqual(results["hunch"][name] is None, name in self.output.stdout.partition("cannot count")[2])

    def test_time_sliced_builds_share_one_core_and_are_judged_apart(self):
        self.write("cores.c", "#define _GNU_SOURCE\n#include <sched.h>\n#include <stdio.h>\nint main(void) { cpu_set_t cores; "
                   'sched_getaffinity(0, sizeof cores, &cores); fprintf(fopen("cores", "a"), "%d\\n", CPU_COUNT(&cores)); puts(WORD); }')
        results = self.bench("cores.c", "--time-sliced", "--against", """gcc -D'WORD="a"'""", "--against", """gcc -D'WORD="b"'""", status=1)
        self.assertIn("prints something different", self.output.stdout + self.output.stderr)
        self.assertEqual(self.document["clock"], "cpu")
        self.assertGreater(results["control"]["ratio_low"], 0)
        self.assertEqual(self.read("cores").split()[3:], ["1"] * 12)  # after three runs to warm up

    def test_programs_that_differ_only_in_their_arguments_are_built_once(self):
        compiler = self.write("counting-cc", '#!/bin/sh\necho built >> ../builds\nexec gcc -DBEHAVIOUR= "$@"\n')
        compiler.chmod(0o755)
        self.bench("--suite", self.suite([{"name": "counted", "compiler": str(compiler)}]))
        self.assertEqual(self.read("builds"), "built\n")
        self.assertEqual(len({result["program"] for result in self.document["results"] if result["code_bytes"]}), 2)

    def test_misbehaving_builds_are_reported_and_not_ranked(self):
        causes = {"abort()": "crashed", "pause()": "did not end", "puts(\"x\")": "prints something different",
                  "exit(3)": "exited with status 3", "(": "the compiler exited"}
        rivals = [word for behaviour in ["", *causes] for word in ("--against", rival(behaviour))]
        results = self.bench("program.c", *rivals, "--config", "ok=-DBEHAVIOUR=", "--timeout", "2", status=1)
        self.assertIsNotNone(results["ok"]["ratio"])
        for behaviour, cause in causes.items():
            self.assertIn(cause, results[rival(behaviour)]["failure"])
            self.assertEqual(results[rival(behaviour)]["verdict"], "not ranked")
            self.assertIsNone(results[rival(behaviour)]["ratio"])

    def test_suite_with_training_and_every_format(self):
        name = "=<b>|\"x\",*y*"
        check = "-DBEHAVIOUR=if (getchar() != 'x' || access(\"input\", 0)) abort()"
        suite = self.suite([{"name": name, "compiler": "gcc", "flags": ["-O2", "-fprofile-use", check]},
                            {"name": "plain", "compiler": "gcc -O1", "flags": [check]}], reference="plain")
        self.bench("--suite", suite, "--parallel-build", "--csv", "out.csv", "--markdown", "out.md",
                   "--google-json", "google.json")
        self.assertEqual(self.document["reference"], "plain")
        mean, ratios = self.document["means"][0], [result["ratio"] for result in self.document["results"][::3]]
        self.assertAlmostEqual(mean["ratio"] ** 2, ratios[0] * ratios[1])
        self.assertIsNone(mean["compile_time_ratio"])
        self.assertEqual(next(csv.DictReader(self.read("out.csv").splitlines()))["configuration"], "'" + name)
        self.assertIn(r'=\<b\>\|"x",\*y\*', self.read("out.md"))
        repetitions = json.loads(self.read("google.json"))["benchmarks"]
        self.assertEqual(sum(entry["name"] == f"a/{name}" for entry in repetitions), 6)

    def test_regression_against_a_baseline_fails(self):
        def run(sleep, *arguments, status):
            suite = self.suite([{"name": "c", "compiler": rival(f"usleep({sleep})")}])
            self.bench("--suite", suite, "--only", "a", "--no-control", *arguments, status=status)

        run(0, "--save-baseline", "kept", status=0)
        run(300000, "--baseline", "kept", status=1)
        self.assertIn("regression: a, c (baseline)", self.output.stdout)
        run(0, "--baseline", "kept", "--tolerance", "1000", status=0)

    def test_simulated_counts_repeat(self):
        loop = "for (volatile int i = 0; i < {}; i++)"
        suite = self.suite([{"name": name, "compiler": rival(loop.format(trips))}
                            for name, trips in (("short", 1000), ("again", 1000), ("long", 101000))])
        results = self.bench("--suite", suite, "--only", "a", "--simulate")
        branches = {name: result["simulated_branches"] for name, result in results.items()}
        self.assertEqual(branches["short"], branches["again"])
        self.assertEqual(branches["long"] - branches["short"], 100000)

    def test_bad_input(self):
        self.write("broken.json", '{\n "format": oops}')
        self.assertIn("broken.json:2:", self.hunch("bench", "--suite", "broken.json", status=1).stderr)
        suite = self.suite([{"name": "c", "flag": []}])
        error = self.hunch("bench", "--suite", suite, status=1).stderr
        self.assertIn('configurations[0]: unknown member "flag"', error)
        self.assertIn("version", self.hunch("bench", "--suite", self.suite([], version=3), status=1).stderr)
        self.assertIn("missing.c", self.hunch("bench", "missing.c", status=1).stderr)
        for arguments in [], ["--budget", "soon"], ["--json"], ["suite/program.c", "--reference", "none"]:
            self.hunch("bench", *arguments, status=2)
        self.assertIn("--against", self.hunch("bench", "--help").stdout)
