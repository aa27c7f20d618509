"""Flow facts reach the code that they were written for, or are refused; and what abstract execution finds without any."""

import json
import re

from harness import ROOT
from test_wcet import PROLOGUE, REALTIME, WcetTest

SHARED = "extern volatile int input, output;\n"


class FactsTest(WcetTest):
    def runs(self, source, *flags):
        """How often the worst path calls `work`."""
        findings = self.analyse("void work(void) { output = 1; }\n" + source, "--inline=none", *flags)
        return next(function["calls"] for function in findings["functions"] if function["name"] == "work")

    def refusal(self, source, *flags):
        self.analyse("void work(void) { output = 1; }\n" + source, *flags, status=1)
        return self.result.stderr

    def facts(self, *lines):
        return f"--facts={self.write('loops.facts', chr(10).join(lines)).name}"


class Places(FactsTest):
    def drivers(self, body):
        for bus, most in ("can", "3"), ("usb", "50"):
            (self.directory / bus).mkdir(exist_ok=True)
            self.write(f"{bus}/port.c", SHARED + f"void work(void); void {bus}(void) {{ output = {most};\n{body.replace('MOST', most)} }}")
        return "void can(void), usb(void); int main(void) { can(); usb(); }", "can/port.c", "usb/port.c"

    def test_a_place_names_one_file(self):
        program = self.drivers("for (int i = 0; i < input; i++) work();")
        self.assertEqual(re.findall(r"--facts: (\S+)", self.refusal(*program)), ["can/port.c:3", "usb/port.c:3"])
        self.assertIn("names both can/port.c and usb/port.c", self.refusal(*program, self.facts("port.c:3 loopbound min 0 max 3")))
        self.assertIn("usb/port.c:3:", self.refusal(*program, self.facts("can/port.c:3 loopbound min 0 max 3")))
        both = self.facts("./usb/../can/port.c:3 loopbound min 0 max 3", f"{self.directory}/usb/port.c:3 loopbound min 0 max 50")
        self.assertEqual(self.runs(*program, both), 53)
        self.write("usb/own.facts", "port.c:3 loopbound min 0 max 7")
        self.assertEqual(self.runs(*program, self.facts("can/port.c:3 loopbound min 0 max 3"), "--facts=usb/own.facts"), 10)

    def test_files_that_are_compiled_apart_are_checked_at_the_link(self):
        source, *ports = self.drivers("for (int i = 0; i < input; i++) work();")
        for line, message in ("port.c:3 loopbound min 0 max 3", "names both"), ("prot.c:3 loopbound min 0 max 3", "no statement"):
            for port in ports:
                self.hunch("--objective=wcet", self.facts(line), "-c", port, "-o", f"{port}.o")
            self.assertRegex(self.refusal(source, *(f"{port}.o" for port in ports)), f"loops.facts:1:1: error: .*{message}")
        facts = self.facts(*(f"{port}:3 loopbound min 0 max 3" for port in ports))
        for port in ports:
            self.hunch("--objective=wcet", facts, "-c", port, "-o", f"{port}.o")
        self.execute("mv", "usb/port.c.o", "usb.o")
        self.execute("ar", "rcs", "libports.a", "can/port.c.o", "usb.o")
        self.assertEqual(self.runs("void can(void); int main(void) { can(); }", "libports.a", facts), 3)
        self.assertIn("no statement", self.refusal(source, "libports.a", self.facts("can/port.c:3 loopbound min 0 max 4")))

    def test_a_fact_that_matches_nothing_is_an_error(self):
        self.write("wait.h", "static void wait(void) {\nfor (int i = 0; i < 3; i++) work(); }")
        source = '#include "wait.h"\nint main(void) { wait(); }'
        for line in "wait.h:1 loopbound min 0 max 3", "absent.c:2 loopbound min 0 max 3", "wait.h:9 marker late":
            self.assertIn("loops.facts:2:1: error: no statement", self.refusal(source, self.facts("# vendor", line)))
        for fact, message in ("flowrestriction 1*wrok <= 2*main", "'wrok' is no marker"), ("recursion depth 3", "calls itself"):
            self.assertRegex(self.refusal(f'int main(void) {{ _Pragma("{fact}") work(); }}'), f"task.c:3:.*{message}")
        outside = ('void task(void) { while (input) { _Pragma("marker trip") work(); } _Pragma("flowrestriction 1*trip <= 5*boot") }\n'
                   'int main(void) { _Pragma("marker boot") task(); }')
        self.assertRegex(self.refusal(outside, "--entry=task"), "task.c:3:.*reaches nothing")

    def test_a_facts_file_corrects_a_pragma(self):
        loop = 'int main(void) {{ _Pragma("marker once");\n{} while (input) {{ _Pragma("marker trip") work(); }} }}'
        for pragma, line in (("loopbound min 0 max 2", "loopbound min 0 max 90"),
                             ("flowrestriction 1*trip <= 2*once", "flowrestriction 90*once >= 1*trip")):
            self.assertEqual(self.runs(loop.format(f'_Pragma("{pragma}")'), self.facts(f"task.c:4 {line}")), 90)
        walk = 'static void walk(void) {\n_Pragma("recursion depth 2") if (input) walk(); work(); } int main(void) { walk(); }'
        self.assertEqual(self.runs(walk, self.facts("task.c:4 recursion depth 9")), 9)
        twice = self.facts("task.c:4 loopbound min 0 max 3", "./task.c:4 loopbound min 0 max 4")
        self.assertIn("another bound", self.refusal(loop.format(""), twice))

    def test_two_loops_on_one_line(self):
        for first, trips in ("i < input", 5 * 5), ("i < 3", 3 * 5):
            source = f"int main(void) {{ for (int i = 0; {first}; i++) for (int j = 0; j < input; j++) work(); }}"
            lines = re.findall(r"--facts: (.*)M", self.refusal(source))
            self.assertEqual(self.runs(source, self.facts(*(f"{line}5" for line in lines))), trips)
            self.assertIn("2 loops stand here", self.refusal(source, self.facts("task.c:3 loopbound min 0 max 5")))
        self.assertEqual(self.runs(source, self.facts("task.c:3 loopbound min 0 max 3", "task.c:3 loopbound min 0 max 7")), 21)

    def test_the_line_that_is_suggested_fits_its_loop(self):
        start = "#define UNTIL(test) while (!(test))\nint main(void) {\n"
        for loop in "for (;;) {\nif (input)\nbreak;\nwork(); }", "UNTIL(input) work();", "for (int i = 0;\ni < input;\ni++) work();":
            line, = re.findall(r"--facts: (.*)M", self.refusal(start + loop + "}", "-O0"))
            self.assertIn(self.runs(start + loop + "}", self.facts(line + "6")), (6, 7), loop)

    def test_a_marker_belongs_to_its_file(self):
        body = '_Pragma("marker start") while (input) { _Pragma("marker trip") work(); } _Pragma("flowrestriction 1*trip <= MOST*start")'
        source, *ports = self.drivers(body)
        self.assertEqual(self.runs(source, *ports), 53)
        self.assertIn("both can/port.c and usb/port.c", self.refusal(source[:-1] + '_Pragma("flowrestriction 1*trip <= 9*main") }', *ports))
        self.assertIn("several markers", self.refusal(f"int main(void) {{ {body.replace('MOST', '2')}\n{body.replace('MOST', '8')} }}"))
        for bus, depth in ("can", 3), ("usb", 50):
            self.write(f"{bus}/port.c", SHARED + "void work(void); static void walk(void) { if (input) walk(); work(); }\n"
                       f'void {bus}(void) {{ walk(); _Pragma("flowrestriction 1*walk <= {depth}*{bus}") }}')
        self.assertEqual(self.runs(source, *ports), 53)

    def test_the_facts_file_is_a_dependency(self):
        self.write("task.c", PROLOGUE + "int main(void) { while (input); }")
        flags = ["--objective=wcet", self.facts("task.c:2 loopbound min 0 max 3"), "task.c"]
        self.hunch(*flags, "-MMD", "-MP", "-c")
        self.assertRegex(self.read("task.d"), r"task.o: task.c \\\n loops.facts\nloops.facts:")
        before = self.hunch(*flags, "-E").stdout
        self.facts("task.c:2 loopbound min 0 max 4")
        self.assertNotEqual(self.hunch(*flags, "-E").stdout, before)
        self.write("task.i", before)
        self.hunch(*flags[:2], "-Wall", "-Werror", "-Wno-misleading-indentation", "-c", "task.i")

    def test_the_counts_are_constant_expressions(self):
        start = "#define SIZE (2 * 4u)\n#define max(a, b) ((a) > (b) ? (a) : (b))\nenum { SPARE = 3 }; short table[SIZE];\nint main(void) {\n"
        for most, trips in ("SIZE", 8), ("(SIZE - 1) * SPARE", 21), ("max(SIZE, 9)", 9), ("sizeof table / sizeof *table", 8):
            self.assertEqual(self.runs(f"{start}#pragma loopbound min 0 max {most}\nwhile (input) work(); }}"), trips)
        for most in "input", "UNKNOWN", "-1", "3 4", "":
            self.assertRegex(self.refusal(f"{start}#pragma loopbound min 0 max {most}\nwhile (input) work(); }}"), r"task.c:7:\d+: error")


