"""hunch run --interpret: it agrees with native builds, serves as an oracle between passes, and stops at faults."""

import re

from harness import GCC, ROOT, CommandTest

TESTS = ROOT / "lang-tests"
# Every program in lang-tests/ that the interpreter refuses, with its reason. docs/interpreter.md lists them too.
UNSUPPORTED = {"language/extensions.c": "does not support '__start_own_table'",  # nor its threads, atomics and assembly
               "language/assembly.c": "does not support assembly",
               "language/atomics.c": "does not support assembly",  # which saves the floating-point environment
               "language/attributes.c": "does not support '__builtin_",
               "language/complex.c": "long double _Complex results",
               "language/ms_abi.c": "does not support assembly",
               "language/soft_floats.c": "in native calls",
               "language/vectors.c": "does not support vectors of more than 16 bytes"}
ARGUMENTS = {"bench/sieve.c": ["2000"], "bench/triad.c": ["3"]}
HEADERS = "".join(f"#include <{name}.h>\n" for name in "setjmp signal stdarg stdio stdlib string".split()) + "#line 1\n"


class Agreement(CommandTest):
    def check_folder(self, folder):
        sources = sorted((TESTS / folder).glob("*.c"))
        self.assertTrue(sources)
        for source in sources:
            name = f"{folder}/{source.name}"
            words = ["-w", source, "-lm", "-latomic", "--", *ARGUMENTS.get(name, [])]
            expected = self.hunch("run", *words).stdout
            for level in ("-O0", "-O2"):
                with self.subTest(name=name, level=level):
                    if name in UNSUPPORTED:
                        self.assertIn(UNSUPPORTED[name], self.hunch("run", "--interpret", level, *words, status=1).stderr)
                        self.assertIn(name, (ROOT / "docs/interpreter.md").read_text())
                    else:
                        self.assertEqual(self.hunch("run", "--interpret", level, *words).stdout, expected)

    def test_small_vectors_and_complex_numbers(self):
        self.write("a.c", """#include <complex.h>
            typedef short V __attribute__((vector_size(16)));
            int printf(const char *, ...);
            int main(int count, char **words) {
                V v = {1, 2, 3, count}, w = __builtin_shuffle(v * 3 - (v > 1), (V){3, 2, 1, 0});
                double complex z = (3 + 4 * I) / (count - 2 * I);
                w[count]++;
                printf("%d %d %d %g %g", w[0], w[1], w[2], creal(z), cimag(z * z));
            }""")
        for level in ("-O0", "-O2"):
            self.assertEqual(self.hunch("run", "--interpret", level, "a.c").stdout, "3 11 7 -1 -4")

    def test_language(self):
        self.check_folder("language")

    def test_realtime(self):
        self.check_folder("realtime")

    def test_bench(self):
        self.check_folder("bench")

    def test_every_prefix_of_the_pipeline_keeps_the_meaning(self):
        passes = [line.split()[0] for line in self.hunch("--list-passes").stdout.splitlines()]
        passes = passes[:passes.index("tiers")]  # the back end's passes make asm statements
        for name in ("language/bit_fields.c", "language/control.c", "realtime/calendar.c"):
            expected = self.hunch("run", "-w", TESTS / name, "-lm").stdout
            self.hunch("-w", "-O2", "--passes=", "--emit=ir", TESTS / name, "-o", "fresh.hir")
            for count in range(len(passes) + 1):
                with self.subTest(name=name, after=passes[:count][-1:]):
                    result = self.hunch("run", "--interpret", "-O2", "--passes=" + ",".join(passes[:count]), "fresh.hir")
                    self.assertEqual(result.stdout, expected)

    def test_the_oracle_sees_a_wrong_pass(self):
        self.write("a.c", "int main(int count, char **words) { return count + 4; }")
        self.hunch("run", "--interpret", "a.c", status=5)
        self.hunch("run", "--interpret", "--passes=exec:sed s/add/subtract/", "a.c", status=253)


