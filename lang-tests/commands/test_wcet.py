"""hunch wcet and --objective=wcet."""

import json
import sys

from harness import HUNCH, ROOT, CommandTest

REALTIME = ROOT / "lang-tests" / "realtime"
MACHINE = json.loads((ROOT / "models" / "machine.json").read_text())
PROLOGUE = "volatile int input = 3, output;\n"


class WcetTest(CommandTest):
    def analyse(self, source, *flags, status=0):
        if isinstance(source, str):
            source = self.write("task.c", PROLOGUE + source).name
        self.result = self.hunch("wcet", "-O2", source, "--json", "out.json", *flags, status=status)
        return json.loads(self.read("out.json")) if (self.directory / "out.json").exists() else None

    def machine(self, **members):
        return f"--machine={self.write('machine.json', json.dumps({**MACHINE, **members}))}"


class Bounds(WcetTest):
    def test_a_function_costs_what_the_model_says(self):
        source = "int flag; void task(void) { flag = 1; }\nint main(void) { task(); }"
        store_and_return = (1 + 1) + (2 + 2)
        self.assertEqual(self.analyse(source, "--entry", "task")["wcet_cycles"], store_and_return)
        self.assertEqual(self.analyse(source, "--entry=task", "--memory=flash")["wcet_cycles"], store_and_return + 10)
        edited = self.machine(instructions={"mov": 100})
        self.assertEqual(self.analyse(source, "--entry=task", edited)["wcet_cycles"], (100 + 1) + (1 + 2))

    def test_random_programs_stay_under_their_bounds(self):
        report = self.execute(sys.executable, ROOT / "tools/wcet/soundness.py", HUNCH, "--random=10", "--jobs=1")
        self.assertRegex(report.stdout, r"\n0 faults in (36|40) analyses")

    def test_realtime_programs_keep_their_facts_and_their_meaning(self):
        for number, source in enumerate(sorted(REALTIME.glob("*.c"))):
            with self.subTest(source.name):
                memory = ["scratchpad", "flash"][number % 2]
                findings = self.analyse(source, "--observe", f"--memory={memory}", "--inline=size:30", "-O1")
                self.assertLessEqual(findings["observed_cycles"], findings["wcet_cycles"])
                self.execute("gcc", "-w", source, "-o", "reference")
                self.assertEqual(self.result.stderr, self.execute("./reference").stdout)

    def test_one_path_is_bounded_tightly_at_every_level(self):
        for level in "-O0", "-O1", "-O2", "-O3", "-Os":
            findings = self.analyse(REALTIME / "spectrum.c", level, "--observe", "--inline=size:10")
            self.assertLessEqual(findings["wcet_cycles"], 1.03 * findings["observed_cycles"], level)

    def test_the_twin_runs_what_single_stepping_sees(self):
        source = """static int pick(int x) { switch (x) { case 0: return input; case 1: output = 5;
                        case 2: return output;
                        case 3: return input * 7; case 4: return input / 3; case 5: output++; } return 1; }
                    struct { char bytes[500]; } a, b;
                    int main(void) { for (int i = 0; i < 9; i++) output = pick(i + input - 3); a = b; }"""
        twin, steps = (self.analyse(source, "--memory=flash", "--inline=none", how)
                       for how in ("--observe", "--observe=step"))
        self.assertGreater(twin["observed_instructions"], 50)
        self.assertEqual(twin, steps)

    def test_a_loop_that_fits_the_cache_misses_once(self):
        source = "int main(void) { for (int i = 0; i < 100; i++) {" + "output = input * 999983 ^ 76543;" * 32 + "} }"
        fitting = self.analyse(source, "--memory=flash", "--observe")
        self.assertLess(fitting["cache"]["misses"], 20)
        self.assertGreater(fitting["cache"]["persistent"], 10)
        small = self.machine(flash={**MACHINE["flash"], "cache_bytes": 128})
        thrashing = self.analyse(source, "--memory=flash", "--observe", small)
        self.assertGreater(thrashing["cache"]["misses"], 1400)
        self.assertLess(thrashing["wcet_cycles"], 1.03 * thrashing["observed_cycles"])

    def test_bounds_are_inferred_from_ranges(self):
        heads = {"int i = 0; i < (input & 7); i++": 7, "int i = (unsigned char)input; i > 0; i--": 255,
                 "int i = 0; i < n; i += 2": (2 + 5) / 2, "unsigned i = input % 4u + 2; i != 0; i--": 5,
                 "int k = 20; k > 0; k -= 2) for (int i = 0; i < k; i++": sum(range(20, 0, -2))}
        for head, trips in heads.items():
            findings = self.analyse(f"""static void body(void) {{ output = 1; }}
                                        static void run(int n) {{ for ({head}) body(); }}
                                        int main(void) {{ run(3); run(9); }}""", "--inline=none", "--observe")
            calls = {function["name"]: function["calls"] for function in findings["functions"]}
            self.assertEqual(calls["body"], 2 * trips, head)
        for head in ("unsigned char i = 0; i < (input & 511); i++", "int i = input % 4; i != 0; i--",
                     "unsigned char i = input; i < 255; i += 2", "int i = 0; i != (input & 7); i += 2"):
            self.analyse(f"int main(void) {{ for ({head}) output = 1; }}", status=1)
            self.assertIn("loopbound", self.result.stderr, head)

    def test_shares_and_the_worst_path_add_up(self):
        findings = self.analyse("""static void slow(void) { for (int i = 0; i < 50; i++)
                                       output = input / (i + 1); }
                                   static void fast(void) { output = 0; }
                                   int main(void) { if (input) fast(); else slow(); return 0; }""", "--inline=none")
        calls = {function["name"]: function["calls"] for function in findings["functions"]}
        self.assertEqual(calls, {"main": 1, "slow": 1, "fast": 0})
        self.assertEqual(sum(function["own_cycles"] for function in findings["functions"]), findings["wcet_cycles"])
        self.assertEqual(sum(line["cycles"] for line in findings["worst_path"]), findings["wcet_cycles"])
        costliest = max(findings["worst_path"], key=lambda line: line["cycles"])
        self.assertEqual((costliest["line"], costliest["runs"]), (3, 50))
        self.assertIn("no guarantee for a real out-of-order processor", self.result.stdout)


