"""What a debugger sees of variables, in optimized code and at -O0."""

import re
import sys

from harness import HUNCH, ROOT, CommandTest

CRASH = """static int inner(int *place, int depth) { return place[depth]; }
__attribute__((noinline)) int middle(int *place, int count) {
    int sum = count * 3;
    for (int i = 0; i < count; i++)
        sum += inner(place, i);
    return sum + count;
}
int main(int count, char **words) { return middle((int *)words[count], count + 6) + count; }
"""
COPIED = """void stop(int);
static int work(int mode, int count) {
    int total = count * 40;
    stop(count);
    for (int i = 0; i < 1000 * count; i++)
        total += mode == 1 ? i * i % 7 : mode == 2 ? total / (i + 3) * (i % 9) : mode == 3 ? total % (i + 5) + i / 3 : total * 31 / mode;
    return total;
}
int main(int count, char **words) {
    int sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += work(1, count + i) + work(sum & 3, count);
    return sum;
}
"""
UNROLLED = """void stop(int);
int table[4], sum;
int main(int count, char **words) {
    for (int round = 0; round < 100000; round++) {
        int i;
        for (i = 0; i < 4; i++)
            sum = sum * 3 + table[i] * round;
        stop(sum);
    }
}
"""


class Variables(CommandTest):
    def session(self, *commands, after=()):
        words = [word for command in commands for word in ("-ex", command)]
        return self.execute("gdb", "-q", "-batch", "-nx", *words, "./a.out", *after).stdout

    def printed(self, source, stop, *expressions, flags=()):
        self.write("a.c", source)
        self.hunch("-g", *flags, "a.c")
        return re.findall(r"(?m)^\$\d+ = (.*)", self.session(f"break {stop}", "run", *(f"print {text}" for text in expressions)))

    def test_a_core_file_shows_the_arguments_of_each_frame(self):
        self.write("a.c", CRASH)
        for flags in (["-O2"], ["-Og"], ["-O2", "-gdwarf-4"], ["-O2", "-gdwarf-2"]):
            self.hunch("-g", *flags, "a.c")
            self.session("run", "generate-core-file saved")
            self.assertRegex(self.session("bt", after=["saved"]), r"middle \(place=(place@entry=)?0x0, count=(count@entry=)?7\)")

    def test_no_more_values_are_wrong_than_under_gcc(self):
        table = self.execute(sys.executable, ROOT / "tools/debugging/compare.py", "--hunch", HUNCH, "--count", "8", "--stops", "200").stdout
        shown = {name: int(count) for name, count in re.findall(r"\| (gcc|hunch) \| \d+ \| (\d+)", table)}
        self.assertGreater(shown["gcc"], 200)
        self.assertGreater(shown["hunch"], 0.85 * shown["gcc"])

    def test_they_change_no_instruction(self):
        for source in sorted((ROOT / "lang-tests/realtime").glob("*.c"))[::4]:
            listings = []
            for flag in ("-g0", "-g"):
                self.hunch("-w", "-O2", flag, "-c", source, "-o", "a.o")
                listings.append(self.execute("objdump", "-d", "a.o").stdout)
            self.assertEqual(*listings, source.name)

    def test_an_overwritten_parameter_is_what_its_caller_passed(self):
        self.write("b.c", "void stop(void) {}\nvoid use(int n) {}\n")
        source = ("void stop(void), use(int);\n__attribute__((noinline)) int leaf(int first, long second) { use(first); stop(); return 1; }\n"
                  "int main(int n, char **p) { return leaf(n + 4, 77) + n; }\n")
        for flags in ([], ["-gdwarf-4"]):
            self.write("a.c", source)
            self.hunch("-O2", "-g", *flags, "a.c", "b.c")
            self.assertRegex(self.session("break stop", "run", "bt"), r"leaf \(first=(first@entry=)?5, second=(second@entry=)?77\)")

    def test_so_is_one_of_a_call_through_a_pointer(self):
        self.write("b.c", "void stop(void) {}\nint leaf(int first) { stop(); return 1; }\nint twice(int (*)(int));\nint main(void) { return twice(leaf); }\n")
        self.write("a.c", "int twice(int (*f)(int)) { return f(5) + f(5); }\n")
        self.hunch("-O2", "-g", "-fno-inline", "-fPIC", "a.c", "b.c")
        self.assertRegex(self.session("break stop", "run", "bt"), r"leaf \(first=(first@entry=)?5\)")

    def test_values_that_gcc_has_no_name_for(self):
        self.write("b.c", "void stop(void) {}\nvoid use(long n, void *p) {}\n")
        source = ("void stop(void), use(long, void *);\nint table[4];\nint main(int n, char **p) {\nint own[2] = {8, 9}, *second = own + 1, *third = table + 2;\n"
                  "long wide = n - 4;\ndouble half = 0.5;\nuse(wide, own);\nstop();\nreturn n + own[0];\n}\n")
        self.write("a.c", source)
        self.hunch("-O2", "-g", "a.c", "b.c")
        shown = self.session("break stop", "run", "up", "print wide", "print *second", "print third - table", "print half")
        self.assertEqual(re.findall(r"(?m)^\$\d+ = (.*)", shown), ["-3", "9", "2", "0.5"])

    def test_in_copies_of_code(self):
        self.write("b.c", "void stop(int n) {}\n")
        self.write("a.c", COPIED)
        for flags, remark in ((["--inline=forest", "--disable-pass=inline", "-Rpass=specialise"], "work"), (["-fprofile-generate"], "")):
            self.assertIn(remark, self.hunch("-O2", "-g", *flags, "a.c", "b.c").stderr)
            shown = self.session("break stop", "run", "up", "print mode", "print total")
            self.assertEqual(re.findall(r"(?m)^\$\d+ = (.*)", shown), ["1", "40"], flags)

    def test_in_the_rest_of_a_split_function(self):
        self.write("b.c", "void stop(int n) {}\n")
        steps = "".join(f"stop(key + {number}); sum += twice * {number};\n" for number in range(1, 30))
        self.write("a.c", "void stop(int);\nint sum;\nstatic int find(int unused, int key) {\nint twice = 2 * sum + 6;\nif (key % 100) return 0;\n"
                   f"{steps}return twice;\n}}\nint main(int count, char **words) {{\n"
                   "for (int i = 0; i < 1000; i++) sum += find(i, i + 99 + count) + find(1, 100 * i + count);\nreturn 0;\n}\n")
        self.hunch("-O2", "-fprofile-generate=counts", "a.c", "b.c")
        self.execute("./a.out")
        self.hunch("-O2", "-g", "-fprofile-use=counts", "a.c", "b.c")
        self.assertIn(".rest", self.execute("nm", "a.out").stdout)
        shown = self.session("break stop", "run", "up", "print key", "print twice")
        self.assertEqual(re.findall(r"(?m)^\$\d+ = (.*)", shown), ["100", "6"])

    def test_the_first_trip_is_not_shown_after_an_unrolled_loop(self):
        self.write("b.c", "void stop(int n) {}\n")
        self.write("a.c", UNROLLED)
        self.assertIn("unroll", self.hunch("-O2", "-g", "-Rpass=unroll", "a.c", "b.c").stderr)
        self.assertRegex(self.session("break stop", "run", "up", "print i"), r"\$1 = (4|<optimized out>)")

    def test_macros(self):
        self.write("a.h", "#define TWICE(x) (2 * (x))\n")
        source = '#include "a.h"\n#define SIZE 3\nint first(void) { return SIZE; }\n#undef SIZE\n#define SIZE 4\nint main(void) { return first(); }\n'
        for flags in ([], ["-O2", "-fno-inline"], ["-gdwarf-4"]):
            self.assertEqual(self.printed(source, "main", "TWICE(SIZE) + GIVEN", flags=("-g3", "-DGIVEN=10", *flags)), ["18"])
        self.assertEqual(self.printed(source, "first", "SIZE", flags=["-g3"]), ["3"])
        self.hunch("-g", "-c", "a.c")
        self.assertNotIn(".debug_mac", self.execute("readelf", "-SW", "a.o").stdout)

    def test_a_block_that_goes_on_in_another_file(self):
        source = 'int main(void) {\nint outer = 1;\n{\n#line 40 "rules.y"\nint inner = 41;\nouter += inner;\n#line 8 "a.c"\n}\nreturn outer;\n}\n'
        self.assertEqual(self.printed(source, "rules.y:41", "inner", "outer"), ["41", "1"])

    def test_a_type_that_only_a_cast_names(self):
        source = "struct wire { int id; char tag; };\nint main(int n, char **p) {\nreturn ((struct wire *)p)->id; }\n"
        self.assertEqual(self.printed(source, 3, "sizeof(struct wire)"), ["8"])

    def test_variable_length_arrays(self):
        source = "int main(int n, char **p) {\nint grid[n + 1][n + 2];\nfor (int i = 0; i < 6; i++) grid[i / 3][i % 3] = i;\nreturn 0; }\n"
        self.assertEqual(self.printed(source, 4, "grid", "grid[1][2]"), ["{{0, 1, 2}, {3, 4, 5}}", "5"])

    def test_two_files_of_one_name_under_lto(self):
        for folder, value in (("a", 11), ("b", 22)):
            self.write(f"{folder}/util.c", f"static int level = {value};\nstatic int work(int of_{folder}) {{\nreturn of_{folder} + level++;\n}}\n"
                       f"int {folder}(void) {{ return work(1); }}\n")
        self.assertEqual(self.printed("int a(void), b(void); int main(void) { return a() + b(); }", "a/util.c:3", "of_a", "level",
                                      flags=("-flto", "a/util.c", "b/util.c")), ["1", "11"])

    def test_assembly_has_lines(self):
        for name in ("a.s", "a.S"):
            self.write(name, ".text\nf: nop\nret\n")
            self.hunch("-g", "-c", name)
            self.assertRegex(self.execute("readelf", "--debug-dump=decodedline", "a.o").stdout, rf"{name} +3 ")