class Interpreter(CommandTest):
    def agree(self, source, *words, **options):
        self.write("a.c", HEADERS + source)
        native = self.hunch("run", "-w", "a.c", *words, status=None, **options)
        self.assertTrue(native.stdout, native.stderr)
        for level in ("-O0", "-O2"):
            result = self.hunch("run", "--interpret", "-w", level, "a.c", *words, status=native.returncode, **options)
            self.assertEqual(result.stdout, native.stdout)

    def test_callbacks_variadics_and_the_order_of_exit(self):
        self.agree(r"""
            #include <errno.h>
            static jmp_buf out;
            static void say(const char *format, ...) { va_list list; va_start(list, format); vprintf(format, list); va_end(list); }
            static int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
            static int leave(const void *a, const void *b) { longjmp(out, 7); }
            static void bye(void) { puts("atexit"); }
            static void caught(int number) { printf("signal %d\n", number); }
            __attribute__((constructor)) static void second(void) { puts("second"); }
            __attribute__((constructor(200))) static void first(void) { puts("first"); }
            __attribute__((destructor)) static void last(void) { puts("destructor"); }
            int main(int count, char **words) {
                int numbers[] = {3, 1, 2}, read;
                atexit(bye);
                qsort(numbers, 3, sizeof(int), order);
                say("%d %d %d %s %Lf %g %d %d %d %ld\n", numbers[0], numbers[2], count, words[2], 1.5L, 2.5, 5, 6, 7, -8L);
                if (!setjmp(out)) qsort(numbers, 3, sizeof(int), leave); else puts("jumped");
                signal(SIGUSR1, caught); raise(SIGUSR1);
                size_t size = 2; char *line = malloc(size), *end;
                getline(&line, &size, stdin); sscanf(line, "%d", &read); strtol(line, &end, 10);
                printf("%d %c %ld %d\n", read, end[20], ldiv(17, 5).rem, !fopen("absent", "r") && errno == ENOENT);
                free(line);
                exit(3);
            }""", "--", "one", "--trace", input="42 and a line that is longer than its buffer\n")

    def test_structs_and_wide_numbers_cross_into_a_shared_library(self):
        types = """typedef struct { double d; int i; } Mixed; typedef struct { float x, y, z; } Floats;
                   typedef struct { long a[5]; } Large; typedef struct { long double e; } Wide;"""
        self.write("library.c", types + """
            Mixed mix(char c, Floats f, Large l, __int128 w, int a, int b, __int128 v, Wide e) {
                return (Mixed){f.x + f.z + e.e, c + l.a[4] + (w >> 64) + (v >> 64) + a * b}; }
            Large grow(Floats (*make)(Large, Mixed, long double), long (*sum)(int, ...)) {
                return (Large){{make((Large){{1, 2, 3, 4, 5}}, (Mixed){6, 7}, 8).z, sum(9, 1, 2, 3, 4, 5, 6, 7, 8, 9)}}; }
            long double halve(long double (*get)(void)) { return get() / 2; }""")
        self.execute(GCC, "-shared", "-fPIC", "library.c", "-o", "libown.so")
        self.agree(types + r"""
            Mixed mix(char, Floats, Large, __int128, int, int, __int128, Wide); Large grow(void *, void *); long double halve(void *);
            static Floats make(Large l, Mixed m, long double e) { return (Floats){0, 0, l.a[4] + m.d * m.i + e}; }
            static long sum(int n, ...) { va_list list; va_start(list, n); long s = 0; while (n--) s = 2 * s + va_arg(list, int); return s; }
            static long double get(void) { return 0.1L; }
            int main(void) {
                Mixed m = mix(-3, (Floats){1, 2, 4}, (Large){{0, 0, 0, 0, 50}}, (__int128)9 << 64, 2, 3, (__int128)700 << 64, (Wide){0.5});
                Large l = grow(make, sum);
                printf("%g %d %ld %ld %.22Lg\n", m.d, m.i, l.a[0], l.a[1], halve(get));
            }""", "-L.", "-lown", environment={"LD_LIBRARY_PATH": "."})

    def test_correct_programs_raise_no_alarm(self):
        self.agree(r"""
            #include <sys/time.h>
            #include <sys/uio.h>
            struct padded { char c; long l; int unset; }; struct bits { int a : 3, b : 9; unsigned c : 1; };
            static volatile sig_atomic_t ticks;
            static void tick(int number) { ticks++; }
            static struct padded pass(struct padded p) { return p; }
            static int falls_off(void) {}
            int main(int count, char **words) {
                struct padded p, q; p.c = 1; p.l = 2; q = pass(p); memcpy(&p, &q, sizeof p);
                struct bits b; b.b = -5; b.c = 1; b.b++;
                char bytes[4]; readv(0, &(struct iovec){bytes, 4}, 1);
                int *grown = NULL, total = 0;
                for (int i = 0; i < 3000; i++) { grown = realloc(grown, (i + 1) * 40); grown[i] = i; int vla[i + 1]; vla[i] = 1; total += vla[i]; }
                for (int *end = grown + 3000; end != grown;) total += *--end;
                char *old = strdup("ab"), *inner = old + 1, *moved = realloc(old, 99);
                inner += moved - old; printf("%s %.4s %-*.*s%%\n", inner, bytes, 3, 2, bytes);
                falls_off(); free(grown); free(NULL);
                signal(SIGALRM, tick); setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 2000}}, NULL);
                while (!ticks) {}
                printf("%ld %d %d %c %d %d\n", p.l, b.b, b.c, bytes[2], total, ticks);
            }""", input="abcd")

    def test_faults_stop_at_their_line(self):
        for statement, message in [
            ("return 5 / (one - 1);", "division by zero"),
            ("return (-2147483647 - one) % -one;", "division of the most negative i32 by -1"),
            ("int a[4] = {0}; return a[3 + one];", "out-of-bounds read of 4 bytes at offset 16 of 'a' (16 bytes)"),
            ("int a[4], b[400], *p = a + 20 * one; *p = 1;", "out-of-bounds write of 4 bytes at offset 80 of 'a'"),
            ("int *first = table; return first[-one];", "at offset -4 of 'table'"),
            ("return table[-one];", "the subscript -1 is before the start of its array"),
            ("int *before = table - one; return before[one];", "reached from before the start of 'table'"),
            ("return 2147483647 + one;", "signed overflow"),
            ("return -2147483647 - one - one;", "signed overflow"),
            ("return 65536 * (one << 15);", "signed overflow"),
            ("char *p = malloc(8); p[7 + one] = 0;", "at offset 8 of the heap block from a.c:3 (8 bytes)"),
            ("char a[4]; strcpy(a, one ? \"four\" : \"\");", "out-of-bounds write of 5 bytes"),
            ("char a[2] = \"ab\"; return strlen(a);", "out-of-bounds read of 1 byte at offset 2"),
            ("char a[4]; sprintf(a, \"%d\", 1234 * one);", "out-of-bounds write by native code past the end of 'a'"),
            ("char *p = strdup(\"a\"); free(p); printf(\"%*d%% %s\", 2, 1, p);", "after it was freed"),
            ("char a[4]; a[0] = 'a'; printf(\"%s\", a);", "is used in a string"),
            ("printf(\"%d %d\", one);", "too few arguments"),
            ("int *p = calloc(1, 4); free(p); return *p;", "use of heap memory after it was freed"),
            ("int *p = malloc(4); free(p); free(p);", "after it was freed"),
            ("free(table);", "free of 'table' (12 bytes), which is not on the heap"),
            ("return *escape();", "use of a local variable after its function returned"),
            ("int *p = 0; return p[one];", "read through a null pointer"),
            ("int (*f)(void) = 0; return f();", "call through a null pointer"),
            ("*(char *)\"text\" = one;", "write to a literal (5 bytes), which is read-only"),
            ("return *(int *)(0x123456L * one);", "wild pointer"),
            ("int x; if (x) return 1;", "an undefined value, read from 'x' (4 bytes), is used in a comparison"),
            ("int *p = malloc(8); p[0] = 1; return p[1] + 1;", "is used in arithmetic"),
            ("struct { int a : 3, b : 4; } s; s.a = 1; printf(\"%d\", s.b);", "is used as an argument"),
            ("int *p; return *p;", "is used as an address"),
            ("return fault(one);", "stack overflow: calls are nested"),
            ("char a[300000000 * one]; a[0] = 1;", "stack overflow"),
            ("int absent(void); return absent();", "'absent' is defined neither"),
            ("__asm__(\"nop\");", "does not support assembly"),
            ("return __sync_fetch_and_add(table, 1);", "does not support '__sync_fetch_and_add_4'"),
        ]:
            with self.subTest(statement=statement):
                self.write("a.c", HEADERS + "int table[3]; int *escape(void) { int local = 1, *p = &local; return p; }\n"
                           f"int fault(int one) {{\n{statement}\nreturn 0; }}\n"
                           "int main(int count, char **words) { puts(\"before\"); fault(count); puts(\"after\"); }")
                result = self.hunch("run", "--interpret", "-w", "a.c", status=1)
                self.assertRegex(result.stderr, r"^a\.c:3:\d+: error: .*" + re.escape(message))
                self.assertRegex(result.stderr, r"a\.c:5:\d+: note: in 'fault', called here|and \d+ more calls")
                self.assertEqual(result.stdout, "before\n")

    def test_a_fault_in_inlined_code_shows_the_inlined_call(self):
        self.write("a.c", "static int share(int n) { return 9 / n; }\nint main(int count, char **words) { return share(count - 1); }")
        errors = self.hunch("run", "--interpret", "-O2", "--inline=size:50", "a.c", status=1).stderr
        self.assertRegex(errors, r"(?s)a\.c:1:\d+: error: division by zero.*a\.c:2:\d+: note: in 'share', inlined here")

    def test_counts_and_trace(self):
        self.write("a.c", "int main(void) { int product = 1; for (int i = 0; i < 5; i++) product *= 3; return product; }")
        counts = self.hunch("run", "--interpret", "--count", "-O1", "a.c", status=243).stderr
        trace = self.hunch("run", "--interpret", "--trace", "-O1", "a.c", status=243).stderr
        self.assertRegex(counts, r"(?m)^ +5 multiply$")
        self.assertEqual(re.findall(r"multiply .* -> i32 (\d+)", trace), ["3", "9", "27", "81", "243"])
        self.assertRegex(counts, rf"(?s)^ +{len(trace.splitlines())} instructions\n.* {len(trace.splitlines())} @main\n")

    def test_what_cannot_be_run(self):
        self.write("a.c", "int f(void) { return 0; }")
        self.write("main.c", "int f(void); int main(void) { return f(); }")
        self.hunch("run", "--interpret", "a.c", "main.c")
        self.hunch("run", "--count", "main.c", status=2)
        self.assertIn("no function 'main'", self.hunch("run", "--interpret", "a.c", status=1).stderr)
        self.hunch("-c", "a.c")
        self.assertIn("needs 'a.o' to be a shared library", self.hunch("run", "--interpret", "main.c", "a.o", status=1).stderr)
