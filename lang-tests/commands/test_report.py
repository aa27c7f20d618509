"""hunch report, regions, and the remarks that come from GCC."""

import json
import shutil
import unittest
from pathlib import Path

from harness import ROOT, CommandTest

OPT_VIEWER = max(Path("/usr/lib").glob("llvm-*/share/opt-viewer/opt-viewer.py"), default=None)
QUICK = ("--rounds", "6", "--cpu-time", "--samples", "300", "--no-advice")
MARKUP = "</script><img src=x id=injected>'\"&"

LOOPS = """
int a[1024], b[1024];
static void add(int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }
void whole(void) { add(1024); }
int search(int key) {
    for (int i = 0; i < 1024; i++)
        if (a[i] == key) return i;
    return -1;
}
"""

MARKED = """#include <hunch.h>
#include <stdio.h>
static volatile unsigned sink; // %(markup)s
__attribute__((noinline)) static void step(unsigned i) {
    if (__builtin_expect(i %% 8 != 0, 0))
        sink += i;
}
static void spin(unsigned count) {
    for (unsigned i = 0; i < count; i++)
        step(i);
}
int main(void) {
    HUNCH_REGION_BEGIN("outer");
    CALI_MARK_BEGIN(%(name)s);
    spin(4000000);
    CALI_MARK_END(%(name)s);
    HUNCH_REGION_END("outer");
    puts("done");
}
""" % {"markup": MARKUP, "name": json.dumps(MARKUP)}

# Runs after the page's own script, works each control, and notes what it saw.
PILOT = """
const text = id => document.getElementById(id).textContent;
const choose = (id, value) => { byId(id).value = value; byId(id).dispatchEvent(new Event("change")); };
const look = (name, id) => { seen[name] = text(id); };
look("title", "title"); look("regions", "regions"); look("all levels", "sankey"); look("source", "source");
choose("flow-level", "0"); look("first level", "sankey");
choose("flow-level", ""); byId("flow-analysis").click(); look("analyses", "sankey");
[...document.querySelectorAll("#regions button")].find(button => button.textContent === "step").click();
look("chosen region", "flow-caption");
byId("flow-analysis").click(); look("counted", "flow-caption"); seen.rows = byId("band").rows.length;
const band = document.querySelector("#sankey path");
band.dispatchEvent(new MouseEvent("click")); seen.band = [band.textContent, byId("band").rows.length];
document.querySelector("#regions .toggle").focus(); document.activeElement.click(); document.activeElement.click();
seen.focus = document.activeElement.className;
document.querySelector("#regions .toggle").click(); look("folded", "regions");
choose("stake-pass", "predict"); look("stakes", "stakes");
document.querySelector("#stakes button").click(); seen.line = document.querySelector("#source .chosen").textContent;
choose("source-kind", "none"); look("bare source", "source");
seen.injected = document.querySelectorAll("img").length;
"""


def paths(regions):
    """Each region under the labels from the root down to it."""
    named = []
    for region in regions:
        named.append((*(named[region["parent"]] if "parent" in region else ()), region["label"]))
    return dict(zip(named, regions))


class BackendRemarks(CommandTest):
    def test_the_vectorizer_reports_place_context_and_reason(self):
        self.write("loops.c", LOOPS)
        self.hunch("-O3", "--inline=size:99", "-S", "loops.c", "--remarks=r.json")
        remarks = [remark for remark in json.loads(self.read("r.json"))["remarks"] if remark["pass"] == "vectorize"]
        self.assertEqual([(remark["line"], remark["function"], remark["context"]) for remark in remarks
                          if remark["kind"] == "passed"], [(3, "whole", "add@4:20")])
        self.assertEqual([(remark["function"], remark["reason"]) for remark in remarks if remark["kind"] == "missed"],
                         [("search", "control flow in the loop")])
        self.hunch("-O3", "--inline=size:99", "-S", "loops.c", "-o", "quiet.s")
        self.assertEqual(self.read("loops.s"), self.read("quiet.s"))
        printed = self.hunch("-O3", "-S", "loops.c", "-Rpass-missed=vectorize").stderr
        self.assertIn("loop not vectorized", printed)
        self.assertNotIn("byte vectors", printed)

    @unittest.skipUnless(OPT_VIEWER, "needs LLVM's opt-viewer")
    def test_opt_viewer_reads_the_yaml(self):
        self.write("it's: <b>.c", LOOPS)
        self.hunch("-O3", "-c", "it's: <b>.c", "-o", "loops.o", "-fsave-optimization-record=yaml")
        self.execute("/usr/bin/python3", OPT_VIEWER, "-j1", "-o", "view", "loops.opt.yaml")
        self.assertIn("loop not vectorized", self.read("view/it's: <b>.c.html"))


