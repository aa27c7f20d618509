"""Each test invites one of GCC's optimizers to act on something that the back end could have told it falsely."""

import re
import resource

from harness import GCC, CommandTest

OPTIMIZING = ("-O1", "-O2", "-O3", "-Os")
EVERY_LEVEL = ("-O0", *OPTIMIZING)


def stack_of(kilobytes):
    return lambda: resource.setrlimit(resource.RLIMIT_STACK, (kilobytes << 10,) * 2)


class BackTest(CommandTest):
    def check(self, sources, *flags, levels=EVERY_LEVEL, stack=8192):
        """The program exits with 0 at each level, as it does under GCC."""
        names = [self.write(f"{number}.c", source) for number, source in enumerate([sources] if isinstance(sources, str) else sources)]
        self.execute(GCC, "-w", levels[0], *names, *flags)
        self.execute("./a.out", preexec_fn=stack_of(stack))
        for level in levels:
            with self.subTest(level=level, flags=flags):
                self.hunch("-w", "--verify", level, *names, *flags)
                self.execute("./a.out", preexec_fn=stack_of(stack))


class Sizes(BackTest):
    def test_a_load_stays_behind_its_guard(self):
        for declaration, definition, index in (("extern int cells[];", "int cells[2];", "[9000000]"),
                                               ("extern int cells[2];", "int cells[2];", "[9000000]"),
                                               ("__attribute__((weak)) int cells[9000001];", "int cells[2];", "[0]"),
                                               ("int cells[2] = {1};", "", "[9000000]"),
                                               ("extern struct { int n, more[]; } cells;", "int cells[2];", ".more[9000000]")):
            self.check([declaration + f"""volatile int limit = 2;
                __attribute__((noipa)) int sum(int rounds, int limit) {{
                    int total = 0;
                    while (rounds--) total += limit > 9000000 ? cells{index} : rounds;
                    return total;
                }}
                int main(void) {{ return sum(limit + 2, limit) != 6; }}""", definition], levels=OPTIMIZING[:3])

    def test_a_load_stays_behind_a_call_that_does_not_return(self):
        self.check(["""extern int rows[][8]; void exit(int);
            static __attribute__((noinline)) void leave(int n) { exit(n); }
            int main(void) { for (int n = 0;; n = rows[1 << 20][0]) leave(n); }""", "int rows[1][8];"])

    def test_an_object_may_be_larger_than_its_declaration(self):
        self.check(["""extern struct { char tag; long more[]; } list; extern char area[1];
            __attribute__((noipa)) long both(long *p, long *q) {
                list.more[3] = 1, area[0] = 1;
                *p = 5, *q = 7;
                return list.more[3] + area[0];
            }
            int main(void) { return both(&list.more[3], (long *)area) != 12; }""", "long list[9], area[9];"])


