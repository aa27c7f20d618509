"""bench, report and train on projects that build themselves."""

import json
import shutil

from harness import GCC, CommandTest

SOURCES = {
    "src/step.h": "unsigned step(unsigned state);\n",
    "src/step.c": '#include "step.h"\nunsigned step(unsigned state) {\n    return state % 7 ? state * 69069 + 1 : state + 3;\n}\n',
    "main.c": '#include "src/step.h"\n#include <stdio.h>\n#include <stdlib.h>\nint main(int count, char **words) {\n'
              "    unsigned state = 1;\n    for (long i = count > 1 ? atol(words[1]) : 0; i > 0; i--)\n        state = step(state);\n"
              '    printf("%u\\n", state);\n}\n',
    "configure.ac": "AC_INIT([walk], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    "Makefile.am": "bin_PROGRAMS = walk\nwalk_SOURCES = main.c src/step.c\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(walk C)\nadd_library(step STATIC src/step.c)\n"
                      "add_executable(walk main.c)\ntarget_link_libraries(walk step)\n",
    "meson.build": "project('walk', 'c')\nexecutable('walk', 'main.c', 'src/step.c')\n"}
BUILDS = {"autoconf": (["./configure", "make"], "./walk"), "cmake": (["cmake -B out", "cmake --build out"], "out/walk"),
          "meson": (["meson setup --buildtype=plain out", "ninja -C out"], "out/walk"),
          "plain": (["{CC} {CFLAGS} main.c src/step.c -o walk"], "./walk")}


class Projects(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in SOURCES.items():
            self.write(f"my walk/{name}", text)

    def tree(self):
        return {path: path.stat().st_mtime_ns for path in (self.directory / "my walk").rglob("*")}

    def project(self, system, steps=4000000):
        builds, program = BUILDS[system]
        return ["--project", "my walk", *(word for build in builds for word in ("--build", build)), "--run", f"{program} {steps}"]

    def check(self, system):
        before = self.tree()
        self.hunch("bench", *self.project(system, 1000), "--against", f"{GCC} -O2", "--rounds", 6, "--json", "bench.json")
        self.assertEqual([result["runs"] for result in json.loads(self.read("bench.json"))["results"]], [6] * 3)
        self.hunch("report", *self.project(system), "--no-advice", "--rounds", 6, "--samples", 30, "--json", "report.json")
        report = json.loads(self.read("report.json"))
        self.assertEqual({file["name"]: file["text"] for file in report["files"] if "text" in file and "/usr/" not in file["name"]},
                         {name: SOURCES[name] for name in ("main.c", "src/step.c")})
        self.assertIn("step", [region["label"] for region in report["regions"] if "file" in region])
        self.assertIn(4000000, [branch[5] for branch in report["branches"]])
        printed = self.hunch("train", "tune", *self.project(system, 1000), "--run", f"{BUILDS[system][1]} 500", "--epochs", 1, "-o", "tuned").stdout
        self.assertRegex(printed, r"other inputs .*the miss rate goes from")
        self.hunch("-O2", "--models=tuned", "-c", "my walk/main.c")
        self.assertEqual(self.tree(), before)

    def test_autoconf(self):
        self.execute("autoreconf", "--install", "my walk")
        self.check("autoconf")

    def test_cmake(self):
        self.check("cmake")

    def test_meson(self):
        self.check("meson")

    def test_compile_commands(self):
        self.write("compile_commands.json", json.dumps([{"directory": str(self.directory / "my walk"), "file": name, "command": f"cc -O0 -c {name}"}
                                                        for name in ("main.c", "src/step.c")]))
        before = self.tree()
        self.assertIn("hunch", self.hunch("bench", "compile_commands.json", "--rounds", 6, "--", 1000).stdout)
        self.assertIn("step", self.hunch("report", "compile_commands.json", "--no-advice", "--rounds", 6, "--samples", 30, "--", 4000000).stdout)
        self.hunch("train", "tune", "compile_commands.json", "--epochs", 1, "-o", "tuned", "--", 1000)
        self.assertEqual(self.tree(), before)

    def test_changes_are_tried(self):
        printed = self.hunch("report", *self.project("plain", 100000), "--rounds", 6, "--samples", 1, "--json", "report.json").stdout
        self.assertIn("What to do", printed)
        tried = {advice["flags"]: advice for advice in json.loads(self.read("report.json"))["advice"]}
        self.assertEqual(tried.keys(), {"-fprofile-use", "-flto", "-O3", "-march=native"})
        for advice in tried.values():
            self.assertEqual(advice["verdict"] == "helps", advice["ratio"][2] < 1 and advice["ratio"][0] < 0.99)
            self.assertEqual(advice["verdict"] == "slower", advice["ratio"][1] > 1.003)

    def test_changes_that_noise_hides_draw_a_warning(self):
        # Whatever the build, each run sleeps for 1 to 64 ms.
        self.write("my walk/main.c", "#include <stdlib.h>\n#include <unistd.h>\nint main(void) {\n"
                                     "    return usleep(1000u << arc4random_uniform(7));\n}\n")
        printed = self.hunch("report", *self.project("plain"), "--rounds", 6, "--samples", 1).stdout
        self.assertIn("the runs vary too much", printed)

    def test_a_failed_build_shows_its_last_lines(self):
        self.write("my walk/main.c", "int main(void) { return missing; }\n")
        for command in (["bench"], ["report"], ["train", "tune", "-o", "tuned"]):
            self.assertIn("'missing' is not declared", self.hunch(*command, *self.project("plain"), status=1).stderr)

    def test_programs_that_are_already_built(self):
        self.execute(GCC, "my walk/main.c", "my walk/src/step.c", "-o", "first")
        shutil.copy(self.directory / "first", self.directory / "second")
        printed = self.hunch("bench", "--command", "one=./first 10", "--command", "two=./second 10", "--rounds", 6).stdout
        self.assertIn("same bytes", printed)