class Refusals(WcetTest):
    def test_what_cannot_be_bounded_is_an_error_at_its_line(self):
        cases = {
            "loopbound": "int main(void) {\nwhile (input) output++;\n}",
            "flowrestriction": "int f(int n) {\nif (n) { f(n - 1); output = n; } return 0; }\n"
                               "int main(void) { f(input); }",
            "const table": "void (*volatile hook)(void); int main(void) {\nhook(); return 1; }",
            "no stated cost": "int rand(void); int main(void) {\noutput = rand(); }",
            "largest_size": "void *memset(void *, int, unsigned long); char a[99]; int main(void) {\n"
                            "memset(a, 1, input); return a[2]; }",
            "cannot price 'cpuid": 'int main(void) { int leaf = 0;\n__asm__ volatile("cpuid" : "+a"(leaf) : : "rbx", "rcx", "rdx"); }',
            "cannot price 'vpaddd": 'int main(void) {\n__asm__ volatile("vpaddd %zmm1, %zmm2, %zmm3"); }',
            "such as": "int main(void) {\n#pragma flowrestriction 3 <= \n}",
        }
        for advice, source in cases.items():
            for policy in "forest", "none":
                with self.subTest(advice=advice, policy=policy):
                    self.analyse(source, f"--inline={policy}", "-o", "program", status=1)
                    self.assertRegex(self.result.stderr, rf"task.c:3:\d+: error: .*{advice}")
                    self.assertFalse((self.directory / "program").exists())

    def test_stated_costs_are_charged(self):
        source = "int rand(void); int main(void) { output = rand(); }"
        cheap, dear = (self.analyse(source, "--observe", self.machine(externals={"rand": {"cycles": cycles}}))
                       for cycles in (0, 1000))
        self.assertEqual(dear["wcet_cycles"] - cheap["wcet_cycles"], 1000)
        self.assertEqual(dear["observed_cycles"], dear["wcet_cycles"])

    def test_a_constant_size_is_found_across_calls(self):
        findings = self.analyse(REALTIME / "chacha.c", "-Os", "--inline=backend", "--observe")
        self.assertEqual(findings["observed_cycles"], findings["wcet_cycles"])

    def test_a_run_that_breaks_a_fact_is_reported(self):
        loop = "for (int i = 0; i < input; i++) {\n#pragma marker inner\noutput = i; }\n"
        sources = {"max 2': the body ran 3": "int main(void) {\n#pragma loopbound min 0 max 2\n" + loop + "}",
                   "min 4 max 9': the body ran 3": "int main(void) {\n#pragma loopbound min 4 max 9\n" + loop + "}",
                   "inner ran 3": "int main(void) {\n#pragma flowrestriction 1*inner <= 2*main\n" + loop + "}"}
        for message, source in sources.items():
            broken, = self.analyse(source, "--observe", status=1)["broken_facts"]
            self.assertIn(message, broken["message"])
            self.assertIn(broken["line"], (3, 4))

    def test_bad_machine_files_and_command_lines(self):
        for members, cause in (({"version": 3}, "version"), ({"redirect_cycles": -1}, "redirect_cycles"),
                               ({"flash": {**MACHINE["flash"], "ways": 3}}, "multiple"), ({"extras": {}}, "extras"),
                               ({"scratchpad": {"bytes": 2}}, "do not fit"), ({"instructions": {"imull": 9}}, "imull")):
            self.analyse("int main(void) { output = 1; }", self.machine(**members), status=1)
            self.assertIn(cause, self.result.stderr)
        self.analyse("int main(void) {}", "--entry=absent", status=1)
        self.assertIn("'absent'", self.result.stderr)
        for arguments in [], ["task.c", "-c"], ["task.c", "--memory=tape"], ["train"], ["task.c", "--json"]:
            self.hunch("wcet", *arguments, status=2)