class Linkage(BackTest):
    BODY = "(const char *s) { int n = 0; while (*s) n = n * 31 + *s++; return n & 127; }"

    def test_the_twin_of_a_weak_function_keeps_its_own_body(self):
        for twin in ("__attribute__((weak))", "", "static __attribute__((noinline))"):
            self.check([f"__attribute__((weak)) int first{self.BODY} {twin} int second{self.BODY} __attribute__((weak)) int third{self.BODY}"
                        'const char *volatile text = "a"; int main(void) { return second(text) != 97 || first(text) != 1 || third(text) != 3; }',
                        "int first(const char *s) { return 1; } int third(const char *s) { return 3; }"], "-g", "-ffunction-sections", levels=OPTIMIZING[1:])

    def test_so_does_that_of_an_interposed_one(self):
        self.write("library.c", f"int first{self.BODY} int second{self.BODY}")
        self.hunch("-O2", "-fPIC", "-shared", "library.c", "-o", "library.so")
        self.check('int second(const char *); int first(const char *s) { return 1; } int main(void) { return second("a") != 97; }', "./library.so", levels=["-O0"])

    def test_a_call_is_bound_when_it_is_first_made(self):
        self.write("library.c", "int present(void) { return 0; }\n#ifdef NEW\nint absent(void) { return 1; }\n#endif\n")
        self.write("a.c", "#include <math.h>\nint present(void), absent(void); volatile double x;"
                          "int main(void) { return present() ? absent() + y1(x) : 0; }")
        self.hunch("-DNEW", "-Dabsent=y1", "-fno-builtin", "-fPIC", "-shared", "library.c", "-o", "library.so")
        self.hunch("-O2", "-Dabsent=present", "a.c", "./library.so")
        self.hunch("-fPIC", "-shared", "library.c", "-o", "library.so")
        self.execute("./a.out")

    def test_a_resolver_copies_and_clears_without_the_library(self):
        self.check("""struct state { long words[90]; } model = {{1}};
            __attribute__((noipa)) static int look(struct state *a, struct state *b) { return a->words[0] + b->words[89]; }
            static int zero(void) { return 0; }
            static void *choose(void) { struct state a = model, b = {{0}}; return look(&a, &b) == 1 ? zero : 0; }
            int answer(void) __attribute__((ifunc("choose")));
            int main(void) { return answer(); }""", "-static")


class Names(BackTest):
    def test_a_name_like_gcc_s_or_the_back_end_s_is_the_program_s(self):
        for name in ("_sub_I_00100_0", "__hunch_0s1", "__hunch_0b0", "CSWTCH.1", "pick.cold", "pick.constprop.0"):
            self.check([f"""__attribute__((weak)) int odd(void) __asm__("{name}"); int odd(void) {{ return 1; }}
                int main(void) {{ return odd() != 2; }}""", f"""int odd(void) __asm__("{name}"); int odd(void) {{ return 2; }}
                __attribute__((cold, section("other"))) int rare(void) {{ return odd(); }}"""], levels=("-O0", "-O2"))

    def test_gcc_s_own_tables_give_way(self):
        self.write("a.c", """int table __asm__("CSWTCH.1") = 5, other __asm__("CSWTCH.2") = 6;
            __attribute__((noipa)) int pick(int x) { switch (x) { case 0: return 7; case 1: return 3; case 2: return 9; case 3: return 1; case 4: return 12; } return 0; }
            int main(void) { return pick(2) + table + other; }""")
        self.hunch("run", "-O2", "a.c", status=20)

    def test_each_file_scope_asm_goes_on_where_the_last_ended(self):
        for flags in ([], ["-flto"]):
            self.check(['__asm__(".data"); __asm__(".globl cell; cell: .long 1"); __asm__(".previous"); extern int cell; int seven(void);'
                        "int main(void) { return ++cell + seven() != 9; }", '__asm__(".globl seven; seven: mov $7, %eax; ret"); int unused;'], *flags,
                       levels=("-O0", "-O2"))

    def test_deleted_labels_of_two_partitions_stay_apart(self):
        jumps = "".join(f'asm goto("jnz %l0; jmp %l1" :::: a{i}, b{i}); a{i}: b{i}: cell = {i};' for i in range(12))
        self.check("volatile int cell;" + "".join(f'__attribute__((section("part{i}"))) void f{i}(void) {{ {jumps} }}' for i in range(3))
                   + "int main(void) { f0(), f1(), f2(); return cell != 11; }")


