"""The GNU C and the options that kernels, runtimes and their build systems use."""

import signal

from harness import GCC, ROOT, CommandTest

LEVELS = ("-O0", "-O2", "-Os")
UNWOUND = """#include <pthread.h>
#include <unistd.h>
static long order;
static void mark(int *digit) { order = order * 10 + *digit; }
static void pushed(void *digit) { order = order * 10 + (long)digit; }
static void deep(int leaves) {
    __attribute__((cleanup(mark))) int outer = 3;
    { __attribute__((cleanup(mark))) int ended = 1; }
    __attribute__((cleanup(mark))) int inner = 2;
    if (leaves)
        pthread_exit(0);
    pthread_cancel(pthread_self());
    for (;;)
        pause();
}
static void *work(void *leaves) {
    pthread_cleanup_push(pushed, (void *)4);
    deep(leaves != 0);
    pthread_cleanup_pop(0);
    return 0;
}
int main(void) {
    pthread_t thread;
    for (long leaves = 0; leaves < 2; leaves++)
        pthread_create(&thread, 0, work, (void *)leaves), pthread_join(thread, 0);
    return order != 12341234;
}
"""


class SystemsTest(CommandTest):
    def run_at_each_level(self, source, *flags, status=0):
        self.write("a.c", source)
        for level in LEVELS:
            self.hunch(level, *flags, "a.c")
            self.execute("./a.out", status=status)


class Language(SystemsTest):
    def test_unwinding_runs_cleanups_in_order(self):
        for flags in ([], ["-flto"], ["-fPIC", "-fstack-protector-all", "-g"], ["-static"]):
            self.run_at_each_level(UNWOUND, "-fexceptions", "-pthread", *flags)

    def test_naked(self):
        self.run_at_each_level('__attribute__((naked)) static int next(int n) { __asm__("leal 1(%rdi), %eax; ret"); }\n'
                               "int main(void) { return next(6); }", status=7)

    def test_global_register_variables(self):
        self.run_at_each_level('register long total __asm__("r13");\n__attribute__((noinline)) void add(long n) { total += n; }\n'
                               "int main(void) { long saved = total; total = 3; add(4); add(5); long sum = total; total = saved; return sum; }",
                               status=12)

    def test_trapv(self):
        for operation in ("big + 1", "-big - 2", "big * 2", "-(-big - 1)", "++big"):
            self.run_at_each_level(f"volatile int big = 2147483647; int main(void) {{ return !({operation}); }}", "-ftrapv",
                                   status=-signal.SIGABRT)
        self.run_at_each_level("volatile unsigned big = -1; int main(void) { return big + 1; }", "-ftrapv")

    def test_without_vector_registers(self):
        source = ("#include <stdarg.h>\nstruct wide { long words[8]; } from = {{[7] = 5}}, to;\n"
                  "long sum(int count, ...) { va_list list; va_start(list, count); long total = 0;\n"
                  "while (count--) total += va_arg(list, long); va_end(list); return total; }\n"
                  "int main(void) { to = from; return sum(7, 1L, 1L, 1L, 1L, 1L, 1L, to.words[7]); }")
        for flags in (["-mgeneral-regs-only"], ["-mno-sse", "-mno-mmx", "-mno-80387"]):
            self.run_at_each_level(source, *flags, status=11)
            self.assertNotIn("mm", self.hunch("-O2", *flags, "-S", "a.c", "-o", "-").stdout.replace(".comm", ""))
            self.write("b.c", "int f(int n) {\nreturn n * 1.5; }")
            self.assertRegex(self.hunch(*flags, "-c", "b.c", status=1).stderr, r"b.c:2:\d+: error: this needs the SSE2")

    def test_limited_range_division(self):
        self.run_at_each_level("volatile double one = 1;\nint main(void) { _Complex double z = (5 + 10i * one) / (one + 2i), w = 5 / (one + 2i);\n"
                               "return z != 5 || w != 1 - 2i; }", "-fcx-limited-range")
        self.assertNotIn("dc3", self.execute("nm", "a.out").stdout)

    def test_thread_sanitizer(self):
        self.write("a.c", "#include <pthread.h>\nint shared = __SANITIZE_THREAD__;\nstatic void *work(void *p) { shared++; return p; }\n"
                   "int main(void) { pthread_t t; pthread_create(&t, 0, work, 0);\nEARLY; shared++; LATE; }")
        for early, late, status in (("pthread_join(t, 0)", "", 0), ("for (volatile int i = 0; i < 1 << 22; i++)", "pthread_join(t, 0)", 66)):
            self.hunch("-O1", "-g", "-fsanitize=thread", f"-DEARLY={early}", f"-DLATE={late}", "a.c")
            # The runtime needs a layout of memory that the kernel's randomizing can spoil.
            self.assertEqual("data race" in self.execute("setarch", "-R", "./a.out", status=status).stderr, bool(status))


