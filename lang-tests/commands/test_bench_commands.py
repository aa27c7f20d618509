"""hunch bench: what it does to the user's files and words, hyperfine's options, and layouts."""

import csv
import json
import shlex
import statistics

from harness import GCC, CommandTest

EMPTY = "int main(void) { return 0; }\n"


class BenchTest(CommandTest):
    def bench(self, line, **options):
        return self.hunch("bench", "--no-control", *shlex.split(line), **options)

    def exported(self, line):
        self.bench(f"--export-json out.json {line}")
        return json.loads(self.read("out.json"))["results"]


class Safety(BenchTest):
    def test_no_output_replaces_an_input(self):
        self.write("data", "kept")
        self.write("m.c", EMPTY)
        self.write("m.h", "kept")
        for line in ("--command cat --stdin data --csv data", "--command 'cat data' --export-json ./data", "m.c --json m.c",
                     "--command 'dd if=data' --output data", "m.c --markdown data -- data", "m.c --csv m.h",
                     "--command true --prepare 'cat data' --csv data", "--command true --csv same --json same"):
            self.assertRegex(self.bench(line, status=2).stderr, "also an input|a source file|two outputs")
        self.assertIn("also an input", self.hunch("report", "m.c", "--stdin", "data", "--json", "data", status=2).stderr)
        self.assertEqual([self.read(name) for name in ("data", "m.h", "m.c")], ["kept", "kept", EMPTY])

    def test_a_build_writes_through_no_link(self):
        self.write("p/m.c", EMPTY)
        self.write("p/objects/old", "")
        self.write("shared/log", "kept")
        for name, target in (("inside", self.directory / "p/objects"), ("outside", "../shared"), ("nowhere", self.directory / "new")):
            (self.directory / "p" / name).symlink_to(target)
        self.write("p/Makefile", "all:\n\t$(CC) $(CFLAGS) m.c -o inside/m\n\tgrep kept outside/log\n\techo >outside/log\n\techo >nowhere\n")
        self.assertNotIn("CFLAGS", self.bench("--project p --build make --run objects/m --runs 1").stdout)
        self.assertEqual((self.read("shared/log"), (self.directory / "p/objects/m").exists(), (self.directory / "new").exists()), ("kept", False, False))

    def test_flags_that_a_build_overrides_are_named(self):
        self.write("p/m.c", EMPTY)
        for makefile, warning in (("CFLAGS = -O0\nm: m.c", "m.c with -O0"), ("CFLAGS = -g\nm: m.c", "m.c without -O2"),
                                  (f"CC = {GCC}\nm: m.c", "never ran CC")):
            self.write("p/Makefile", makefile + "\n")
            self.assertIn(warning, self.bench("--project p --build 'make -s' --run ./m --runs 1").stdout)

    def test_words_are_split_as_by_a_shell_and_operators_refused(self):
        command = r"""printf [%s] '\n' "a\b\"" \> '&&' x\ y"""
        self.assertIn(r'[\n][a\b"][>][&&][x y]', self.bench(f"--command {shlex.quote(command)} -r 1 --show-output").stdout)
        for command in ("echo a > b", "echo a >b", "true&&true", "true; true", "echo 2>&1", "echo | cat"):
            self.assertIn("no shell", self.bench(f"--command '{command}'", status=2).stderr)
        self.assertIn("not closed", self.bench('--command "echo \'a"', status=2).stderr)
        self.assertIn("'*.c' is passed as it is", self.bench("--command 'echo *.c' -r 1").stderr)

    def test_piped_input_large_files_and_errors(self):
        self.bench("--command 'grep x' --stdin /dev/stdin -r 2", input="x\n")
        self.bench("--command 'truncate -s 2G sparse' -r 1")
        self.assertIn("no-such-file", self.bench("--command 'cat no-such-file'", status=1).stderr)
        self.assertIn("--colour", self.bench("--command true --colour red", status=2).stderr)

    def test_a_file_compiled_twice_and_a_precompiled_header(self):
        self.write("w.c", "int NAME(void) { return 0; }")
        self.write("all.h.c", "#error only a header")
        self.write("m.c", 'int a(void), b(void); int main(void) { return a() + b() + (*END != 10); }')
        commands = [("all.h.c", "-x c-header"), ("m.c", r"""'-DEND="\n"'"""), ("w.c", "-DNAME=a"), ("w.c", "-DNAME=b"), ("w.c", "-DNAME=a -DSHARED")]
        self.write("compile_commands.json", json.dumps([{"directory": ".", "file": file, "command": f"cc {flags} -c {file}"} for file, flags in commands]))
        self.assertEqual(self.exported("compile_commands.json --runs 1")[0]["exit_codes"], [0])


