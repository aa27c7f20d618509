"""What the back end must put into an object, where running one program would not show it."""

import re

from harness import GCC, CommandTest


class Objects(CommandTest):
    def test_an_alias_keeps_its_own_definition(self):
        self.write("lib.c", 'int value = 1; extern int own __attribute__((alias("value"), visibility("hidden")));'
                            "int both(void) { return value * 10 + own; }")
        self.write("main.c", "int value = 2; int both(void); int main(void) { return both(); }")
        self.hunch("-O2", "-fPIC", "-shared", "lib.c", "-o", "libown.so")
        self.hunch("main.c", "./libown.so")
        self.execute("./a.out", status=21)
        self.write("weak.c", '__attribute__((weak)) int pick(void) { return 1; } int usual(void) __attribute__((alias("pick")));'
                             "int (*volatile taken)(void); int main(void) { taken = usual; return pick() * 10 + taken(); }")
        self.write("strong.c", "int pick(void) { return 2; }")
        for flags in (["-O2"], ["-O2", "-flto"]):
            self.hunch("run", *flags, "weak.c", "strong.c", status=21)

    def test_labels_of_inline_assembly_reach_across_partitions(self):
        self.write("a.c", r'''
            __attribute__((section("first"), used)) void define(void) { __asm__(".Lshared: nop"); }
            __attribute__((section("second"), used)) void use(void) { __asm__("jmp .Lshared\n .Lown: nop"); }
            __asm__(".data\n .quad .Lown\n .text");
            int main(void) { return 0; }''')
        self.hunch("run", "-O2", "-g", "-ffunction-sections", "a.c")

    def test_scopes_and_inlined_calls_share_the_stack(self):
        self.write("a.c", "void use(char *); static inline __attribute__((always_inline)) void one(void) { char b[1000]; use(b); }"
                          "void f(void) {" + "{ char b[1000]; use(b); } one();" * 20 + "}")
        for flags, least, most in ((["-O0"], 1000, 1200), (["-O2"], 1000, 1200), (["-O2", "-fstack-reuse=none"], 40000, 50000)):
            self.hunch(*flags, "-fstack-usage", "-c", "a.c")
            self.assertTrue(least <= int(re.search(r":f\t(\d+)", self.read("a.su"))[1]) < most, self.read("a.su"))

    def test_fortified_calls_stop_overflows_and_cost_nothing_where_they_cannot_fail(self):
        self.write("a.c", r'''
            #include <fcntl.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <unistd.h>
            struct { char name[4]; int after[9]; } record;
            int main(int count, char **words) {
                char local[8], *heap = malloc(count), *text = words[2];
                int size = atoi(text);
                switch (*words[1]) {
                case 'm': memcpy(local + 2, "0123456789", size); break;
                case 's': strcpy(record.name, text); break;
                case 'p': sprintf(local, "%s%.1f", text, 2.0); break;
                case 'r': return read(open("/dev/zero", O_RDONLY), local, size) < 0;
                case 'h': memset(heap, 0, size); return write(1, heap, 0);
                }
                return write(1, local, 0);
            }''')
        self.hunch("-O2", "-D_FORTIFY_SOURCE=3", "a.c")
        for kind, fits, overflows in (("m", 6, 7), ("s", 123, 1234), ("p", 1234, 12345), ("r", 8, 9), ("h", 3, 4)):
            self.execute("./a.out", kind, fits)
            self.assertIn("buffer overflow detected", self.execute("./a.out", kind, overflows, status=-6).stderr)
        self.write("b.c", '#include <stdio.h>\n#include <string.h>\nchar b[8];'
                          'void f(char *p, int n) { memcpy(b, p, 8); memset(p, 0, n); strcpy(b, "fits"); printf("line\\n"); }')
        self.assertNotIn("_chk", self.hunch("-O2", "-D_FORTIFY_SOURCE=2", "-S", "-o-", "b.c").stdout)

    def test_a_fortified_function_may_be_used_before_its_header(self):
        self.write("a.c", r'''
            long read(int, void *, unsigned long);
            long (*early_read)(int, void *, unsigned long) = read;
            static inline void early(char *to, const char *from, int size) {
                __builtin_memset(to, 0, size), __builtin_memcpy(to, from, size), __builtin_strcpy(to, "");
                __builtin_snprintf(to, size, "%d", size);
            }
            #include <stdio.h>
            #include <string.h>
            #include <unistd.h>
            int main(int count, char **words) {
                char text[9];
                early(text, *words, count);
                switch (*words[1]) {
                case 'c': memcpy(text, *words, count * 5); break;
                case 'm': memset(text, 0, count * 5); break;
                case 's': strcpy(text, words[1]); break;
                case 'p': snprintf(text, count * 5, "%d", count); break;
                case 'r': return read(0, text, count * 5);
                }
                return puts(text) < 0;
            }''')
        self.hunch("-O2", "-D_FORTIFY_SOURCE=2", "a.c")
        self.assertEqual(self.execute("./a.out", "none").stdout, "2\n")
        for kind in "cmspr":
            self.assertIn("buffer overflow detected", self.execute("./a.out", kind * 9, status=-6).stderr)

    def test_a_forbidden_call_is_an_error_only_if_it_stays(self):
        self.write("a.c", 'void bad(void) __attribute__((error("too large")));\n'
                          "static inline __attribute__((always_inline)) void check(int n) { if (__builtin_constant_p(n) && n > 4) bad(); }\n"
                          "void f(int n) { check(n); check(SIZE); }")
        self.hunch("-O2", "-DSIZE=4", "-c", "a.c")
        self.assertRegex(self.hunch("-O2", "-DSIZE=5", "-c", "a.c", status=1).stderr, r"a\.c:2:\d+: error: call to 'bad': too large")

    def test_variables_start_as_asked(self):
        self.write("a.c", r'''
            int printf(const char *, ...);
            int main(int count, char **words) {
                int number; _Bool truth; double real; unsigned char fixed[100], sized[count + 70];
                printf("%x %d %g %d %d\n", number, truth, real, fixed[99], sized[70]);
            }''')
        for kind in ("zero", "pattern"):
            self.execute(GCC, "-w", f"-ftrivial-auto-var-init={kind}", "a.c")
            for level in ("-O0", "-O2"):
                self.assertEqual(self.hunch("run", level, f"-ftrivial-auto-var-init={kind}", "a.c").stdout, self.execute("./a.out").stdout)

    def test_a_hidden_declaration_needs_a_definition_only_if_it_is_used(self):
        self.write("a.c", '__attribute__((visibility("hidden"))) int used(void), gone(void);'
                          "int f(unsigned n) { return (n | 1) ? used() : gone(); }")
        self.hunch("-O2", "-fPIC", "-c", "a.c")
        symbols = self.execute("readelf", "-sW", "a.o").stdout
        self.assertRegex(symbols, r"HIDDEN +UND used")
        self.assertNotIn("gone", symbols)

    def test_a_function_of_any_name_can_return_twice(self):
        self.write("save.s", ".globl save\nsave: jmp _setjmp@PLT\n.section .note.GNU-stack\n")
        self.write("a.c", r'''
            #include <setjmp.h>
            int save(jmp_buf) __attribute__((returns_twice));
            jmp_buf back; volatile int seed = 3;
            __attribute__((noinline)) void leave(int a, int b) { if (a) longjmp(back, a + b); }
            int main(void) {
                int a = seed, b = seed * 2, c = seed * 3, d = seed * 4, e = seed * 5, f = seed * 6, g = seed * 7, h = seed * 8;
                if (save(back))
                    return a + b + c + d + e + f + g + h;
                int i = seed, j = seed, k = seed, l = seed, m = seed, n = seed, o = seed, p = seed;
                leave(0, 0);
                leave(i + j + k + l, m + n + o + p);
                return i + j + k + l + m + n + o + p;
            }''')
        self.hunch("run", "-O2", "a.c", "save.s", status=108)

    def test_inlined_calls_nest_no_deeper_than_the_limit(self):
        self.write("a.c", "volatile int v; static int f0(int x) { return x; }"
                   + "".join(f"static int f{i}(int x) {{ v++; return f{i - 1}(x) + 1; }}" for i in range(1, 40))
                   + "int main(void) { return f39(0); }")
        module = self.hunch("-O2", "--inline=size:10000", "--param", "inline-depth=9", "--emit=ir", "a.c").stdout
        self.assertEqual(module.count("\nfunction "), 4)  # ten of the forty in each


