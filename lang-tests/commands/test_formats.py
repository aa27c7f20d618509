"""Opens a sample of every format that each release wrote. What hunch only writes must keep the members that it had."""

import csv
import json
import re
import shutil

from harness import GCC, ROOT, CommandTest

FORMATS = ROOT / "lang-tests/formats"
PRINTED = "111 steps, 24 odd\n"


def members(value, path=""):
    """The path and the type of everything in a JSON value. A null may stand for anything."""
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in members(inner, f"{path}.{key}") | {f"{path}.{key}"}}
    if isinstance(value, list):
        return {found for inner in value for found in members(inner, f"{path}[]")}
    return set() if value is None else {f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}


class StoredFormats:
    """What holds for the samples of every release. `release` names their directory."""

    def setUp(self):
        super().setUp()
        shutil.copytree(FORMATS / self.release, self.directory, dirs_exist_ok=True)

    def load(self, name):
        return json.loads(self.read(name))

    def branches(self, *options):
        printed = json.loads(self.hunch("-O2", *options, "--emit=probabilities", "sample.c").stdout)
        return {branch["line"]: branch for branch in printed["branches"]}

    def assert_shape_is_kept(self, stored, fresh):
        old, new = self.load(stored), self.load(fresh)
        self.assertEqual(members(old) - members(new), set(), stored)
        self.assertEqual(old.get("format"), new.get("format"))
        self.assertLessEqual(old.get("version", 0), new.get("version", 0))
        return old, new

    def test_ir(self):
        for name in ("sample.hir", "sample.json"):
            for options in (["-O0"], ["-O2"], ["--interpret"]):
                self.assertEqual(self.hunch("run", *options, name).stdout, PRINTED)
        text, from_json = (self.hunch("--passes=", "--emit=ir", name).stdout for name in ("sample.hir", "sample.json"))
        self.assertEqual(text, from_json)
        for kept in re.findall(r'[\d.]+ predicted|at "sample.c" \d+:\d+', self.read("sample.hir")):
            self.assertIn(kept, text)

    def test_an_lto_object(self):
        self.execute("as", "lto.s", "-o", "lto.o")
        self.hunch("-flto", "lto.o", "-o", "program")
        self.assertEqual(self.execute("./program").stdout, PRINTED)
        # The object's plain code has this function. Its IR, at the object's -O2, has it inlined.
        self.assertIn(" t next\n", self.execute("nm", "lto.o").stdout)
        self.assertNotIn(" t next\n", self.execute("nm", "program").stdout)

    def test_a_profile(self):
        branches = self.branches("-fprofile-use=sample.profile")
        self.assertEqual({branch["evidence"] for branch in branches.values()}, {"measured"})
        self.assertAlmostEqual(branches[10]["probability"], 41 / 111, 4)
        self.assertAlmostEqual(branches[23]["probability"], 111 / 112, 4)

    def test_samples_and_branch_models(self):
        scores = self.hunch("eval", "--models", "models", "sample.samples", "--format", "csv").stdout
        self.assertEqual(scores, self.read("scores.csv"))
        branches = self.branches("--models=models")
        for old in self.load("probabilities.json")["branches"]:
            self.assertAlmostEqual(branches[old["line"]]["probability"], old["probability"], delta=0.03)
        self.assertIn("4 labelled branches", self.hunch("train", "trees", "sample.samples", "-o", "trees.json").stdout)

    def test_the_heat_model(self):
        self.write("new.json", self.hunch("-O2", "--models=models", "--emit=regions", "sample.c").stdout)
        old, new = ({(region["function"], region["line"]): region["heat"] for region in document["regions"]}
                    for document in self.assert_shape_is_kept("regions.json", "new.json"))
        self.assertEqual(old.keys(), new.keys())
        for region in old:
            self.assertAlmostEqual(new[region] / old[region], 1, delta=0.2)

    def test_wcet_labels_forests_and_machine(self):
        def bound(*options):
            self.hunch("wcet", "-O2", "--entry", "task", "sample.c", "--models=models", "--json", "new.json", *options)
            return self.load("new.json")["wcet_cycles"]

        self.assertAlmostEqual(bound("--machine=models/machine.json") / self.load("wcet.json")["wcet_cycles"], 1, delta=0.3)
        self.assert_shape_is_kept("wcet.json", "new.json")
        self.write("slow.json", self.read("models/machine.json").replace('"default_cycles": 1', '"default_cycles": 9'))
        self.assertGreater(bound("--machine=slow.json", "--memory=flash"), 4 * self.load("wcet.json")["wcet_cycles"])
        trained = self.hunch("wcet", "train", "wcet-labels-1.json", "wcet-labels-2.json", "-o", "trained").stdout
        self.assertRegex(trained, r"scratchpad gain +41 +13 ")
        stored, again = (self.hunch("wcet", "export", f"--models={each}").stdout.split("vote_for_harmless") for each in ("models", "trained"))
        self.assertEqual(stored[0], again[0])  # the second forest weighs its sites, which the first release's did not
        self.assertIn(f"// {self.harmless_feature}", stored[1])

    def test_a_suite_its_baseline_and_its_results(self):
        for assembly in self.directory.glob("baseline/*.s"):
            self.execute(GCC, assembly, "-o", assembly.with_suffix(""))
        self.hunch("bench", "--suite", "suite.json", "--rounds", 6, "--baseline", "baseline", "--tolerance", 1000,
                   "--json", "new.json", "--csv", "new.csv", "--google-json", "new-google.json")
        old, new = self.assert_shape_is_kept("results.json", "new.json")
        runs = {(result["program"], result["configuration"]): result["runs"] for result in new["results"]}
        self.assertEqual(list(runs.values()), [6] * 5, "two builds, their baselines and the control")
        self.assertLess({(result["program"], result["configuration"]) for result in old["results"]}, runs.keys())
        self.assert_shape_is_kept("google.json", "new-google.json")
        old, new = (next(csv.reader(self.read(name).splitlines())) for name in ("results.csv", "new.csv"))
        self.assertEqual(new[:len(old)], old)

    def test_a_report(self):
        self.hunch("report", "sample.c", "--levels", "0,2", "--no-scores", "--rounds", 6, "--samples", 1, "--json", "new.json",
                   "--caliper", "new")
        old, new = self.assert_shape_is_kept("report.json", "new.json")
        self.assertEqual(*([level["name"] for level in report["levels"]] for report in (old, new)))
        old, new = self.assert_shape_is_kept("caliper/O2.json", "new/O2.json")
        self.assertEqual(old["columns"], new["columns"])

    def test_remarks(self):
        self.hunch("-O2", "-c", "sample.c", "--remarks=new.json", "-fsave-optimization-record")
        old, new = self.assert_shape_is_kept("remarks.json", "new.json")
        self.assertIn(old["remarks"][0], new["remarks"])
        self.assertIn(self.read("remarks.opt.yaml").split("...")[0], self.read("sample.opt.yaml"))