class HyperfineOptions(BenchTest):
    def hooks(self, line):
        return [word for word in self.bench(f"{line} --show-output").stdout.splitlines() if word.startswith("@")]

    def test_the_order_of_hooks(self):
        self.assertEqual(self.hooks("-L n 1,2 -r 2 -w 0 -s 'echo @s{n}' -p 'echo @p{n}' -C 'echo @e{n}' -c 'echo @c{n}' --command 'echo @r{n}'"),
                         [f"@{step}{n}" for n in (1, 2) for step in "spreprec"])
        self.assertEqual(self.hooks("-r 1 --warmup 0 --setup 'echo @s' --cleanup 'echo @c' -p 'echo @1' -p 'echo @2' --command 'echo @a' --command 'echo @b'"),
                         ["@s", "@1", "@a", "@2", "@b", "@c"])
        self.assertEqual(self.hooks("-w3 -m 2 -M 2 --env A=@set --command 'printenv A'"), ["@set"] * 5)
        self.assertIn("--prepare 'false' exited", self.bench("--command true --prepare false", status=1).stdout)

    def test_parameters(self):
        def names(line):
            return [result["command"] for result in self.exported(f"-N -r 1 {line}")]

        self.assertEqual(names("--parameter-scan d 0.3 0.7 -D 0.2 --command 'echo {d}'"), ["echo 0.3", "echo 0.5", "echo 0.7"])
        self.assertEqual(names(r"-L a 'x\,y,-i' -P b 1 2 -n '{a}' --command 'echo {a} {b}'"), ["x,y (b=1)", "-i (b=1)", "x,y (b=2)", "-i (b=2)"])
        self.write("m.c", "int main(int count, char **words) { return *words[1] - '0'; }")
        results = self.exported("m.c --runs 1 --ignore-failure --parameter-list n 3,4 -- {n}")
        self.assertEqual([(result["parameters"], result["exit_codes"]) for result in results], [({"n": "3"}, [3]), ({"n": "4"}, [4])])
        for line in ("-P n 2 1", "-P n 0.1 1", "-P n a b", "-L n", "-D 2", "-L n 1 -L n 2", "-m 3 -M 2", "--env A", "--shell zsh", "--layouts 2"):
            self.bench(f"--command true {line}", status=2)

    def test_figures_and_exports(self):
        [result] = self.exported("--runs 5 --command true --export-csv out.csv --export-markdown out.md -u second --json own.json")
        [row], [own] = csv.DictReader(self.read("out.csv").splitlines()), json.loads(self.read("own.json"))["results"]
        for name, own_name, function in (("mean", "mean", statistics.mean), ("stddev", "deviation", statistics.stdev), ("min", "min", min), ("max", "max", max)):
            for value in (result[name], float(row[name]), own[f"{own_name}_seconds"]):
                self.assertAlmostEqual(value, function(result["times"]), 8)
        self.assertEqual((len(result["times"]), own["ratio_low"]), (5, None))
        self.assertRegex(self.read("out.md"), r"Mean \\?\[s")

    def test_commands_may_print_different_things(self):
        line = "-r 2 --command 'echo a' --command 'echo b'"
        self.assertRegex(self.bench(line).stdout, "(?s)too few runs.*warning: commands, echo b: prints something different")
        self.assertIn("not ranked", self.bench(f"{line} --check-output", status=1).stdout)

    def test_a_baseline_keeps_a_command(self):
        for version, option in (("old", "--save-baseline"), ("new", "--baseline")):
            self.write("tool", f"#!/bin/sh\necho @{version} $1\n").chmod(0o755)
            printed = self.hooks(f"--command 'tool=./tool {version}' -w 0 -r 1 {option} kept")
        self.assertEqual(printed, ["@new new", "@old new"])


class Layouts(BenchTest):
    def test_each_layout_runs_and_is_kept(self):
        self.write("p/m.c", '#include <stdio.h>\nextern char __ehdr_start;\nint main(void) { printf("@%ld\\n", (char *)main - &__ehdr_start); }')
        self.write("p/Makefile", "m: m.c\n")
        for line in ("p/m.c --save-baseline kept", "--project p --build make --run ./m"):
            printed = self.bench(f"{line} --layouts 3 --runs 6 --warmup 0 --show-output").stdout
            places = [word for word in printed.split() if word.startswith("@")]
            self.assertEqual((len(set(places)), places[:3]), (3, places[3:]))
            self.assertNotIn("CFLAGS", printed)
        self.assertIn("fewer layouts", self.bench("p/m.c --baseline kept --layouts 4 --runs 4", status=1).stdout)


class Simulation(BenchTest):
    def test_the_function_that_differs_is_named(self):
        self.write("m.c", "#ifndef TRIPS\n#define TRIPS 1\n#endif\nvoid same(void) { for (volatile int i = 0; i < 500; i++) {} }\n"
                          "void grows(void) { for (volatile int i = 0; i < TRIPS; i++) {} }\nint main(void) { same(); grows(); }")
        printed = self.bench(f"m.c --against '{GCC} -DTRIPS=1000' --against '{GCC} -DTRIPS=3000' --runs 1 --simulate --json out.json").stdout
        short, long = (result["simulated_functions"] for result in json.loads(self.read("out.json"))["results"][:2])
        self.assertEqual((long["same"] - short["same"], (long["grows"] - short["grows"]) % 2000), (0, 0))
        self.assertRegex(printed, rf"TRIPS=3000 +grows +{long['grows']} +{short['grows']} ")