class Contradictions(FactsTest):
    def test_a_fact_that_the_code_contradicts_is_an_error(self):
        sources = ['_Pragma("loopbound min 0 max 59") for (int i = 0; i < 60; i++) work();',
                   'if (input) _Pragma("loopbound min 0 max 9") for (long i = 0; i < 1l << 40; i++) work();',
                   '_Pragma("loopbound min 61 max 70") for (int i = 0; i < 60 && input; i++) work();',
                   '_Pragma("loopbound min 0 max 5") for (int i = 1; i < 64; i *= 2) work();',
                   '_Pragma("loopbound min 7 max 9") for (int i = 1; i < 64; i *= 2) work();',
                   '_Pragma("loopbound min 0 max 4") for (int i = (input & 7) + 5; i; i--) work();',
                   'for (int i = 0; i < 60; i++) work(); _Pragma("flowrestriction 1*work <= 59*main")']
        for source in sources:
            self.assertRegex(self.refusal(f"int main(void) {{ {source} }}"), r"task.c:3:\d+: error: .*(contradicts|breaks)", source)
        callees = ['_Pragma("recursion depth 5") if (n) callee(n - 1); work();',
                   '_Pragma("marker a") for (int i = 0; i < n; i++) { _Pragma("marker b") work(); } _Pragma("flowrestriction 1*b <= 4*a")']
        for callee in callees:
            source = f"static void callee(int n) {{ {callee} }}\nint main(void) {{ if (input) callee(N); }}"
            self.assertRegex(self.refusal(source, "-DN=5"), r"task.c:3:\d+: error: .*(contradicts|breaks)")
            self.assertIn(self.runs(source, "-DN=4"), (4, 5))

    def test_a_bound_that_only_some_inputs_contradict_is_not_used(self):
        source = ('void fill(int n) { _Pragma("loopbound min 0 max 4") for (int i = 0; i < n; i++) work(); }\n'
                  "int main(void) { fill(2); if (input) fill(80); }")
        self.assertEqual(self.runs(source, "--observe"), 82)
        self.assertRegex(self.result.stderr, r"task.c:3:\d+: warning")

    def test_a_fact_may_know_more_than_the_code_shows(self):
        self.assertEqual(self.runs('int main(void) { for (int i = 0; i < 99 && input; i++)\n'
                                   '_Pragma("loopbound min 0 max 2") for (int j = 0; j < i; j++) work(); }'), 0 + 1 + 2)