class Rules(CommandTest):
    def test_the_interpreter_catches_a_read_through_the_wrong_type(self):
        self.write("a.c", "struct pair { int a, b; }; union { int whole; float real; } both; struct pair pair; void *volatile place;\n"
                          "int main(int count, char **words) { place = &pair.b; pair.b = both.whole = 0;\n"
                          "if (*(int *)place || *(unsigned *)place || *(char *)place || both.real) return 3;\n"
                          "if (count == 2) return *(float *)place != 0;\n"
                          "if (count == 3) return ((struct pair *)place)->a; }")
        self.hunch("run", "--interpret", "-O2", "a.c")
        for words, line in ((["x"], 4), (["x", "y"], 5)):
            self.assertRegex(self.hunch("run", "--interpret", "-O2", "a.c", "--", *words, status=1).stderr,
                             rf"a\.c:{line}:\d+: error: this read of 'pair' .* breaks the aliasing rules")
            self.hunch("run", "--interpret", "-O2", "-fno-strict-aliasing", "a.c", "--", *words)

    def test_the_interpreter_calls_the_c_library_and_not_hunch(self):
        self.write("a.c", "#include <errno.h>\n#include <sys/socket.h>\nint main(void) { return accept(-1, 0, 0) != -1 || errno != EBADF; }")
        self.hunch("run", "--interpret", "a.c")