class Variadics(BackTest):
    def test_the_arguments_on_the_stack_are_found_in_any_frame(self):
        source = """#include <stdarg.h>
            struct wide { long a, b, c; };
            __attribute__((noipa)) void touch(void *p) {}
            long sum(struct wide first, int count, ...) {
                _Alignas(ALIGNMENT) char buffer[count]; _Alignas(ALIGNMENT) long total = first.c;
                va_list list; va_start(list, count);
                while (count--) total += va_arg(list, long) + (long)va_arg(list, double);
                touch(buffer), touch(&total);
                return total;
            }
            #define TWO(n) n##L, n##.0, n##L, n##.0
            int main(void) { return sum((struct wide){1, 2, 3}, 10, TWO(1), TWO(2), TWO(3), TWO(4), TWO(5)) != 63; }"""
        for flags in (["-DALIGNMENT=8", "-fstack-protector-all"], ["-DALIGNMENT=128"], ["-DALIGNMENT=8", "-fsanitize=address"]):
            self.check(source, *flags, levels=("-O0", "-O2"))


class Stack(BackTest):
    LARGE = "struct large { int tag; char bytes[300 << 10]; }; static struct large one = {1}, two = {2}; volatile int at = 5;"

    def test_a_literal_is_built_where_it_is_assigned(self):
        self.check(self.LARGE + """struct outer { struct large inner; struct large *other; int old; } outer = {{4}};
            __attribute__((noipa)) void reset(struct outer *p) { *p = (struct outer){(struct large){p->inner.tag + 1, {[5] = 6}}, &one, p->inner.tag}; }
            __attribute__((noipa)) void choose(struct large *p, int c) { *p = c ? one : two; }
            int main(void) {
                outer.inner.bytes[7] = 1;
                reset(&outer), choose(&one, 0);
                return outer.inner.tag != 5 || outer.inner.bytes[at] != 6 || outer.inner.bytes[7] || outer.old != 4 || one.tag != 2;
            }""", levels=("-O2", "-O0", "-O1"), stack=200)

    def test_a_literal_may_read_what_it_replaces(self):
        self.check("""struct half { long words[20]; }; struct pair { struct half a, b; } pair = {{{1}}, {{2}}};
            __attribute__((noipa)) void swap(struct pair *p) { *p = (struct pair){p->b, p->a}; }
            __attribute__((noipa)) struct pair turned(const struct pair *p) { struct pair r = {p->b}; r.b = p->a; return r; }
            int main(void) { swap(&pair); struct pair own = pair; own = turned(&own); return pair.a.words[0] != 2 || pair.b.words[0] != 1 || own.b.words[0] != 2; }""")

    def test_an_argument_is_copied_once(self):
        self.check(self.LARGE + "__attribute__((noipa)) int look(struct large l) { return l.bytes[at]++ + l.tag; }"
                   "int main(void) { return " + "look(one) + " * 20 + "one.bytes[at] != 20; }", stack=450)

    def test_a_result_is_built_where_it_is_wanted(self):
        self.check(self.LARGE + """__attribute__((noipa)) struct large make(int tag) { struct large l; l.tag = tag; l.bytes[at] = 3; return l; }
            __attribute__((noipa)) struct large pass(int tag) { return tag ? make(tag) : two; }
            int main(void) { struct large own = pass(7); int first = own.tag; own = pass(8); return first + own.tag + own.bytes[at] != 18; }""",
                   levels=OPTIMIZING[1:], stack=700)

    def test_a_cleanup_does_not_reach_the_result(self):
        self.check("""struct box { long words[20]; }; static void wipe(struct box *b) { b->words[0] = 0; }
            __attribute__((noipa)) struct box make(void) { __attribute__((cleanup(wipe))) struct box b = {{9}}; return b; }
            int main(void) { return make().words[0] != 9; }""")

    def test_a_frame_does_not_grow_with_the_code(self):
        lines = "".join(f"{{ int own; get(&own); s += own ? cell && depth : pair(s).b + (cell || {i}); }}" for i in range(150))
        source = ("struct pair { int a, b, c; }; volatile int cell; __attribute__((noipa)) void get(int *p) { *p = cell; }"
                  "__attribute__((noipa)) struct pair pair(int a) { return (struct pair){a}; }"
                  f"int walk(int depth) {{ int s = 0; {lines} return s + (depth ? walk(depth - 1) : 0); }}")
        self.write("a.c", source)
        for level, most in (("-O0", 150 * 4 + 200), ("-O2", 150)):
            self.hunch(level, "-fstack-usage", "-c", "a.c")
            self.assertLess(int(re.search(r":walk\t(\d+)", self.read("a.su"))[1]), most)

    def test_a_value_outlasts_the_loops_and_jumps_of_unoptimized_code(self):
        self.check("""#include <setjmp.h>
            jmp_buf back; volatile int seed = 3;
            int main(void) {
                int a = seed * 5 + ({ int s = 0; for (int i = 0; i < 3; i++) s += seed * 7 + (i ? seed * 2 : 1); s; });
                int b = seed * 11 + ({ int n = 0; again: n += seed * 13; if (n < 100) goto again; n; });
                if (!setjmp(back)) longjmp(back, seed * 17);
                return a != 91 || b != 150;
            }""")

    def test_a_variable_keeps_its_memory_while_control_can_go_back(self):
        self.check("""__attribute__((noipa)) void fill(long *p, long v) { p[0] = p[9] = v; }
            int main(void) {
                long *kept = 0;
            again:
                { long scratch[10]; fill(scratch, 1); }
                if (kept) return kept[9] != 2;
                long later[10];
                fill(kept = later, 2);
                goto again;
            }""")

    def test_a_call_after_the_last_local_has_ended_is_a_jump(self):
        self.check("""__attribute__((noipa)) void get(long *p) { *p = 1; }
            static long one(void) { long own; get(&own); return own; }
            long total; void odd(long);
            __attribute__((noinline)) static void even(long n) { if (n) { total += one(); odd(n - 1); } }
            __attribute__((noinline)) void odd(long n) { void (*volatile next)(long) = even; next(n); }
            __attribute__((noinline)) double count(long n, double sum) { { long own; get(&own); sum += own; } return n ? count(n - 1, sum) : sum; }
            int main(void) { even(99999); return total != 99999 || count(99999, 0) != 100000; }""", levels=OPTIMIZING[1:], stack=200)

    def test_a_call_that_can_reach_a_local_is_not(self):
        self.check("""long *kept; __attribute__((noipa)) void keep(long *p) { kept = p; }
            __attribute__((noipa)) long peek(void) { volatile long noise[32] = {0}; return *kept + noise[3]; }
            static long inner(void) { return peek(); }
            __attribute__((noipa)) long outer(void) { { long dead; keep(&dead); } long live = 4; keep(&live); return inner(); }
            int main(void) { return outer() != 4; }""")

    def test_a_large_callee_stays_out_of_a_small_caller(self):
        self.check(["""int down(int); __attribute__((noipa)) int use(char *p) { return *p = 1; }
            static int once(void) { char buffer[8000]; return use(buffer); }
            int up(int n) { return n ? once() + down(n - 1) : 0; }
            int main(void) { return up(999) != 999; }""", "int up(int); int down(int n) { volatile int r = up(n); return r; }"], levels=OPTIMIZING[1:], stack=400)

    def test_an_array_of_variable_length_is_freed_on_each_way_out(self):
        self.check("""#include <alloca.h>
            volatile int size = 100 << 10;
            __attribute__((noipa)) int use(char *p, long a, long b, long c, long d, long e, long f, long g) { return p[size - 1] = g; }
            #define USE(p) use(p, 1, 2, 3, 4, 5, 6, 1)
            int main(void) {
                int sum = 0, n = 0;
                { char a[size]; sum += USE(a); } { _Alignas(64) char b[size]; sum += USE(b); }
                for (int i = 0; i < 9999; i++) { char c[size]; if (i & 1) continue; sum += USE(c); }
                for (int i = 0; i < 9; i++) while (1) { char d[size]; sum += USE(d); break; }
                { again:; char e[size]; sum += ({ char f[size]; USE(f); }); if (++n < 9) goto again; }
                char *kept;
                { char g[n]; kept = alloca(4); *kept = 3; }
                { char h[size]; __builtin_memset(h, 0, size); USE(h); }
                return sum != 5020 || *kept != 3;
            }""", stack=350)

    def test_the_sanitizer_forgets_a_freed_array(self):
        self.check("""volatile int size = 99; __attribute__((noipa)) void use(char *p, int n) { __builtin_memset(p, 0, n); }
            __attribute__((noipa)) void other(void) { char plain[4000]; use(plain, 4000); }
            int main(void) { { char a[size]; use(a, size); } other(); { char b[size * 9]; use(b, size * 9); } return 0; }""", "-fsanitize=address", levels=("-O0", "-O2"))

    def test_the_protector_puts_buffers_above_arrays_and_arrays_above_the_rest(self):
        source = """__attribute__((noipa)) unsigned long at(void *p) { return (unsigned long)p; }
            int main(void) {
                void (*table[9])(void); char line[24]; int flag; struct { void *a, *b, *c, *d, *e, *f, *g; } operations; struct { char name[40]; } record;
                unsigned long lowest = at(table) < at(&record) ? at(table) : at(&record);
                return at(line) < at(table) || lowest < at(&flag) || lowest < at(&operations);
            }"""
        self.check(source, "-fstack-protector-strong")
        self.hunch("run", "-O2", "-fstack-protector-all", "-flto", "0.c")

    def test_the_plain_protector_leaves_a_frame_without_buffers_alone(self):
        self.write("a.c", "void use(void *); void f(void) { long a, b[9]; use(&a), use(b); } void g(void) { char c[8]; use(c); }")
        self.assertEqual(self.hunch("-O2", "-fstack-protector", "-S", "-o-", "a.c").stdout.count("__stack_chk_fail"), 1)

    def test_a_buffer_under_the_protector_still_takes_any_type(self):
        self.check("""static __attribute__((noinline)) int first(const char *p) { int n; __builtin_memcpy(&n, p, 4); return n; }
            int main(void) { _Alignas(4) char buffer[16]; int one = 1; __builtin_memcpy(buffer, &one, 4); *(int *)buffer = 2; return first(buffer) != 2; }""",
                   "-fstack-protector-strong", levels=OPTIMIZING)


