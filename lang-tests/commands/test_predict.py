"""The predictors and their guards, hunch train and hunch eval."""

import csv
import json
import shutil

from harness import GCC, ROOT, CommandTest

PREDICTORS = ("gnn", "gnn-parse", "trees", "wu-larus", "uniform")

IDIOMS = """
#include <stdlib.h>
int *squares(int count) {
    int *table = malloc(count * sizeof *table);
    if (!table)
        abort();
    for (int i = 0; i < count; i++)
        table[i] = i * i;
    if (__builtin_expect(table[0] == 77, 1))
        abort();
    switch (count) { case 1: return table + 1; case 2: return table + 3; case 9: return 0; }
    return table;
}
"""

# It goes against every habit: the pointer is mostly null, the loop seldom runs, and the early return is the rule.
PERVERSE = """
int sink[64];
__attribute__((noinline)) int visit(int *pointer, int count) {
    if (!pointer)
        sink[0]++;
    for (int i = 0; i < count; i++)
        sink[i] += i;
    if (count != 1)
        return -1;
    sink[1] += sink[2] * sink[3] + sink[4] * sink[5] + sink[6] * sink[7] + sink[8] * sink[9] + sink[10] * sink[11];
    sink[12] += sink[13] * sink[14] + sink[15] * sink[16] + sink[17] * sink[18];
    if (sink[1] > sink[12])
        visit(sink, 0);
    return 0;
}
static int clamp(int value) { return value > 9 ? 9 : value; }
int main(void) {
    for (int i = 0; i < 1000; i++)
        sink[20] += clamp(visit(i % 100 ? 0 : sink, i % 100 == 0));
}
"""