class Inlining(WcetTest):
    def code_of(self, executable):
        self.execute("objcopy", "-O", "binary", "--only-section=.text", executable, "code")
        return (self.directory / "code").read_bytes()

    def test_the_analysed_code_is_the_code_that_ships(self):
        for memory in "scratchpad", "flash":
            flags = ["-O2", f"--memory={memory}", REALTIME / "access_list.c"]
            self.hunch("wcet", *flags, "-o", "analysed")
            self.hunch("--objective=wcet", *flags, "-o", "shipped")
            self.assertEqual(self.code_of("analysed"), self.code_of("shipped"))

    def test_several_files_and_sites_named_on_the_command_line(self):
        self.write("helper.c", "extern volatile int output; void helper(int x) { output = x; }")
        source = "void helper(int); static void unused(void) { helper(1); }\n"
        source += "int main(void) {\nhelper(2);\nhelper(3); }"
        findings = self.analyse(source, "helper.c", "--no-inline-at=task.c:4:1")
        self.assertEqual({function["name"]: function["calls"] for function in findings["functions"]},
                         {"main": 1, "helper": 1})
        self.assertEqual(self.analyse(source, "helper.c", "--entry=unused")["entry"], "unused")

    def test_remarks_give_the_vote_and_the_features(self):
        remarks = self.hunch("-O2", "--objective=wcet", "-Rpass=inline", REALTIME / "crc_check.c").stderr
        self.assertRegex(remarks, r"crc_check.c:\d+:\d+: remark: 'shift_bit' inlined: .*\d+% of the trees .*by \w+ = ")

    def test_reanalysis_undoes_what_raises_the_bound(self):
        """Two copies of the callee overflow the cache, where one fits."""
        source = self.write("task.c", PROLOGUE + "static void work(void) {" + "output = input * 999983 ^ 76543;" * 80 + "}\n"
                            "int main(void) { for (int i = 0; i < 50; i++) { work(); work(); } }")
        labels = json.loads(self.hunch("wcet", "label", "-O2", source).stdout)
        for name in "a", "b":
            sites = [{**site, "inlined": {"scratchpad": 1, "flash": 1}} for site in labels["sites"]]
            self.write(f"{name}.json", json.dumps({**labels, "program": name, "sites": sites}))
        self.hunch("wcet", "train", "a.json", "b.json", "-o", "eager")
        none, eager, checked = (self.analyse(source, "--memory=flash", "--models=eager", *flags)["wcet_cycles"]
                                for flags in (["--inline=none"], ["--no-reanalysis"], []))
        self.assertGreater(eager, 1.2 * none)
        self.assertLessEqual(checked, none)
        self.assertEqual(labels["reference"]["flash"], none)

    def test_layout_favours_the_worst_path(self):
        source = "int main(void) { if (input == 77) { output = 100 / input; return -1; } return 0; }"
        bounds = [self.analyse(source, *flags)["wcet_cycles"] for flags in ([], ["--no-reanalysis"])]
        self.assertLess(bounds[0], bounds[1])

    def test_a_held_out_forest_has_not_seen_its_program(self):
        source = self.write("task.c", PROLOGUE + "static void feed(void) { output = 1; }\n"
                            "int main(void) { feed(); feed(); return 0; }")
        labels = json.loads(self.hunch("wcet", "label", "-O2", source).stdout)
        self.assertLessEqual(labels["optimum"]["flash"]["flash"], min(s["inlined"]["flash"] for s in labels["sites"]))
        for name, bound in ("helped", 1), ("harmed", 10**9):
            sites = [{**site, "inlined": {"scratchpad": bound, "flash": bound}} for site in labels["sites"]]
            self.write(f"{name}.json", json.dumps({**labels, "program": name, "sites": sites}))
        scores = self.hunch("wcet", "train", "helped.json", "harmed.json", "-o", "models", "--held-out", "held").stdout
        self.assertRegex(scores, r"flash gain .* 0.0% +0.0% +0.0%\n")
        for name, verdict in ("helped", "not inlined"), ("harmed", "inlined"):
            remarks = self.hunch("-O2", "--objective=wcet", "--no-reanalysis", f"--models=held/{name}", "-Rpass=inline",
                                 "-Rpass-missed=inline", source).stderr
            self.assertIn(f"'feed' {verdict}:", remarks)

    def test_a_code_base_is_held_out_whole_and_older_labels_still_train(self):
        source = self.write("task.c", PROLOGUE + "static void feed(void) { output = 1; }\n"
                            "int main(void) { feed(); feed(); return 0; }")
        labels = json.loads(self.hunch("wcet", "label", "-O2", source, "--code-base", "vendor", "--no-optimum").stdout)
        self.assertNotIn("optimum", labels)
        for name in "a", "b":
            self.write(f"{name}.json", json.dumps({**labels, "program": name}))
        self.assertIn("code bases", self.hunch("wcet", "train", "a.json", "b.json", "-o", "models", status=1).stderr)
        del labels["code_base"]
        sites = [{**site, "scratchpad": site["scratchpad"][:32], "flash": site["flash"][:32]} for site in labels["sites"]]
        self.write("old.json", json.dumps({**labels, "version": 1, "features": labels["features"][:32], "sites": sites}))
        self.hunch("wcet", "train", "a.json", "b.json", "old.json", "-o", "models", "--held-out", "held")
        self.assertEqual(sorted(path.name for path in (self.directory / "held").iterdir()), ["task", "vendor"])
        self.assertEqual(len(json.loads(self.read("models/wcet-flash.json"))["features"]), 32)
        self.assertEqual([function["name"] for function in self.analyse(source, "--models=models")["functions"]], ["main"])

    def test_the_exported_forest_is_c(self):
        self.hunch("wcet", "export", "--memory=flash", "-o", "forest.c")
        self.write("use.c", '#include "forest.c"\nint main(void) { return vote_for_gain((float[64]){0}) >= 0.5; }')
        self.execute("gcc", "use.c", "-o", "use")
        self.execute("./use")
