"""A link with -flto makes the program that a link without it makes."""

import re

from harness import GCC, CommandTest

COUNTER = "static int count; int next(void) { return ++count; }"
MAIN = "int next(void); int main(void) { next(); return next() != 2; }"


class LinkTime(CommandTest):
    def compile(self, *flags, **sources):
        for name, source in sources.items():
            self.write(f"{name}.c", source)
            self.hunch("-O2", "-flto", *flags, "-c", f"{name}.c")

    def link(self, *arguments):
        """Runs the program, and returns its global symbols."""
        self.hunch("-flto", *arguments)
        self.output = self.execute("./a.out").stdout
        return self.execute("nm", "-gj", "a.out").stdout.split()

    def test_every_way_to_hand_over_an_object(self):
        self.compile(main=MAIN, counter=COUNTER)
        self.execute("ar", "rcs", "libplain.a", "counter.o")
        self.execute("ar", "rcsT", "libthin.a", "counter.o")
        self.execute("cp", "libplain.a", "odd) (name.a")
        self.execute("cp", "counter.o", "counter.so.a(1)")
        self.execute("ld", "-r", "main.o", "counter.o", "-o", "both.o")
        whole = "-Wl,--whole-archive {} -Wl,--no-whole-archive"
        for words in ("libplain.a", "libthin.a", "-L. -lplain", "counter.so.a(1)", "-fuse-ld=gold libplain.a",
                      whole.format("libplain.a"), whole.format("libthin.a"), whole.format("-L. -lplain")):
            with self.subTest(words=words):
                self.assertNotIn("next", self.link("main.o", *words.split()))
        self.assertNotIn("next", self.link("main.o", "odd) (name.a"))
        self.assertNotIn("next", self.link("both.o"))
        self.write("list.ld", "INPUT(counter.o)")
        for words in ("-Wl,counter.o", "list.ld", "-Wl,--whole-archive,libplain.a,--no-whole-archive",
                      "-Wl,--whole-archive,libthin.a,--no-whole-archive", "counter.o -fno-lto"):
            with self.subTest(words=words):
                self.assertIn("next", self.link("main.o", *words.split()))

    def test_members_of_one_name(self):
        self.compile(main=MAIN, part=COUNTER)
        self.execute("ar", "qc", "lib.a", "part.o")
        self.compile(part="void abort(void); __attribute__((constructor)) static void unwanted(void) { abort(); } int other;")
        self.execute("ar", "qc", "lib.a", "part.o")
        self.execute("ranlib", "lib.a")
        self.link("main.o", "lib.a")
        self.compile(main="int first(void), next(void); int main(void) { return first() != next(); }", part="int first(void) { return 1; }")
        self.execute("ar", "qc", "both.a", "part.o")
        self.compile(part=COUNTER)
        self.execute("ar", "qc", "both.a", "part.o")
        self.execute("ranlib", "both.a")
        self.assertFalse({"first", "next"} & set(self.link("main.o", "both.a")))

    def test_an_object_that_other_tools_have_changed(self):
        self.compile(main=MAIN, counter=COUNTER, renamed=COUNTER.replace("next", "old"))
        self.write("native.c", 'int puts(const char *); __attribute__((constructor)) static void hello(void) { puts("hello"); }')
        self.execute(GCC, "-c", "native.c")
        self.execute("ld", "-r", "counter.o", "native.o", "-o", "mixed.o")
        self.link("main.o", "mixed.o")
        self.assertEqual(self.output, "hello\n")
        self.execute("objcopy", "--redefine-sym", "old=next", "renamed.o")
        self.link("main.o", "renamed.o")
        self.compile(caller=MAIN.replace("next", "old"))
        self.execute("objcopy", "--redefine-sym", "old=next", "caller.o")
        self.link("caller.o", "counter.o")
        self.hunch("-r", "-flto", "main.o", "counter.o", "-o", "partial.o")
        self.link("partial.o")

    def test_every_way_to_keep_a_symbol(self):
        self.compile(main="int kept(void) { return 1; } int main(void) { return 0; }")
        self.write("dynamic", "{ kep*; };")
        self.write("extern.ld", "EXTERN(kept)")
        self.write("words", "--undefined kept")
        self.assertNotIn("kept", self.link("main.o"))
        for words in ("-u kept", "-Wl,-u,kept", "-Wl,--undefined=kept", "-Xlinker --require-defined -Xlinker kept", "-rdynamic",
                      "-Wl,--export-dynamic-symbol=kept", "-Wl,--dynamic-list=dynamic", "-Wl,-init=kept", "-Wl,-fini,kept",
                      "-Wl,--defsym=other=kept", "extern.ld", "-Wl,@words"):
            with self.subTest(words=words):
                self.assertIn("kept", self.link("main.o", *words.split()))
        self.compile(start="void _exit(int); void begin(void) { _exit(0); }")
        self.link("start.o", "-nostartfiles", "-e", "begin")

    def test_references_that_the_linker_redirects(self):
        self.compile(main="int value(void); int main(void) { return value() != 2; }", value="int value(void) { return 1; }",
                     wrap="int __real_value(void); int __wrap_value(void) { return __real_value() + 1; }", two="int two(void) { return 2; }")
        self.link("main.o", "value.o", "wrap.o", "-Wl,--wrap=value")
        self.link("main.o", "value.o", "two.o", "-Wl,--defsym,value=two")

    def test_symbols_that_only_assembly_or_a_section_reaches(self):
        self.compile(main="int first(void); extern int __start_table[], __stop_table[]; static volatile int own = 5;\n"
                          "int main(void) { return first() + own != 8 || __stop_table - __start_table != 1; }",
                     jump='__attribute__((used)) static int own(void) { int three(void); return three(); }\n'
                          '__asm__(".globl first\\nfirst: jmp own");',
                     three='int three(void) { return 3; } __attribute__((section("table"))) int entry = 1;')
        self.link("main.o", "jump.o", "three.o")

    def test_a_member_that_only_the_ir_calls_shares_the_program_s_state(self):
        self.compile(main="int next(void), late(void); static int never(void) { return 0; }\n"
                          "int main(void) { if (never()) late(); next(); return next() != 2; }",
                     counter=COUNTER + " int spare(void) { return 0; }", late="int spare(void); int late(void) { return spare(); }")
        self.execute("ar", "rcs", "lib.a", "late.o", "counter.o")
        self.link("-O0", "main.o", "lib.a")

    def test_a_shared_library_exports_what_it_would_without(self):
        self.compile("-fPIC", api="int next(void); int api(void) { return next(); }", counter=COUNTER)
        self.execute("ar", "rcs", "lib.a", "counter.o")
        self.write("versions", "V1 { global: api; local: *; };")
        for words, names in (("", ["api", "next"]), ("-Wl,--exclude-libs,ALL", ["api"]), ("-Wl,--version-script=versions", ["api"])):
            self.hunch("-shared", "-flto", "api.o", "lib.a", *words.split(), "-o", "lib.so")
            self.assertEqual(re.findall(r" T (\w+)", self.execute("nm", "-D", "lib.so").stdout), names)

    def test_the_code_beside_the_ir_is_optimized(self):
        self.compile(square="static int times(int a, int b) { return a * b; } int square(int n) { return times(n, n); }")
        self.assertNotRegex(self.execute("objdump", "-d", "square.o").stdout, "rbp|call")

    def test_flags_that_all_objects_share(self):
        self.compile("-fstack-protector-all", main=MAIN, counter=COUNTER)
        self.assertIn("__stack_chk_fail", " ".join(self.link("main.o", "counter.o")))

    def test_each_object_keeps_its_own_flags(self):
        test = "__attribute__((noinline)) int {}(double x) {{ return x != x; }}"
        self.compile("-ffast-math", "-fstack-protector-all", fast=test.format("fast"))
        self.compile(exact=test.format("exact"), main="int fast(double), exact(double); volatile double nan = 0.0 / 0.0;\n"
                     "int main(void) { return fast(nan) || !exact(nan); }")
        for flags in ([], ["-ffast-math"]):
            self.link("fast.o", "exact.o", "main.o", *flags)
            guarded = [name for name in ("fast", "exact")
                       if "%fs:0x28" in self.execute("objdump", f"--disassemble={name}", "a.out").stdout]
            self.assertEqual(guarded, ["fast"])
