"""The GNU C and the options that kernels, runtimes and their build systems use."""

import json
import re
import signal

from harness import GCC, HUNCH, ROOT, CommandTest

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


class Conventions(SystemsTest):
    SOURCES = [ROOT / f"lang-tests/language/{name}.c" for name in ("builtin_jumps", "ms_abi", "soft_floats")]

    def test_they_survive_each_form_and_protection(self):
        for source in self.SOURCES:
            self.hunch("-w", "-O1", "--emit=ir-json", source, "-o", "a.json")
            self.hunch("run", "a.json", "-lm")
            self.hunch("-w", "-O2", "-flto", "-g", "-fcf-protection", "-fstack-protector-all", "-fno-asynchronous-unwind-tables",
                       "-c", source, "-o", "a.o")
            self.hunch("-O2", "-flto", "a.o", "-lm")
            self.execute("./a.out")

    def test_an_ms_abi_entry_is_not_instrumented(self):
        for flag in ("--coverage", "-fprofile-generate", "-pg"):
            self.hunch("-w", "-O1", flag, self.SOURCES[1])
            self.execute("./a.out")

    def test_builtin_jumps_cross_to_gcc_s_code(self):
        self.write("set.c", "void leave(void **);\nint main(void) { void *buffer[5]; if (__builtin_setjmp(buffer)) return 7; leave(buffer); }")
        self.write("leave.c", "void leave(void **buffer) { __builtin_longjmp(buffer, 1); }")
        for flags in ([], ["-fcf-protection"], ["-mindirect-branch=thunk"]):
            for ours, theirs in (("set.c", "leave.c"), ("leave.c", "set.c")):
                self.execute(GCC, "-O2", *flags, "-c", theirs, "-o", "theirs.o")
                self.hunch("-O2", *flags, ours, "theirs.o")
                self.execute("./a.out", status=7)

    def test_gdb_finds_its_way_through_an_ms_abi_entry(self):
        self.write("a.c", "__attribute__((ms_abi)) int f(int n, _Float128 q, _Float16 h) {\nreturn n + q + h; }\n"
                          "int main(void) { return f(1, 2.5, 3.5); }")
        self.hunch("-g", "a.c")
        shown = self.execute("gdb", "-batch", "-ex", "break a.c:2", "-ex", "run", "-ex", "backtrace", "a.out").stdout
        self.assertRegex(shown, r"(?s)#0 +f \(n=1, q=2.5, h=3.5\).*#2 .* main ")

    def test_the_interpreter_and_the_analyser_work_or_refuse_at_the_line(self):
        self.hunch("run", "--interpret", "-w", self.SOURCES[0])
        self.write("a.c", "_Float128 q = 1; _Float16 h = 2;\nint main(void) { return (q / 3 + h) * 3 + 0.5; }")
        self.hunch("run", "--interpret", "a.c", status=7)
        self.assertRegex(self.hunch("wcet", "a.c", status=1).stderr, r"a.c:2:\d+: error: .*__\w+tf")
        self.write("a.c", "void *buffer[5];\nvoid task(void) { __builtin_longjmp(buffer, 1); }\nint main(void) { if (!__builtin_setjmp(buffer)) task(); }")
        self.assertRegex(self.hunch("wcet", "--entry=task", "a.c", status=1).stderr, r"a.c:2:\d+: error: ")
        self.write("a.c", "\n__attribute__((ms_abi)) int f(int n) { return n; }\nint main(void) { return f(0); }")
        self.assertRegex(self.hunch("run", "--interpret", "a.c", status=None).stderr, r"a.c:2:\d+: error: .*assembly")