class PredictionTest(CommandTest):
    def probabilities(self, source, *flags):
        self.write("program.c", source)
        document = json.loads(self.hunch("-O2", "--inline=none", "--emit=probabilities", "program.c", *flags).stdout)
        return {branch["line"]: branch["probability"] for branch in document["branches"]}, document["switches"]

    def collect(self, *flags):
        self.write("program.c", PERVERSE)
        self.hunch("-O2", "--inline=size:20", "-fprofile-generate=counts", "program.c", "-o", "program")
        self.execute("./program")
        self.hunch(
            "train",
            "collect",
            "-O2",
            "--inline=size:20",
            "program.c",
            "-fprofile-use=counts",
            "-o",
            "program.samples",
            *flags,
        )

    def miss_rates(self, *flags):
        rows = csv.DictReader(self.hunch("eval", "program.samples", "--format=csv", *flags).stdout.splitlines())
        return {row["predictor"]: float(row["miss rate"].rstrip("%")) for row in rows}

    def test_every_predictor_knows_the_idioms_and_yields_to_the_programmer(self):
        for predictor in PREDICTORS:
            with self.subTest(predictor):
                lines, switches = self.probabilities(IDIOMS, f"--predict={predictor}")
                self.assertGreaterEqual(lines[9], 0.9)
                self.assertAlmostEqual(sum(target["probability"] for target in switches[0]["targets"]), 1, places=4)
                if predictor == "uniform":
                    self.assertEqual((lines[5], lines[7]), (0.5, 0.5))
                else:
                    self.assertLess(lines[5], 0.3)
                    self.assertGreater(lines[7], 0.7)

    def test_random_predictions_follow_their_seed(self):
        first, again, other = (self.probabilities(IDIOMS, f"--predict=random:{seed}") for seed in (1, 1, 2))
        self.assertTrue(first == again and first != other)

    def test_wu_larus_combines_its_heuristics(self):
        lines, _ = self.probabilities(
            "void use(void);\nvoid f(int *p, int n) {\nif (p == 0) use();\nwhile (n--) use(); }", "--predict=wu-larus"
        )
        self.assertAlmostEqual(lines[4], 0.88, places=4)
        pointer, call = 0.40, 0.22
        likely = pointer * call
        self.assertAlmostEqual(lines[3], likely / (likely + (1 - pointer) * (1 - call)), places=4)

    def test_features_describe_the_test(self):
        self.write("program.c", IDIOMS)
        (function,) = json.loads(self.hunch("-O2", "--emit=features", "program.c").stdout)["functions"]
        (failing,) = [
            edge["features"]
            for edge in function["edges"]
            if edge["line"] == 5 and "edge.never_returns.own" in edge["features"]
        ]
        self.assertLessEqual(
            {"constant.compared.eq.null", "callee.tested.eq.allocate", "edge.is_true_in_source"}, set(failing)
        )
        self.assertTrue(any(block["features"]["block.loop_depth"] for block in function["blocks"]))

    def test_tuning_learns_a_profile_and_guards_bound_it(self):
        self.collect()
        self.hunch(
            "train", "tune", "program.samples", "--epochs=300", "--learning-rate=0.002", "--quiet", "-o", "tuned"
        )
        before, after = self.miss_rates(), self.miss_rates("--models=tuned")
        self.assertGreater(before["gnn"], 10)
        self.assertEqual(after["gnn"], after["perfect static"])
        self.assertEqual(after["uniform"], 50)
        free, _ = self.probabilities(PERVERSE, "--models=tuned", "--guards=off")
        self.assertTrue(free[4] > 0.9 and free[6] < 0.1 and free[8] > 0.9, free)
        guarded, _ = self.probabilities(PERVERSE, "--models=tuned")
        self.assertEqual((guarded[4], guarded[6], guarded[8]), (free[4], 0.3, 0.8))
        guarded, _ = self.probabilities(PERVERSE, "--models=tuned", "--guards=45,60,100000")
        self.assertEqual((guarded[6], guarded[8]), (0.45, free[8]))

    def test_a_seed_fixes_the_model(self):
        self.collect()
        for name, flags in (("one", ["--threads=1"]), ("two", ["--threads=2"]), ("other", ["--seed=2"])):
            self.hunch("train", "parse", "program.samples", "--epochs=3", "--batch=8", "-o", name, *flags)
        one, two, other = ((self.directory / name).read_bytes() for name in ("one", "two", "other"))
        self.assertTrue(one == two and one != other)

    def test_copies_of_held_out_functions_are_left_out(self):
        self.write("program.c", "volatile int v;\nint main(void) {" + "if (v) v = 0;\n" * 8 + "}")
        self.hunch("-O2", "-fprofile-generate=counts", "program.c", "-o", "program")
        self.execute("./program")
        self.hunch("train", "collect", "-O2", "program.c", "-fprofile-use=counts", "-o", "program.samples")
        result = self.hunch("train", "parse", "program.samples", "--held-out=program.samples", "-o", "model", status=1)
        self.assertIn("1 functions are copies", result.stderr)

    def test_gcc_is_scored_on_the_same_branches(self):
        self.write("program.c", PERVERSE)
        gcc = [GCC, "-O2", "-fno-early-inlining", "program.c", "-o", "by-gcc"]
        self.execute(*gcc, "-fprofile-generate")
        self.execute("./by-gcc")
        self.execute(*gcc, "-fprofile-use", "-fdump-ipa-profile-details")
        (dump,) = self.directory.glob("*.profile")
        self.collect(f"--gcc-dump={dump}")
        # What GCC misses by its own account.
        missed = executed = 0
        for line in dump.read_text().splitlines():
            if line.startswith(";;heuristics;combined;"):
                runs, taken, guess = map(float, line.split(";")[4:7])
                executed += runs
                missed += runs - taken if guess > 50 else taken if guess < 50 else runs / 2
        self.assertAlmostEqual(self.miss_rates("--branches=gcc")["gcc"], 100 * missed / executed, places=1)

    def test_bad_models_and_options_are_refused(self):
        self.write("program.c", IDIOMS)
        shutil.copytree(ROOT / "models", self.directory / "models")
        good = (ROOT / "models" / "branch-parse.safetensors").read_bytes()
        for contents, cause in (
            (good[:-100], "cut short"),
            (good[:-1] + bytes([good[-1] ^ 1]), "checksum"),
            (good.replace(b"block.cycles", b"block.cicles"), "other features"),
            (b"{}", "safetensors"),
        ):
            self.write("models/branch-parse.safetensors", contents)
            self.assertRegex(
                self.hunch("-O2", "-c", "--models=models", "program.c", status=1).stderr,
                f"branch-parse.safetensors: .*{cause}",
            )
        for flag in ("--predict=magic", "--predict=profile", "--guards=30,80", "--guards=300,80,50"):
            self.assertIn(flag.partition("=")[0], self.hunch("-O2", "-c", flag, "program.c", status=2).stderr)
        self.hunch("train", "parse", "missing.samples", "--epochs=0", "-o", "model", status=2)
        self.assertIn(
            "holds something else", self.hunch("eval", ROOT / "models" / "branch-parse.safetensors", status=1).stderr
        )

    def test_the_split_keeps_projects_apart(self):
        split = json.loads((ROOT / "tools" / "corpus" / "split.json").read_text())
        projects = split["test"] + [project for fold in split["folds"] for project in fold]
        self.assertEqual(len(projects), len(set(projects)))