class Totals(FactsTest):
    def test_trips_are_counted_in_total(self):
        nests = {"for (int i = 0; i < 30; i++) for (int j = 0; j < i; j++) for (int k = 0; k < j; k++)": 30 * 29 * 28 // 6,
                 "for (int i = 0; i < (input & 7); i++) for (int j = 0; j <= i; j++) for (int k = j; k <= i; k++)": 7 * 8 * 9 // 6,
                 "for (int n = 512; n; n /= 2) for (int i = 0; i < n; i++)": 1023,
                 "for (unsigned bits = input; bits; bits >>= 1)": 32,
                 "for (int n = 27; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)": 111,
                 'for (const char *text = "watchdog"; *text; text++)': 8,
                 "for (int i = 0; i < 640; i++) if (i % 64 == 0)": 10,
                 "for (int i = 0; i < 5; i++) for (int j = 0; j < lengths[i]; j++)": 26,
                 "for (ring.count = 0; ring.count < 12; ring.count += 3)": 4,
                 "for (int i = 0, j = 0, less; i < 9 && j < 5; less = input < 0, i += less, j += !less)": 13,
                 "for (int low = 0, high = 100, m; m = (low + high) / 2, low < high; input & 1 ? (low = m + 1) : (high = m))": 7}
        for nest, trips in nests.items():
            source = f"static const char lengths[] = {{2, 20, 0, 3, 1}}; struct {{ int count; }} ring;\nint main(void) {{ {nest} work(); }}"
            self.assertEqual(self.runs(source, "--observe"), trips, nest)

    def test_what_others_can_change_is_not_assumed(self):
        loop = "for (int i = 0; i < limit; i++) work();"
        machine = self.machine(externals={"poll": {"cycles": 1}})
        for start in "", "limit = 3; poll();", "limit = 3; *pointer = input;", 'limit = 3; __asm__ volatile("" : : : "memory");':
            self.assertIn("has no bound", self.refusal(f"int limit = 3, *pointer; void poll(void); int main(void) {{ {start} {loop} }}", machine), start)
        self.assertIn("has no bound", self.refusal("int main(void) { if (input == 9) for (;;) work(); }"))
        hidden = ("void fill(int n) { for (int i = 0; i < (n & 63); i++) work(); }\n"
                  'int main(void) { fill(1); __asm__ volatile("mov $63, %%edi\\n call fill" : : : "rax", "rdi", "memory"); work(); }')
        self.assertGreater(self.runs(hidden, "-O0"), 64)

    def test_a_path_that_ends_in_a_callee_counts(self):
        source = ("_Noreturn void exit(int); static void finish(int status) { if (!status) exit(0); }\n"
                  "int main(void) { if (input) { for (int i = 0; i < 50; i++) work(); finish(0); do work(); while (output); } finish(1); }")
        self.assertEqual(self.runs(source, self.machine(externals={"exit": {"cycles": 5}}), "-O0"), 50)

    def test_a_call_is_recalled_only_for_the_same_stack(self):
        source = ("static void load(int *to) { for (int i = 1; i < 1 << 30; i *= 2) output = i; *to = 2; }\n"
                  "static void first(void) { int a[4], b[2]; load(b); load(a); output = a[0] + b[0]; }\n"
                  "static void second(void) { int a[2], b[4]; load(b); for (int i = 0; i < (b[2] & 63); i++) work(); load(a); }\n"
                  "int main(void) { first(); second(); }")
        self.assertEqual(self.runs(source), 63)

    def test_each_task_has_totals_of_its_own(self):
        self.analyse("static void fill(int n) { for (int i = 1; i < n; i *= 2) output = i; }\n"
                     "void brief(void) { fill(2); } void lengthy(void) { brief(); fill(1 << 30); fill(1 << 30); }", "--entry=brief", "--entry=lengthy")
        brief, lengthy = (task["wcet_cycles"] for task in json.loads(self.read("out.json"))["tasks"])
        self.assertTrue(brief < 40 and lengthy > 60 * 4)

    def test_sizes_in_a_known_range(self):
        start = "#include <string.h>\nchar to[4096], from[4096]; unsigned length;\nint main(void) { unsigned n = input; "
        for copy, size in (("memcpy(to, from, n % 4001);", 4000), ("if (n > 2000) n = 2000; memcpy(to, from, n);", 2000),
                           ("if (length <= 3000) memmove(to, from, length);", 3000), ("for (int i = 1; i < 4096; i *= 4) memcpy(to, from, i);", 2000)):
            self.assertAlmostEqual(self.analyse(f"{start}{copy} }}", "--observe")["wcet_cycles"], size / 2 + 80, delta=90, msg=copy)
        stale = "char own[8]; memcpy(own, from, n & 7); memcpy(to, from, length);"
        self.assertIn("no known range", self.refusal(f"{start}{stale} }}"))

    def test_nests_without_facts_are_bounded_tightly(self):
        for name, size, level in ("fft", 128, "-O2"), ("merge_sort", 64, "-O1"), ("merge_passes", 50, "-O0"), ("blocked_matrix", 20, "-O3"):
            findings = self.analyse(ROOT / "tools/wcet/nests" / f"{name}.c", f"-I{REALTIME}", f"-DN={size}", level, "--inline=size:30", "--observe")
            self.assertLess(findings["wcet_cycles"], 1.25 * findings["observed_cycles"], name)
            self.assertIsNotNone(findings["stack_bytes"])

    def test_a_long_task_falls_back_on_its_loops_own_bounds(self):
        source = "int main(void) { for (int i = 0; i < 3000; i++) for (int j = 0; j < 3000; j++) if (i ^ j) work(); }"
        self.assertTrue(3000 * 2999 <= self.runs(source, "--param", "wcet-steps=5000") <= 3000 * 3000)