class Driver(SystemsTest):
    def setUp(self):
        super().setUp()
        self.write("a.h", "int a;")
        self.write("a.c", '#include "a.h"\n#ident "release 4.7"\nint main(void) { return 0; }')

    def test_a_flag_is_checked_on_an_empty_file(self):
        for flag in ("-fno-such-option", "--param=no-such-parameter=0"):
            self.assertIn("no-such", self.hunch(flag, "-c", "-x", "c", "/dev/null", "-o", "a.o", status=2).stderr)
        self.hunch("-fstack-protector", "-c", "-x", "c", "/dev/null", "-o", "a.o")

    def test_options_reach_the_assembler(self):
        self.write("folder/answer.inc", ".set ANSWER, 42\n")
        self.write("b.s", '.include "answer.inc"\n.long ANSWER\n')
        self.write("tools/as", '#!/bin/sh\necho chosen\nexec as "$@"\n')
        (self.directory / "tools/as").chmod(0o755)
        self.assertEqual(self.hunch("-Ifolder", "-Btools", "-c", "b.s").stdout, "chosen\n")

    def test_specs(self):
        self.write("own.specs", "*self_spec:\n+ %{!fPIC:-fno-PIE -no-pie} -DFROM_SPECS\n\n")
        macros = self.hunch("-specs=own.specs", "-dM", "-E", "a.c").stdout
        self.assertEqual(("FROM_SPECS" in macros, "__PIC__" in macros), (True, False))
        self.assertIn("__PIC__", self.hunch("-specs=own.specs", "-fPIC", "-dM", "-E", "a.c").stdout)
        self.hunch("-specs=own.specs", "a.c")
        self.assertIn("EXEC", self.execute("readelf", "-h", "a.out").stdout)
        self.assertIn("absent.specs", self.hunch("-specs=absent.specs", "a.c", status=2).stderr)

    def test_a_long_response_file(self):
        name = "it's a \\" + "d" * 200 + ".a"
        self.execute("ar", "rc", name)
        self.write("list", "a.c\n" + 12000 * ('"' + name.replace("\\", "\\\\") + '"\n'))
        self.hunch("@list")
        self.execute("./a.out")

    def test_dependencies_by_other_ways(self):
        self.hunch("-Wp,-MMD,given.d,-MP", "-c", "a.c")
        self.assertIn("\na.h:", self.read("given.d"))
        for _ in range(2):
            self.hunch("-c", "a.c", environment={"DEPENDENCIES_OUTPUT": "named.d target"})
        self.assertEqual(self.read("named.d"), 2 * "target: a.c \\\n a.h\n")

    def test_queries_heed_other_options(self):
        for words in (["-fuse-ld=gold", "-print-prog-name=ld"], ["--sysroot", "/x", "-print-sysroot"]):
            self.assertEqual(self.hunch(*words).stdout, self.execute(GCC, *words).stdout)

    def test_a_relative_tmpdir_and_an_output_that_is_a_link(self):
        self.write("store/a.s", "")
        (self.directory / "a.s").symlink_to("store/a.s")
        self.hunch("-S", "-fstack-usage", "a.c", environment={"TMPDIR": "store"})
        self.assertIn("main:", self.read("store/a.s"))
        self.assertIn("main", self.read("a.su"))

    def test_what_the_object_records(self):
        self.hunch("-O2", "-frecord-gcc-switches", "-ffile-prefix-map=/secret=.", "-c", "a.c")
        self.assertRegex(self.execute("readelf", "-p", ".GCC.command.line", "a.o").stdout, r"hunch \S+ -O2 -frecord-gcc-switches\n")
        self.assertIn("release 4.7", self.execute("readelf", "-p", ".comment", "a.o").stdout)

    def test_include_depth(self):
        self.write("a.h", '#if __INCLUDE_LEVEL__ < 260\n#include "a.h"\n#endif\n')
        self.hunch("-c", "a.c", status=1)
        self.hunch("-fmax-include-depth=400", "-c", "a.c")

    def test_preprocessed_text_gives_the_same_code(self):
        for source in sorted((ROOT / "lang-tests/realtime").glob("*.c"))[::3]:
            self.hunch("-O2", "-E", source, "-o", "a.i")
            listings = [self.hunch("-w", "-O2", "-S", given, "-o", "-").stdout.split("\n", 1)[1] for given in (source, "a.i")]
            self.assertEqual(*listings, source.name)