class Kernels(SystemsTest):
    FLAGS = ["-O2", "-mcmodel=kernel", "-fno-PIE", "-mno-sse", "-mno-red-zone", "-mpreferred-stack-boundary=3"]

    def assembly(self, source, *flags):
        self.write("a.c", source)
        return self.hunch(*flags, "-S", "a.c", "-o", "-").stdout

    def test_constants_are_seen_through_any_inlining(self):
        self.write("a.c", """void missing(void), forbidden(void) __attribute__((error("not folded")));
            static int is_known(int n) { return __builtin_constant_p(n); }
            static inline int passes_on(int n) { return is_known(n + 1); }
            static int square(int n) { return n * n; }
            static inline void check(int n) { if (square(n) != 9) forbidden(); }
            static inline int is_enabled(void) { return 0; }
            static inline void ignore(void (*unused)(void)) {}
            __attribute__((cold, no_profile_instrument_function)) int main(int count, char **words) {
                int local = 3;
                check(local), check(-3);
                if (is_enabled()) missing();
                ignore(missing);
                return is_known(4) + 2 * passes_on(square(2)) + 4 * __builtin_constant_p(local) + 8 * is_known(count) + 16 * passes_on(count);
            }""")
        for flags in (["-O1"], ["-O2"], ["-Os"], ["-O2", "--inline=random:3"]):
            self.hunch(*flags, "a.c")
            self.execute("./a.out", status=7)

    def test_the_return_address_in_an_always_inline_function_is_its_caller_s(self):
        self.run_at_each_level("static inline __attribute__((always_inline)) void *back(void) { return __builtin_return_address(0); }\n"
                               "int main(void) { return back() != __builtin_return_address(0); }")

    def test_the_length_of_a_literal_is_a_constant(self):
        self.write("a.c", "static inline __attribute__((always_inline)) int is_short(const char *text) {\n"
                          "long size = __builtin_strlen(text) + 1; return __builtin_constant_p(size) && size == 4; }\n"
                          'int main(int count, char **words) { return is_short("abc") + 2 * is_short(*words + 4); }')
        self.hunch("-O2", "a.c")
        self.execute("./a.out", status=1)

    def test_inline_code_stays_in_its_caller_s_section(self):
        code = self.assembly("int early(int, int, int, int, int);\nstatic inline int helper(int n) { return early(n, 1, 2, 3, 4) * n + early(5, n, 6, 7, 8); }\n"
                             '__attribute__((cold, section(".early"))) int f(int n) { return helper(helper(helper(n))); }', "-Os")
        self.assertNotIn("helper", code)

    def test_an_always_inline_function_in_a_cycle_brings_its_own_callees_along(self):
        always = "inline __attribute__((always_inline, gnu_inline))"
        for order in ("return middle(n);", "return outer(n - 1) + 1;"):
            self.run_at_each_level(f"extern {always} int leaf(int n) {{ return n + 1; }}\nint outer(int);\nstatic {always} int middle(int);\n"
                                   f"int main(int n, char **words) {{ n += 2; {order} }}\n"
                                   f"static {always} int middle(int n) {{ return leaf(outer(n - 1)); }}\n"
                                   "int outer(int n) { return n ? middle(n) : 0; }", status=3)

    def test_an_asm_that_names_a_string_forces_no_inlining(self):
        code = self.assembly('static int helper(int n) { __asm__("# %c0" : : "i"("text")); return n; }\nint f(int n) { return helper(n); }',
                             *self.FLAGS, "-O0")
        self.assertRegex(code, r"call\s+helper")

    def test_some_builtins_need_no_library(self):
        self.write("a.c", "volatile int n = '7'; volatile double x = -2;\nint main(void) { return __builtin_isdigit(n) + __builtin_isdigit(n + 3) +\n"
                          "__builtin_isdigit(-n) + 2 * __builtin_isascii(n) + __builtin_isascii(-n) + __builtin_toascii(n + 128) + __builtin_abs(-n) -\n"
                          "__builtin_labs(n) + __builtin_fabs(x) + __builtin_copysignf(10, x); }")
        for flags in (["-O0", "-ffreestanding"], ["-O2", "-fno-builtin"], ["-O2"]):
            self.hunch(*flags, "-c", "a.c")
            self.assertEqual(self.execute("nm", "-u", "a.o").stdout, "")
            self.hunch("a.o")
            self.execute("./a.out", status=50)

    def test_fixed_code_needs_no_loader(self):
        self.write("a.c", "extern char absent[] __attribute__((weak)); int here; int *const table[] = {&here};\n"
                          'int f(void) { __asm__(".pushsection .list, \\"a\\"; .quad %c0; .popsection" : : "i"(absent)); return absent != 0; }')
        self.hunch(*self.FLAGS, "-c", "a.c")
        listing = self.execute("objdump", "-r", "a.o").stdout
        self.assertRegex(listing, r"(?s)R_X86_64_32S +absent.*\[\.rodata\]")
        self.assertNotRegex(listing, r"GOT|\.data")

    def test_frames_stay_aligned_to_eight_bytes(self):
        code = self.assembly("void use(void *);\nvoid f(int n, ...) { long array[8]; __builtin_va_list list; __builtin_va_start(list, n);\n"
                             "use(array); use(list); }", *self.FLAGS)
        self.assertNotRegex(code, r"andq.*%rsp")

    def test_the_probe_for_the_stack_protector(self):
        self.assertIn("%gs:40", self.assembly("int f(void) { char unused[200]; return 3; }", *self.FLAGS, "-O0", "-fstack-protector"))

    def test_no_indirect_jump_or_return_escapes_its_thunk(self):
        source = ("void *buffer[5]; void leave(void) { __builtin_longjmp(buffer, 1); }\n"
                  "int pick(int n) { switch (n) { " + "".join(f"case {i}: return other(n * {i}) + {i};" for i in range(9)) + " } return 0; }\n"
                  "__attribute__((cold)) int rare(int (*f)(void)) { return f() + 1; }\n"
                  "int tail(int (*f)(void)) { { int local; other(&local); } return f(); }\n"
                  "__attribute__((ms_abi)) int foreign(int (__attribute__((ms_abi)) *f)(int)) { return f(1); }\n"
                  "int run(const char *code) { static void *const to[] = {&&a, &&b, &&c, &&d, &&e, &&f}; int n = 0; goto *to[*code++];\n"
                  + "".join(f"{name}: n = other(n); goto *to[*code++];" for name in "abcde") + " f: return n; }\n"
                  "int main(void) { return pick(3) + run(\"\\1\\2\\5\"); }")
        self.write("other.c", "int other(int n) { return n + 1; }")
        code = self.assembly("int other();\n" + source, *self.FLAGS, "-mindirect-branch=thunk-extern", "-mindirect-branch-register",
                             "-mfunction-return=thunk-extern")
        self.assertEqual(re.findall(r"(?:call|jmp)\s+\*.*|\bret\b", code), ["ret"])  # of the retpoline in __builtin_longjmp
        self.assertIn("__x86_return_thunk", code)
        self.run_at_each_level("int other();\n" + source, "-mindirect-branch=thunk", "-mfunction-return=thunk", "other.c", status=15)

    def test_assembly_for_another_mode(self):
        self.write("a.S", "#if defined __i386__ && !defined __x86_64__ && __SIZEOF_POINTER__ == 4\npushl %eax\n#else\n#error\n#endif\n")
        for mode in ("-m16", "-m32"):
            self.hunch(mode, "-march=i386", "-mregparm=3", "-c", "a.S")
            self.assertIn("elf32-i386", self.execute("objdump", "-f", "a.o").stdout)
            self.hunch(mode, "-E", "-xc", "/dev/null", status=2)

    def test_a_name_is_pasted_to_a_parameter_of_an_assembler_macro(self):
        self.write("a.S", "#define START(name) start_##name:\n.macro entry which\nSTART(\\which)\n.endm\nentry first\n")
        self.hunch("-c", "a.S")
        self.assertIn(" start_first\n", self.execute("nm", "a.o").stdout)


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

    def test_bear_lists_each_compilation(self):
        self.write("b.c", "int b;")
        self.write("Makefile", "a: a.o b.o\nCFLAGS = -O2 -DNAME=1\n")
        self.execute("bear", "--", "make", f"CC={HUNCH}")
        commands = sorted(entry["arguments"][1:] for entry in json.loads(self.read("compile_commands.json")))
        self.assertEqual(commands, [["-O2", "-DNAME=1", "-c", "-o", f"{name}.o", f"{name}.c"] for name in "ab"])

    def test_a_failed_link_keeps_the_old_program_whatever_it_records(self):
        self.write("b.c", "void missing(void); int main(void) { missing(); }")
        for flags in (["-Wl,-Map,a.map"], ["-Xlinker", "--dependency-file=a.map"]):
            for _ in range(2):
                self.hunch("a.c", *flags, "-o", "program")
            self.assertRegex(self.read("a.map"), r"(?m)^(OUTPUT\()?program\b")
            self.hunch("b.c", *flags, "-o", "program", status=1)
            self.execute("./program")
            self.assertEqual(list(self.directory.glob(".hunch*")), [])

    def test_include_depth(self):
        self.write("a.h", '#if __INCLUDE_LEVEL__ < 260\n#include "a.h"\n#endif\n')
        self.hunch("-c", "a.c", status=1)
        self.hunch("-fmax-include-depth=400", "-c", "a.c")

    def test_preprocessed_text_gives_the_same_code(self):
        for source in sorted((ROOT / "lang-tests/realtime").glob("*.c"))[::3]:
            self.hunch("-O2", "-E", source, "-o", "a.i")
            listings = [self.hunch("-w", "-O2", "-S", given, "-o", "-").stdout.split("\n", 1)[1] for given in (source, "a.i")]
            self.assertEqual(*listings, source.name)