class Decoys(BackTest):
    """What is only there for GCC to see changes nothing that the program can."""

    def test_a_loop_that_seems_too_large_to_copy_leaves_no_trace(self):
        self.write("a.c", "void f(int *p, int n) { while (n--) *p++ += n; }")
        flags = "-O2", "--param", "vectorize-size=0", "--param", "vectorize-share=0", "--param", "idiom-size=0", "a.c"
        self.write("a.c", self.read("a.c") + "__attribute__((hot)) void g(float *restrict p, float *restrict q) { for (int i = 0; i < 4096; i++) p[i] += q[i]; }")
        self.assertIn("no_unroll", self.hunch(*flags, "--emit=ir").stdout)
        self.assertNotIn(";", self.hunch(*flags, "-S", "-o-").stdout)


class Data(CommandTest):
    def test_gcc_sees_only_so_much_of_the_tables(self):
        self.write("a.c", "".join(f"static const char t{i}[1001] = {{{i}, [1000] = 1}}; int f{i}(int x) {{ return t{i}[x]; }}" for i in range(9))
                   + "volatile int at; int main(void) { return f0(at + 1000) + f8(at); }")
        text = self.hunch("-O2", "--param", "shown-module-data=3500", "-S", "-o-", "a.c").stdout
        self.assertEqual(len(re.findall(r"(?m)^\t.type\tt\d, @object\n\t.size\tt\d, 1001\nt\d:\n\t.(?:ascii|zero)", text)), 6)
        self.hunch("run", "-O2", "--param", "shown-module-data=3500", "a.c", status=9)
