"""The debugger, warnings, sanitizers and coverage."""

import re
import shutil

from harness import GCC, HUNCH, ROOT, CommandTest

WARNINGS = ("-Wall", "-Wextra", "-Wshadow", "-Wmissing-prototypes")


class DevelopmentTest(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "lang-tests/development", self.directory, dirs_exist_ok=True)

    def line_of(self, name, text):
        return next(number for number, line in enumerate(self.read(name).splitlines(), 1) if text in line)


class Debugging(DevelopmentTest):
    def session(self, compiler, flags, *commands):
        self.execute(compiler, "-g", *flags, "debugged.c", "-o", "program")
        words = [word for command in commands for word in ("-ex", command)]
        return re.sub(r"0x[0-9a-f]{4,}|process \d+", "", self.execute("gdb", "-q", "-batch", "-nx", *words, "./program").stdout)

    def test_gdb_shows_what_it_shows_for_gcc(self):
        commands = (f"break {self.line_of('debugged.c', 'copy.value +=')}", f"break {self.line_of('debugged.c', 'copy.u.f *=')}",
                    "run", "info locals", "info args", "print table", "print global", "ptype Node", "whatis global", "print callback",
                    "print show::calls", "delete 1", "continue", "info locals", "watch copy.u.f", "continue", "delete", "finish", "bt")
        ours = self.session(HUNCH, ["-O0"], *commands)
        self.assertIn("flag = 5, sign = -3, u = {f = 183.75", ours)
        self.assertEqual(ours, self.session(GCC, ["-O0"], *commands))

    def test_inlined_calls_are_frames(self):
        self.write("debugged.c", "static int inner(volatile int *p) {\nreturn *p + 1;\n}\nstatic int middle(int *p) {\n"
                   "return inner(p) * 2;\n}\nint *pointer;\nint main(void) {\nreturn middle(pointer);\n}\n")
        for flags in (["-O2"], ["-O2", "-gdwarf-4"]):
            frames = re.findall(r"(?m)^#\d +(?:in )?(\w+) \(.*:(\d+)", self.session(HUNCH, flags, "run", "bt"))
            self.assertEqual(frames, [("inner", "2"), ("middle", "5"), ("main", "9")])
            self.assertNotIn("inner", self.execute("nm", "program").stdout)

    def test_a_string_literal_has_no_name(self):
        self.write("debugged.c", 'int before = 1;\nconst char *words[] = {"first", "second"};\n'
                   'int main(void) {\nconst char *own = "third";\nreturn *own;\n}\n')
        commands = ("break 5", "run", "print words", "print own", "print &before")
        ours = self.session(HUNCH, ["-O0"], *commands)
        self.assertIn('{ "first",  "second"}', ours)
        self.assertEqual(ours, self.session(GCC, ["-O0"], *commands))

    def test_a_removed_variable_is_not_some_other(self):
        self.assertRegex(self.session(HUNCH, ["-O2", "-flto"], "break main", "run", "print global"), r"\$1 = (<optimized out>|.*value = 7)")

    def test_it_changes_no_instruction_and_is_well_formed(self):
        for flags in (["-O0"], ["-O2"], ["-O3", "-flto"]):
            code = []
            for debug in ("-g0", "-g"):
                self.hunch(*flags, debug, "debugged.c", "-o", "program")
                code.append(self.execute("objdump", "-d", "program").stdout)
            self.assertEqual(*code)
            self.execute("llvm-dwarfdump", "--verify", "program")