class Report(CommandTest):
    def report(self, *arguments):
        self.summary = self.hunch("report", *QUICK, "--json", "report.json", *arguments).stdout
        return json.loads(self.read("report.json"))

    def test_marks_compile_to_nothing_elsewhere(self):
        self.write("marked.c", MARKED)
        self.write("headers/hunch.h", (ROOT / "include/target/hunch.h").read_text())
        self.execute("gcc", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iheaders", "marked.c", "-o", "marked")
        self.assertEqual(self.execute("./marked").stdout, "done\n")
        self.assertEqual(self.hunch("run", "marked.c").stdout, "done\n")

    def test_regions_probabilities_and_stakes(self):
        self.write("marked.c", MARKED)
        data = self.report("marked.c", "--levels", "0", "--no-scores", "--caliper", "profiles")
        self.assertEqual([level["name"] for level in data["levels"]], ["-O0", "-O2"])
        step = paths(data["regions"])["program", "outer", MARKUP, "step"]
        self.assertTrue(all(step["samples"]))
        [branch] = [row for row in data["branches"] if row[1] == 5]
        self.assertLess(branch[3], 0.2)
        self.assertEqual(branch[4:6], [0.875, 4000000])
        stakes = {(stake["pass"], stake["line"]): stake["advice"] for stake in data["stakes"]}
        self.assertIn("__builtin_expect(!!(condition), 1)", stakes["predict", 5])
        self.assertIn(("inline", 10), stakes)
        self.assertIn("marked.c:5", self.summary)

        profiles = [json.loads(self.read(f"profiles/O{level}.json")) for level in (0, 2)]
        self.assertEqual(profiles[0]["nodes"], profiles[1]["nodes"])
        for profile, level in zip(profiles, data["levels"]):
            self.assertEqual([column["is_value"] for column in profile["column_metadata"]],
                             [name != "path" for name in profile["columns"]])
            self.assertEqual([row[-1] for row in profile["data"]], list(range(len(profile["nodes"]))))
            self.assertAlmostEqual(sum(row[0] for row in profile["data"]), level["seconds"])

    def test_without_marks_threads_and_children_are_sampled_and_undisturbed(self):
        # Each must outlast several ticks: on a busy machine a thread starts just after one.
        self.write("work.c", "void work(void) {\n  for (volatile int i = 0; i < 40000; i++)\n"
                             "    for (volatile int j = 0; j < 2000; j++) {}\n}\n")
        self.write("main.c", """#include <pthread.h>
            #include <sys/wait.h>
            #include <unistd.h>
            void work(void);
            static void *thread_main(void *unused) { work(); return unused; }
            static void in_child(void) { for (volatile int i = 0; i < 80000000; i++) {} _exit(0); }
            int main(int count, char **arguments) {
                pthread_t thread;
                if (!fork()) in_child();
                pthread_create(&thread, 0, thread_main, 0);
                int interrupted = usleep(30000);
                pthread_join(thread, 0);
                wait(0);
                return interrupted || count != 2;
            }""")
        regions = paths(self.report("main.c", "work.c", "-O1", "--levels", "1", "--no-scores", "--", "x")["regions"])
        self.assertIn(("program", "work", "loop at line 2"), regions)
        self.assertIn(("program", "in_child", "loop at line 6"), regions)
        self.assertNotIn(("program", "work", "loop at line 3"), regions)

    def test_an_amalgamation_supplies_the_text_of_its_parts(self):
        self.write("all.h", '#line 3 "part.c"\nstatic int part(int x) { return x ? 0 : 1; }\n#line 1 "other.c"\nint other;\n')
        self.write("main.c", '#include "all.h"\nint main(int count, char **arguments) { return part(count); }\n')
        data = self.report("main.c", "-O0", "--levels", "0", "--no-scores", "--samples", "0")
        texts = {file["name"]: file.get("text") for file in data["files"]}
        self.assertEqual(texts["part.c"], "\n\nstatic int part(int x) { return x ? 0 : 1; }\n")

    def test_the_case_study_scores_inlining(self):
        data = self.report(ROOT / "lang-tests/bench/triad.c", "--levels", "0", "--decisions", "1", "--samples", "0", "--", "500")
        scores = {score["flags"].split("=")[0] if "inline" in score["flags"] else score["name"]: score for score in data["scores"]}
        for flag in ("--inline", "--no-inline-at"):
            estimate, low, high = scores[flag]["ratio"]
            self.assertTrue(0 < low <= estimate <= high)
        self.assertEqual(scores["switch dispatch"]["verdict"], "same code")
        self.assertNotIn("ratio", scores["switch dispatch"])

    def test_without_budget_inlining_is_still_scored_and_the_rest_named(self):
        self.hunch("report", ROOT / "lang-tests/bench/triad.c", "--budget", 0.01, "--no-advice", "--cpu-time", "--json", "r.json", "--", 2000)
        data = json.loads(self.read("r.json"))
        self.assertEqual([score["name"] for score in data["scores"] if "ratio" in score], ["inlining"])
        self.assertRegex(" ".join(data["findings"]), r"of what was measured \(1 of .*were not measured, so nothing is known of: vectorization")

    def test_libraries_count_for_their_calls_and_futile_advice_is_left_out(self):
        self.write("m.c", """#include <string.h>
            struct node { struct node *next; int value; } nodes[999], *volatile head = nodes;
            static char text[99999], *volatile start = text;
            static volatile unsigned sink;
            int main(void) {
                for (int i = 1; i < 999; i++) nodes[i - 1].next = &nodes[i];
                for (int i = 0; i < 40000; i++)
                    memset(start, i, sizeof text);
                for (int i = 0, sum = 0; i < 20000; i++, sink = sum)
                    for (struct node *n = head; n; n = n->next) sum += n->value;
                for (unsigned i = 0; i < 20000000; i++)
                    if (__builtin_expect(i % 20 < 11, 0)) sink++;
            }""")
        data = self.report("m.c", "-O3", "--levels", "3", "--no-scores")
        self.assertIn(("program", "main", "loop at line 7", "memset, called at line 8"), paths(data["regions"]))
        self.assertIn(10, [row[2] for row in data["remarks"] if "not vectorized" in data["strings"][row[5]]])
        self.assertEqual({("vectorize", 10), ("predict", 12)} & {(stake["pass"], stake["line"]) for stake in data["stakes"]}, set())

    @unittest.skipUnless(shutil.which("chromium"), "needs chromium")
    def test_a_region_has_its_own_lines_and_its_callees(self):
        self.report(ROOT / "lang-tests/bench/triad.c", "--levels", "2", "--no-scores", "--samples", "0", "-o", "r.html", "--", "10")
        seen = self.browse("r.html", """
            for (const name of ["plain", "layered"]) {
                chooseRegion(regions.find(region => region.label === name));
                seen[name] = chosenPaths().flatMap(path => path.remarks).map(row => [row[2], strings[row[7]]]);
            }
            seen.visible = [...byId("band").querySelectorAll("button")].map(button => {
                button.click();
                const box = document.querySelector("#source .chosen").getBoundingClientRect();
                return box.top >= 0 && box.bottom <= innerHeight;
            });""")
        for name, lines, loop in (("plain", {*range(10, 14), *range(65, 71)}, 11), ("layered", {*range(33, 55), *range(72, 78)}, 41)):
            self.assertLessEqual({line for line, _ in seen[name]}, lines)
            self.assertIn([loop, "loop vectorized"], seen[name])
        self.assertEqual(set(seen["visible"]), {True})

    def test_bad_requests_and_bad_programs(self):
        self.write("fails.c", "int main(void) { return 3; }")
        self.write("varies.c", "#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf(\"%d\", getpid()); }")
        self.write("unmatched.c", '#include <hunch.h>\nint main(void) { HUNCH_REGION_END("x"); }')
        small = ("-O0", "--levels", "0", "--no-scores", "--samples", "0", "--rounds", "6")
        for arguments, status, message in (((), 2, "no C files"), (("fails.c", "--levels", "7"), 2, "--levels takes"),
                                           (("fails.c", "-o", "fails.c"), 2, "also an input"),
                                           (("fails.c", "-c"), 2, "whole programs"),
                                           (("fails.c", "-o", "no/out.html"), 1, "does not exist"),
                                           (("fails.c", *small, "-o", "out.html"), 1, "exited with status 3"),
                                           (("varies.c", *small, "-o", "out.html"), 1, "--ignore-output")):
            self.assertIn(message, self.hunch("report", *arguments, status=status).stderr)
        self.assertFalse((self.directory / "out.html").exists())
        self.assertIn("innermost open", self.hunch("report", "unmatched.c", *small).stdout)

    @unittest.skipUnless(shutil.which("chromium"), "needs chromium")
    def test_the_page_in_a_browser(self):
        name = "<img src=x>'&.c"
        self.write(name, MARKED)
        self.report(name, "--levels", "0", "--no-scores", "-o", "report.html")
        seen = self.browse("report.html", PILOT)
        self.assertEqual(seen["injected"], 0)
        self.assertIn(name, seen["title"])
        self.assertIn(MARKUP, seen["regions"])
        self.assertIn(MARKUP, seen["source"])
        self.assertNotIn(MARKUP, seen["folded"])
        self.assertIn("-O2", seen["all levels"])
        self.assertNotIn("-O2", seen["first level"])
        self.assertNotIn("branch probability", seen["all levels"])
        self.assertIn("branch probability", seen["analyses"])
        self.assertIn("remarks in step", seen["chosen region"])
        self.assertTrue(seen["counted"].startswith(f"{seen['rows']} remarks"), seen["counted"])
        self.assertTrue(seen["band"][0].endswith(f": {seen['band'][1]}"), seen["band"])
        self.assertIn("toggle", seen["focus"])
        self.assertNotIn("not inlined", seen["stakes"])
        self.assertIn("__builtin_expect", seen["line"])
        self.assertIn("measured 87.5%", seen["source"])
        self.assertNotIn("measured 87.5%", seen["bare source"])
