"""hunch explore: the document against the compiler's other outputs, and the page in a browser."""

import json
import re
import shutil
import unittest

from harness import ROOT, CommandTest

TOUR = (ROOT / "docs/course/tour.c").read_text()
MARKUP = "</script><img src=x id=injected>'\"&"
needs_chromium = unittest.skipUnless(shutil.which("chromium"), "needs chromium")

HELPERS = """
const text = id => byId(id).textContent, count = selector => document.querySelectorAll(selector).length;
const click = element => element.dispatchEvent(new MouseEvent("click", {bubbles: true}));
const choose = (id, label) => {
    byId(id).value = [...byId(id).options].find(option => option.text === label).value;
    byId(id).dispatchEvent(new Event("change"));
};
const pass = name => click([...byId("stages").children].find(button => button.firstChild.data === name));
const line = number => click(byId("source").children[number - 1]);
const chosen = id => [...byId(id).querySelectorAll(".chosen")].map(element => element.textContent).join("\\n");
"""

PILOT = HELPERS + """
seen.title = text("title"); seen.source = text("source"); seen.linked = text("ir-title") + chosen("source");
for (const name of ["tokens", "tree", "assembly"]) click(byId(`show-${name}`));
line(8); pass("promote");
for (const id of ["tokens", "tree", "ir", "graph", "assembly"]) seen[id] = chosen(id);
seen.marks = ["added", "removed", "changed"].map(mark => count(`#ir .${mark}`));
click(byId("changes")); seen.unmarked = count("#ir .added, #ir .removed, #ir .changed");
dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft"})); seen.stepped = text("ir-title");
pass("predict"); seen.branch = text("details");
seen.widths = [...document.querySelectorAll(".edge")].filter(edge => edge.textContent)
    .map(edge => [parseFloat(edge.textContent.slice(2)), +edge.firstChild.getAttribute("stroke-width")]);
click(byId("dominators")); seen.dominators = [count("figure:last-child .block"), count("figure:last-child .edge")];
click(byId("dominators")); click(byId("loops")); seen.loops = [count(".block.header"), count(".edge.back")];
click(byId("live")); seen.live = text("ir");
click([...document.querySelectorAll(".block")].find(block => block.textContent.includes("line 13"))); seen.fromGraph = chosen("source");
line(26); seen.function = byId("function").selectedOptions[0].text; seen.call = text("details");
click(byId("before")); seen.blocks = [...document.querySelectorAll("figure")].map(figure => figure.querySelectorAll(".block").length);
line(18); seen.inlined = text("details");
choose("function", "clamp"); pass("inline"); seen.gone = text("ir");
click(byId("fit")); click(byId("larger")); click(byId("larger")); click(byId("smaller")); seen.size = document.documentElement.style.fontSize;
choose("file", "own.h"); seen.header = text("source");
choose("function", "marked"); seen.markup = ["tokens", "graph"].map(text);
seen.injected = count("img");
"""

# Every function, stage and line, so that an error anywhere reaches the console.
SWEEP = HELPERS + """
for (const name of ["show-tokens", "show-tree", "show-assembly", "before", "dominators", "loops", "live"]) click(byId(name));
for (const option of [...byId("function").options]) {
    choose("function", option.text);
    [...byId("stages").children].forEach(click);
}
choose("file", byId("file").options[0].text);
seen.cards = [...byId("source").children].map(row => (click(row), text("details"))).join("\\n");
seen.ir = text("ir");
"""

SHAPES = """int pick(int n) {
    switch (n) { case 1: return 5; case 2: case 3: n *= 7; break; default: n--; }
    if (n > 9) goto inside;
    while (n < 99) { n += 3; inside: n *= 2; }
    if (n == 1000) for (;;) {}
    return n;
}
#line 40 "elsewhere.y"
int twice(int n) { return n ? pick(n) + pick(2 * n) : 0; }
"""


