"""What the assembler and the linker are given, and what they are told of the output."""

from harness import GCC, CommandTest

MAIN = "int main(void) { return 0; }"


class Inputs(CommandTest):
    def test_a_logical_line_of_assembly_stays_whole(self):
        self.write("data.S", "#define PAIR(a, b) a, b\n#define NOTHING\n#define ROW .byte 9\n.data\n.byte 1, \\\n  2\n.byte 3 /* a\n b */ + 1\n"
                   ".byte PAIR(5,\n 6) + 1\nNOTHING .byte 8 \\\n" + "\\\n" * 12 + " - 1\nROW\nROW \\\n + 1\n.byte __LINE__\n")
        self.hunch("-c", "data.S")
        self.execute("objcopy", "-O", "binary", "-j", ".data", "data.o", "data")
        self.assertEqual(list((self.directory / "data").read_bytes()), [1, 2, 4, 5, 7, 7, 9, 10, 28])

    def test_the_assembler_counts_lines_past_a_continued_one(self):
        self.write("a.S", ".byte 1, \\\n 2\nnonsense\n")
        self.assertIn("a.S:3:", self.hunch("-c", "a.S", status=1).stderr)

    def test_a_script_keeps_its_lines_too(self):
        self.write("list.in", "#define F(x) x\none \\\n two F(\nthree) four\nfive\n")
        lines = self.hunch("-E", "-P", "-xc", "list.in").stdout.splitlines()
        self.assertEqual([line.split() for line in lines], [["one", "two", "three", "four"], ["five"]])

    def test_a_header_gives_no_code(self):
        self.write("lib/n.h", "int n = 4;")
        self.write("n.c", '#include "lib/n.h"\nint main(void) { return n - 4; }')
        self.hunch("-c", "n.c", "lib/n.h")
        self.assertTrue(self.read("lib/n.h.gch"))
        for inputs in ["n.o"], ["lib/n.h", "n.c"], ["n.o", "-xc-header", "lib/n.h"]:
            self.hunch(*inputs, "-o", "program")
            self.execute("./program")
        self.execute(GCC, "-Werror", "-c", "n.c")

    def test_a_header_alone_is_checked_and_not_linked(self):
        self.write("good", "int f(void);")
        self.write("bad.h", "int f(void) +")
        self.hunch("-pthread", "-MD", "-MF", "good.d", "-x", "c-header", "good", "-o", "out.gch")
        self.assertRegex(self.read("good.d"), r"^out.gch: good")
        self.assertIn("bad.h:1:", self.hunch("bad.h", status=1).stderr)
        self.hunch("-x", "c-header", "good", "-o", "good", status=None)
        self.assertEqual(self.read("good"), "int f(void);")
        self.assertEqual({path.name for path in self.directory.iterdir()}, {"good", "bad.h", "good.d", "out.gch"})

    def test_exceptions_pass_through_code_built_for_them(self):
        self.write("walk.c", "#include <unwind.h>\nint frames;\nstatic _Unwind_Reason_Code count(struct _Unwind_Context *c, void *d) "
                   "{ frames++; return _URC_NO_REASON; }\nint main(void) { _Unwind_Backtrace(count, 0); return frames < 3; }")
        for flags in [], ["-O2", "-g"], ["-O2", "-flto"], ["-fno-unwind-tables"]:
            self.hunch("run", "-fexceptions", "-fno-asynchronous-unwind-tables", *flags, "walk.c")
        self.hunch("run", "-fexceptions", "-fno-exceptions", "-fno-asynchronous-unwind-tables", "walk.c", status=1)

    def test_gccs_link_time_optimizer_finds_what_it_calls(self):
        self.write("theirs.c", "extern int base; int ours(int); int theirs(int x) { return ours(x) + base; }")
        self.write("ours.c", "int base = 2; int ours(int x) { return x * 3; } int theirs(int); int main(int n) { return theirs(n) != 5; }")
        self.hunch("-w", "-O2", "-flto", "-c", "ours.c")
        for kind in "-fno-fat-lto-objects", "-ffat-lto-objects":
            self.execute(GCC, "-O2", "-flto", kind, "-c", "theirs.c")
            self.execute("ar", "rcs", "libtheirs.a", "theirs.o")
            for inputs in ["theirs.o"], ["-L.", "-ltheirs"], ["-fuse-ld=gold", "theirs.o"], ["-fuse-ld=gold", "libtheirs.a"]:
                self.hunch("-O2", "-flto", "ours.o", *inputs)
                self.execute("./a.out")


class Outputs(CommandTest):
    def test_symbol_versions_name_the_library(self):
        self.write("a.c", "int api(void) { return 0; }")
        self.write("out/keep", "")
        self.hunch("-shared", "-fPIC", "a.c", "-Wl,--default-symver", "-o", "out/libapi.so")
        self.assertIn("api@@libapi.so", self.execute("nm", "-D", "out/libapi.so").stdout)
        self.assertEqual({path.name for path in self.directory.glob("out/*")}, {"keep", "libapi.so"})

    def test_maps_and_dependencies_name_the_output(self):
        self.write("out/a.c", MAIN)
        self.hunch("out/a.c", "-Wl,-Map=%.map", "-o", "out/program")
        self.assertIn("OUTPUT(out/program ", self.read("out/program.map"))
        self.hunch("out/a.c", "-Xlinker", "--dependency-file=link.d", "-o", "out/program")
        self.assertRegex(self.read("link.d"), "^out/program:")
        self.hunch("-c", "out/a.c", "-Wa,--MD,as.d", "-o", "out/a.o")
        self.assertRegex(self.read("as.d"), "^out/a.o:")

    def test_a_failed_link_keeps_the_old_output(self):
        self.write("a.c", "int missing(void); int main(void) { return missing(); }")
        self.write("program", "old")
        self.hunch("a.c", "-o", "program", status=1)
        self.assertEqual(self.read("program"), "old")
        self.assertEqual({path.name for path in self.directory.iterdir()}, {"a.c", "program"})