class NoInlining(FactsTest):
    def test_no_task_s_bound_is_above_that_with_no_inlining(self):
        """Two copies of the callee overflow the cache. The forests are trained to inline everything."""
        work = "static void work(void) {" + "output = input * 999983 ^ 76543;" * 80 + "}\n"
        source = self.write("task.c", PROLOGUE + work + "static void both(void) { work(); work(); }\n"
                            "void once(void) { both(); } void often(void) { for (int i = 0; i < 50; i++) both(); }")
        labels = json.loads(self.hunch("wcet", "label", "-O2", source, "--entry=once", "--no-optimum").stdout)
        for name in "a", "b":
            sites = [{**site, "inlined": {"scratchpad": 1, "flash": 1}} for site in labels["sites"]]
            self.write(f"{name}.json", json.dumps({**labels, "program": name, "sites": sites}))
        self.hunch("wcet", "train", "a.json", "b.json", "-o", "eager")
        machine = self.machine(flash={"cache_bytes": 2048, "line_bytes": 32, "ways": 2, "miss_cycles": 1}, redirect_cycles=15)
        for entries in ["often", "once"], ["once", "often"]:
            flags = ["--memory=flash", "--models=eager", "--param", "wcet-work=0", machine, *(f"--entry={entry}" for entry in entries)]
            none, default = ([task["wcet_cycles"] for task in self.analyse(source, *flags, *more)["tasks"]] for more in (["--inline=none"], []))
            self.assertTrue(all(own <= limit for own, limit in zip(default, none)), (entries, default, none))

    def test_the_rule_of_the_first_level_is_held_against_it_too(self):
        source = ("static void work(void) { output = input / 12345 + 76543; }\n"
                  "int main(void) { for (int i = 0; i < 50; i++) {" + "work();" * 16 + "} }")
        flags = ["-O1", "--memory=flash", self.machine(flash={"cache_bytes": 256, "line_bytes": 32, "ways": 2, "miss_cycles": 50})]
        none, unchecked, default = (self.analyse(source, *flags, *more)["wcet_cycles"] for more in (["--inline=none"], ["--no-reanalysis"], []))
        self.assertGreater(unchecked, none)
        self.assertEqual(default, none)