class TailCalls(DevelopmentTest):
    BUILDS = (["-O2"], ["-O2", "-gdwarf-4"], ["-O2", "-flto"], ["-Os", "-fno-pic", "-no-pie"],
              ["-O3", "-ffunction-sections", "-Wl,--gc-sections"], ["-O2", "-fcf-protection"])

    def backtraces(self, compiler, flags):
        self.execute(compiler, "-g", *flags, "tail_calls.c", "tail_callees.c", "-o", "program")
        self.write("commands", "break leaf\ncommands\nbt\ncontinue\nend\nrun\n")
        output = self.execute("gdb", "-q", "-batch", "-nx", "-x", "commands", "./program").stdout
        return [re.findall(r"(?m)^#\d+ +(?:\w+ in )?(\w+) \(.*:(\d+)$", stop) for stop in output.split("\n#0")[1:]]

    def test_a_function_that_has_left_is_a_frame_if_that_is_certain(self):
        names = ["near main", "far across main", "chooses main", "rarely main", "parted main",
                 "near other_near main",
                 "main", "main", "far main"]
        for flags in self.BUILDS:
            with self.subTest(flags):
                ours = self.backtraces(HUNCH, flags)
                self.assertEqual([" ".join(name for name, _ in frames) for frames in ours], names)
                self.execute("llvm-dwarfdump", "--verify", "program")
                code = self.execute("objdump", "-d", "program").stdout
                self.hunch(*flags, "-g0", "tail_calls.c", "tail_callees.c", "-o", "program")
                self.assertEqual(code, self.execute("objdump", "-d", "program").stdout)

    def test_every_frame_is_one_of_the_unoptimized_program(self):
        for ours, whole in zip(self.backtraces(HUNCH, ["-O2"]), self.backtraces(GCC, ["-O0"]), strict=True):
            self.assertEqual(ours, [frame for frame in whole if frame in ours])


class Warnings(DevelopmentTest):
    def setUp(self):
        super().setUp()
        self.marked = self.read("mistakes.c")
        self.write("mistakes.c", re.sub(" // .*", "", self.marked))  # or a mark would excuse the fall through

    def found(self, *flags, name="mistakes.c", status=0):
        messages = self.hunch("-fsyntax-only", *flags, name, status=status).stderr
        return {(int(line), option) for line, option in re.findall(r"(?m)^\w+\.c:(\d+):.*\[-W(.*)\]$", messages)}

    def options(self, *flags, **how):
        return {option for _, option in self.found(*flags, **how)}

    def test_each_mistake_is_found_and_nothing_else(self):
        lines = enumerate(self.marked.splitlines(), 1)
        self.assertEqual(self.found(*WARNINGS), {(number, option) for number, line in lines for option in line.partition(" // ")[2].split()})

    def test_groups_and_levels(self):
        self.assertEqual(self.options(*WARNINGS, "-w"), set())
        self.assertFalse(self.options("-Wall") & {"sign-compare", "implicit-fallthrough", "unused-parameter", "shadow"})
        self.assertLess({"sign-compare", "implicit-fallthrough", "uninitialized"}, self.options("-Wextra"))
        self.assertEqual(self.options("-Wformat=2") - self.options(), {"format", "format-extra-args"})
        self.assertNotIn("implicit-fallthrough", self.options("-Wextra", "-Wimplicit-fallthrough=0"))
        self.assertEqual({"unused-value", "unused-variable"} & self.options("-Wno-unused-value", "-Wunused"), {"unused-variable"})
        self.assertIn("switch", self.options("-Werror=switch", status=1))

    def test_pragmas_and_system_headers_silence_them(self):
        self.write("system/header.h", "#define LESS(a, b) (a < b)\nstatic inline int less(int a, unsigned b) { return a < b; }\n")
        self.write("quiet.c", '#include <header.h>\nint f(int a, unsigned b) { return LESS(a, b); }\n#pragma GCC diagnostic push\n'
                   '#pragma GCC diagnostic ignored "-Wsign-compare"\nint g(int a, unsigned b) { return a < b; }\n'
                   "#pragma GCC diagnostic pop\nint h(int a, unsigned b) { return a < b; }\n")
        self.assertEqual(self.found("-Wextra", "-isystem", "system", name="quiet.c"), {(7, "sign-compare")})

    def test_a_pragma_covers_what_stands_before_its_pop(self):
        def quiet(option, code):
            return f'#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-W{option}"\n{code}\n#pragma GCC diagnostic pop\n'

        self.write("quiet.c", quiet("unused-function", "static void idle(void) {}") + quiet("unused-parameter", "void f(int n) {}") +
                   quiet("return-type", "int g(void) {}") + "enum e { A, B }; void h(enum e e) {\n" + quiet("unused-variable", "int spare;") +
                   quiet("switch", "switch (e) { case A:; }") + "}\n")
        self.assertEqual(self.found("-Wall", "-Wextra", name="quiet.c"), set())

    def test_hunch_s_own_front_end_draws_none(self):
        self.hunch("-fsyntax-only", "-Werror", *WARNINGS, "-D_GNU_SOURCE", "-I", ROOT / "src", *sorted((ROOT / "src/front/warn").glob("*.c")))