class FirstRelease(StoredFormats, CommandTest):
    release = "0.1.0"
    harmless_feature = "calls_to_callee"  # one that its second WCET forest tests

    def test_inlining_labels_and_their_forest(self):
        """The labels say to inline `next` and nothing else."""
        for _ in ("stored", "trained again"):
            self.hunch("-O2", "--models=models", "-S", "sample.c", "--remarks=new.json")
            self.assertEqual({(remark["message"].split("'")[1], remark["kind"]) for remark in self.load("new.json")["remarks"]
                              if remark["pass"] == "inline"}, {("next", "passed"), ("count", "missed"), ("task", "missed")})
            self.assertIn("12 sites", self.hunch("forest", "inline-labels.json", "--leaf", 1, "-o", "models/inline-speed.json").stdout)


class SecondRelease(StoredFormats, CommandTest):
    release = "0.1.0-0aaef74"
    harmless_feature = "callee_wcet_per_call"

    def decisions(self, name):
        return {(remark["message"].split("'")[1], remark["kind"]) for remark in self.load(name)["remarks"] if remark["pass"] == "inline"}

    def test_inlining_labels_and_their_forest(self):
        self.hunch("-O2", "--models=models", "-S", "sample.c", "--remarks=new.json")
        self.assertEqual(self.decisions("new.json"), self.decisions("inlining.json"))
        self.hunch("forest", "inline-labels.json", "--leaf", 1, "-o", "forest.json")
        self.assertEqual(self.load("forest.json"), self.load("models/inline-speed.json"))
        self.write("new.json", self.hunch("-O2", "--models=models", "--emit=sites", "sample.c").stdout)
        old, new = self.assert_shape_is_kept("sites.json", "new.json")
        self.assertEqual(old["features"], new["features"])

    def test_a_mark_that_was_an_asm(self):
        self.write("old.hir", 'hunch-ir 2 "a.c"\nsymbol @main external function defined\nfunction @main () i32 {\nb0:\n'
                   '    asm text "# hunch-flow total-size 2 0 64 1 1 3 5 :a~20b.c :task"\n    return i32 7\n}\n')
        self.write("new.json", self.hunch("--passes=", "--emit=ir-json", "old.hir").stdout)
        self.assertIn('mark total_size 2 0 64 inferred reentrant text "task" source "a b.c" 3:5',
                      self.hunch("--passes=", "--emit=ir", "new.json").stdout)
        self.hunch("run", "--interpret", "new.json", status=7)
        self.hunch("-O2", "-flto", "-c", "new.json")
        self.hunch("-O2", "-flto", "new.o")
        self.execute("./a.out", status=7)

    def test_ir_with_debug_information(self):
        self.hunch("-g", "debug.hir", "-o", "program")
        self.assertEqual(self.execute("./program").stdout, PRINTED)
        self.assertRegex(self.execute("readelf", "--debug-dump=info", "program").stdout, r"DW_TAG_member.*\n.*DW_AT_name.*: steps")

    def test_kept_ir_and_its_profile(self):
        self.hunch("train", "collect", "-O2", "kept", "-fprofile-use=sample.profile", "-o", "new.samples")
        self.assertIn("4 labelled branches", self.hunch("train", "trees", "new.samples", "-o", "trees.json").stdout)

    def test_an_object_for_wcet(self):
        self.hunch("wcet", "-O2", "--entry", "task", "wcet.o", "--models=models", "--json", "new.json")
        self.assertAlmostEqual(self.load("new.json")["wcet_cycles"] / self.load("wcet.json")["wcet_cycles"], 1, delta=0.3)

    def test_a_facts_file_and_several_tasks(self):
        self.hunch("wcet", "-O2", "--entry", "task", "--entry", "count", "--facts=sample.facts", "--machine=models/machine.json",
                   "sample.c", "--json", "new.json")
        old, new = self.assert_shape_is_kept("wcet-tasks.json", "new.json")
        self.assertEqual([task["entry"] for task in new["tasks"]], ["task", "count"])
        self.assertGreater(new["tasks"][0]["wcet_cycles"], old["tasks"][0]["wcet_cycles"] / 2)