@unittest.skipUnless(shutil.which("dot"), "needs graphviz")
class Explore(CommandTest):
    def explore(self, *arguments):
        self.hunch("explore", *arguments, "-o", "page.html")
        return json.loads(re.search(r'id="data">(.*?)</script>', self.read("page.html"))[1])

    def code(self, data, name, stage):
        [function] = [function for function in data["functions"] if function["name"] == name]
        blocks = data["versions"][function["stages"][str(stage)]]["blocks"]
        return function, [row for block in blocks for row in block["code"]]

    def test_the_document_agrees_with_the_compiler(self):
        self.write("tour.c", TOUR)
        data = self.explore("tour.c")
        self.assertEqual([file["name"] for file in data["files"]], ["tour.c"])
        self.assertEqual({function["name"] for function in data["functions"]}, {"is_space", "count_words", "clamp", "main"})
        dumps = self.hunch("-O2", "-S", "tour.c", "--dump-after=all").stderr
        self.assertEqual(data["stages"], ["front end", *re.findall(r"^; after (.*)", dumps.split("; after tiers")[0], re.M)])
        self.assertEqual(set(data["purposes"]), set(data["stages"][1:]))
        self.assertLess(len(data["versions"]), len(data["stages"]) * len(data["functions"]) / 2)

        shown = [data["strings"][row[2]] for function in data["functions"] for row in function["assembly"]]

        def mnemonics(lines):
            return sorted(line.split()[0] for line in lines if re.match(r"\t[a-z]", line))

        self.assertEqual(mnemonics(shown), mnemonics(self.read("tour.s").splitlines()))

        function, code = self.code(data, "count_words", data["stages"].index("predict"))
        explained = {row[1]: data["explanations"][function["decisions"][str(row[3])]] for row in code
                     if str(row[3]) in function["decisions"]}
        self.assertEqual(sorted(explained), [8, 11, 12])
        for predictor in ("gnn-parse", "trees", "wu-larus"):
            said = self.hunch("-O2", "--inline=none", f"--predict={predictor}", "--emit=probabilities", "tour.c").stdout
            for branch in json.loads(said)["branches"]:
                if branch["function"] == "count_words":
                    self.assertAlmostEqual(explained[branch["line"]]["answers"][predictor], branch["probability"], 3)
        pushes = [abs(push) for push in explained[8]["pushes"].values()]
        self.assertEqual(pushes, sorted(pushes, reverse=True))
        self.assertIn(len(pushes), (4, 5))

    def test_a_call_to_abort_is_named_as_a_reason_against(self):
        self.write("a.c", "void abort(void);\nint f(int a, int b) { if (a > b) abort(); return a; }\n"
                          "int g(int a, int b) { if (a > b) return a; abort(); }\n")
        for explanation, sign in zip(self.explore("a.c")["explanations"], (-1, 1), strict=True):
            pushes = [push for name, push in explanation["pushes"].items() if re.match("callee|edge.never_returns", name)]
            self.assertGreater(sign * sum(pushes), 0, explanation)

    def test_names_outlast_an_external_pass(self):
        self.write("tour.c", TOUR)
        data = self.explore("tour.c", "--passes=promote,exec:cat")
        self.assertEqual(data["stages"], ["front end", "promote", "exec:cat"])
        for function in data["functions"]:
            self.assertNotEqual(function["stages"]["0"], function["stages"]["1"])
            self.assertEqual(function["stages"]["1"], function["stages"]["2"])

    def test_line_endings_change_nothing(self):
        self.write("tour.c", TOUR)
        plain = self.explore("tour.c")
        self.write("tour.c", b"\xef\xbb\xbf" + TOUR.rstrip().replace("\n", "\r\n").encode())
        self.assertEqual(self.explore("tour.c"), plain)
        self.write("tour.c", TOUR.replace("small", "na\xefve").encode("latin-1"))
        self.assertEqual(self.explore("tour.c")["versions"], plain["versions"])

    def test_a_large_function_is_drawn_with_its_loops_folded(self):
        self.write("a.c", "int g(int);\nvoid f(int n) {\n" + "while (g(n)) if (g(0)) g(1); else g(2);\n" * 60 + "}\n"
                          "void flat(int n) {\n" + "if (g(n)) g(1);\n" * 160 + "}\n")
        data = self.explore("a.c", "--passes=")
        for version, has_loops in zip(data["versions"], (True, False), strict=True):
            shown = [position for position, block in enumerate(version["blocks"]) if "folded" not in block]
            self.assertTrue(60 < len(shown) <= 300 < len(version["blocks"]))
            for kind in ("flow", "dominators"):
                self.assertEqual(sorted(map(int, re.findall(r"(?m)^node (\d+)", data["pictures"][version[kind]]))), shown)
            self.assertEqual(all(block["folded"] == block.get("loop", [-1])[0] for block in version["blocks"] if "folded" in block), has_loops)

    def test_a_library_in_a_system_header_is_shown(self):
        self.write("system/one.h", "static int part(int n) { return n; }\nint whole(int n) { return part(n); }\n")
        self.write("system/helper.h", "static inline int helper(void) { return 1; }\n")
        self.write("a.c", "#include <one.h>\n#include <helper.h>\nint (*kept)(void) = helper;\n")
        self.assertEqual({function["name"] for function in self.explore("a.c", "-isystem", "system")["functions"]}, {"part", "whole"})

    @needs_chromium
    def test_the_view_keeps_its_place_and_reasons_are_facts(self):
        self.write("a.c", TOUR + "int hinted(int n) {\nif (__builtin_expect(n > 3, 0)) return puts(\"\");\nreturn 0; }\n")
        data = self.explore("a.c")
        facts = [[data["phrases"][name] for name in item["facts"]] for item in data["explanations"] if item.get("facts")]
        self.assertTrue(facts and all(len(set(phrases)) == len(phrases) for phrases in facts))
        seen = self.browse("page.html", HELPERS + """
            const press = (pane, key) => pane.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true}));
            const canvas = () => document.querySelector(".canvas");
            for (let i = 0; i < 6; i++) byId("zoom-in").click();
            canvas().scrollTop = 300;
            const stage = state.stage;
            seen.scrolls = press(canvas(), "ArrowRight") && state.stage === stage;
            press(canvas(), "]");
            seen.stepped = [state.stage - stage, canvas().scrollTop];
            click(document.querySelectorAll(".block")[2]);
            const address = location.hash, kept = [state.value, state.zoom.toFixed(2)];
            update({value: null, zoom: 1}); history.replaceState(null, "", address); followAddress();
            seen.bookmark = [kept, [state.value, state.zoom.toFixed(2)]];
            byId("fit").click();
            seen.fits = canvas().firstChild.getBoundingClientRect().height <= canvas().offsetHeight;
            click(byId("show-assembly"));
            const rows = [...byId("assembly").querySelectorAll("[data-place]")];
            click(rows[0]);
            rows.forEach(() => press(byId("assembly"), "ArrowDown"));
            seen.reachesEnd = rows.slice(rows.indexOf(state.row)).every(row => row.dataset.place === state.place);
            line(byId("source").children.length - 1); pass("predict"); seen.hinted = text("details");
            for (let i = 0; i < 9; i++) byId("larger").click();
            seen.room = canvas().offsetHeight;""", "#function=count_words&stage=predict")
        self.assertEqual((seen["scrolls"], seen["stepped"], seen["fits"], seen["reachesEnd"]), (True, [1, 300], True, True))
        self.assertEqual(*seen["bookmark"])
        self.assertIn("__builtin_expect", seen["hinted"])
        self.assertNotIn("Network", seen["hinted"])
        self.assertGreater(seen["room"], 200)

    def test_bad_requests(self):
        self.write("a.c", "int f(void) { return 1; }")
        self.write("bad.c", "int f(void) { return x; }")
        for arguments, status, message in ((("-o", "out.html"), 2, "one C file"), (("a.c",), 2, "-o OUT.html"),
                                           (("a.c", "bad.c", "-o", "out.html"), 2, "one C file"),
                                           (("a.c", "-S", "-o", "out.html"), 2, "only its page"),
                                           (("a.c", "-o", "a.c"), 2, "also an input"),
                                           (("none.c", "-o", "out.html"), 1, "none.c"),
                                           (("bad.c", "-o", "out.html"), 1, "bad.c:1:22"),
                                           (("a.c", "-o", "no/out.html"), 1, "no/out.html")):
            self.assertIn(message, self.hunch("explore", *arguments, status=status).stderr)
        without_graphviz = self.hunch("explore", "a.c", "-o", "out.html", status=1, environment={"PATH": str(self.directory)})
        self.assertIn("dot", without_graphviz.stderr)
        self.assertFalse((self.directory / "out.html").exists())
        self.assertIn("Example: hunch explore", self.hunch("explore", "--help").stdout)

    @needs_chromium
    def test_the_controls(self):
        name = "<img src=x>'&\"\\:1:é.c"
        self.write("own.h", "int in_header(int n) { return n + 1; }\n")
        self.write(name, f'{TOUR}#include "own.h"\nconst char *marked(void) {{ return\n"<img src=x>" {json.dumps(MARKUP)}; }} // {MARKUP}\n')
        self.explore(name)
        seen = self.browse("page.html", PILOT, "#function=count_words&stage=cfg&line=0:14")
        self.assertEqual(seen["injected"], 0)
        self.assertIn(name, seen["title"])
        self.assertIn(MARKUP, seen["source"])
        self.assertIn('"<img src=x>"', seen["markup"][0])
        self.assertRegex(seen["linked"], r"IR after cfg14 *return words")
        for pane, expected in (("tokens", "if(text==((void*)0))"), ("tree", "entity text"), ("ir", "bool equal"),
                               ("graph", "if (text == NULL)"), ("assembly", "test")):
            self.assertIn(expected, seen[pane])
        self.assertTrue(all(seen["marks"]))
        self.assertEqual(seen["unmarked"], 0)
        self.assertNotIn("promote", seen["stepped"])
        self.assertRegex(seen["branch"], r"Network\d+%Boosted trees\d+%Wu and Larus\d+%.*What moved the network.*(side|value|test)")
        self.assertEqual(len(seen["widths"]), 6)
        self.assertEqual(sorted(seen["widths"]), sorted(seen["widths"], key=lambda pair: pair[1]))
        self.assertEqual(seen["dominators"][0], seen["dominators"][1] + 1)
        self.assertEqual(seen["loops"], [1, 1])
        self.assertRegex(seen["live"], r"live in: %\d+ %\d+")
        self.assertIn("words++", seen["fromGraph"])
        self.assertEqual(seen["function"], "main")
        self.assertRegex(seen["call"], r"'count_words' inlined into 'main'Trees that vote to inline\d+%")
        self.assertLess(*seen["blocks"])
        self.assertRegex(seen["inlined"], r"clamp@26.*Wu and Larus.*Network, in context.*its correction")
        self.assertIn("removed clamp", seen["gone"])
        self.assertEqual(seen["size"], "16px")
        self.assertIn("in_header", seen["header"])

    @needs_chromium
    def test_odd_shapes_and_an_empty_file(self):
        self.write("shapes.c", SHAPES)
        self.write("elsewhere.y", "never read")
        self.explore("shapes.c", "--inline=size:99", "--predict=trees")
        self.assertNotIn("never read", self.read("page.html"))
        self.assertRegex(self.browse("page.html", SWEEP)["cards"], r"Switch at 2:.*Chance of going to b\d+Network")
        self.write("empty.c", "")
        self.explore("empty.c")
        self.assertIn("defines no function", self.browse("page.html", SWEEP)["ir"])

    @needs_chromium
    def test_reasons_clones_inlined_code_zoom_bookmarks_and_keys(self):
        self.write("a.c", TOUR + "__attribute__((noinline)) int sink(int);\nstatic int fold(int *a, int n, int (*f)(int)) {\nint s = 0;\n"
                   "for (int i = 0; i < n; i++)\ns += f(a[i]) + sink(s) + sink(i);\nreturn s;\n}\nstatic int twice(int x) { return 2 * x; }\n"
                   "static int square(int x) { return x * x; }\nint both(int *a, int n) {\nint s = 0;\nwhile (sink(s))\n"
                   "s += fold(a, n, twice) + fold(a, n, square);\nreturn s;\n}\n")
        self.explore("a.c")
        seen = self.browse("page.html", """
            const text = id => byId(id).textContent, press = key => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
            seen.unspoken = data.explanations.flatMap(item => Object.keys(item.pushes ?? {})).filter(name => !/ /.test(data.phrases[name] ?? ""));
            seen.clones = data.functions.filter(firstStage).map(clone => {
                update({stage: 0}), update(entering(clone));
                const entered = text("ir");
                update({stage: 0});
                return [entered.includes("b0"), text("ir")];
            });
            history.replaceState(null, "", "#function=count_words&stage=cfg&show=source+ir+graph");
            dispatchEvent(new HashChangeEvent("hashchange"));
            seen.bookmark = [state.subject.name, text("ir-title")];
            seen.variables = [...document.querySelectorAll("#ir .variable")].map(element => element.textContent).join("");
            const width = () => document.querySelector("#graph svg").getBoundingClientRect().width, narrow = width();
            for (let i = 0; i < 4; i++) byId("zoom-in").click();
            seen.zoom = width() / narrow;
            const canvas = document.querySelector(".canvas"), point = (type, clientY) => canvas.dispatchEvent(new PointerEvent(type, {clientY, buttons: 1, bubbles: true}));
            canvas.scrollTop = 0, point("pointerdown", 200), point("pointermove", 150);
            seen.dragged = canvas.scrollTop;
            byId("source").focus();
            const line = () => +state.place.split(":")[1], first = line();
            press("ArrowDown"), press("ArrowDown"), press("ArrowUp");
            seen.keys = [line() - first, document.activeElement.id];
            update(entering(data.functions.find(subject => subject.name === "clamp")));
            document.querySelector("#assembly .hosts button").click();
            seen.host = [state.subject.name, document.querySelectorAll("#assembly .chosen").length > 0];""")
        self.assertEqual(seen["unspoken"], [])
        self.assertTrue(seen["clones"])
        for is_shown, early in seen["clones"]:
            self.assertTrue(is_shown)
            self.assertRegex(early, r"does not exist yet: the pass [a-z-]+ makes it")
        self.assertEqual(seen["bookmark"], ["count_words", "IR after cfg"])
        self.assertIn("; words", seen["variables"])
        self.assertAlmostEqual(seen["zoom"], 1.25 ** 4, 1)
        self.assertEqual((seen["dragged"], seen["keys"], seen["host"]), (50, [1, "source"], ["main", True]))