class Sanitizers(DevelopmentTest):
    REPORTS = {"heap": "heap-buffer-overflow", "stack": "stack-buffer-overflow", "global": "global-buffer-overflow",
               "freed": "heap-use-after-free", "add": "2147483647 + 1 cannot be represented", "shift": "shift exponent 32",
               "base": "left shift of 2147483647 by 1", "divide": "division by zero", "bounds": "index 4 out of bounds",
               "scope": "stack-use-after-scope", "align": "misaligned address", "null": "null pointer", "unreachable": "unreachable"}

    def test_the_last_option_on_scopes_counts(self):
        self.hunch("-fsanitize=address", "-fno-sanitize-address-use-after-scope", "faults.c", "-o", "program")
        self.assertEqual(self.execute("./program", "scope").stderr, "")
        self.hunch("-fsanitize=address", "-fno-sanitize-address-use-after-scope", "-fsanitize-address-use-after-scope", "faults.c", "-o", "program")
        self.assertIn("stack-use-after-scope", self.execute("./program", "scope", status=1).stderr)

    def test_each_fault_is_reported_at_its_line(self):
        for flags in (["-O0"], ["-O2"], ["-O2", "-flto"]):
            self.hunch(*flags, "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "faults.c", "-o", "program")
            clean = self.execute("./program", "none")
            self.assertEqual((clean.stdout, clean.stderr), ("45\n", ""))
            for fault, report in self.REPORTS.items():
                line = self.line_of("faults.c", f'"{fault}"') + 1
                messages = self.execute("./program", fault, status=1).stderr.splitlines()
                self.assertTrue(any(report in text and f"faults.c:{line}" in text for text in messages), (flags, fault, messages))

    def test_by_default_the_program_goes_on(self):
        self.hunch("-fsanitize=undefined", "-fno-sanitize=shift", "faults.c", "-o", "program")
        result = self.execute("./program", "add")
        self.assertEqual((result.stdout, result.stderr.count("runtime error")), ("-2147483603\n", 1))
        self.assertEqual(self.execute("./program", "base").stderr, "")

    def test_what_is_missing_is_refused_by_name(self):
        for flag, name in (("-fsanitize=address,memory", "'memory'"), ("-fsanitize=object-size", "'object-size'"), ("-fopenmp", "-fopenmp")):
            self.assertIn(name, self.hunch(flag, "-c", "faults.c", status=2).stderr)


class Coverage(DevelopmentTest):
    def test_gcov_counts_the_lines(self):
        stem = "d" * 200 + "/" + "e" * 100 + "/debugged"
        self.write(stem + ".o", "")
        self.hunch("-g", "--coverage", "-c", "debugged.c", "-o", stem + ".o")
        self.hunch("--coverage", stem + ".o", "-o", "program")
        self.execute("./program")
        listing = self.execute(GCC.replace("gcc", "gcov"), "--stdout", stem + ".o").stdout
        for count, text in ((3, "int twice"), (4, "for \\(int i"), (1, "return \\*p")):
            self.assertRegex(listing, rf"(?m)^ +{count}: +\d+: +{text}")
