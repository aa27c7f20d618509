"""Valid programs whose result depends on the standard or on another option. GCC must agree with each."""

from harness import GCC, CommandTest

SPELL = "#include <string.h>\n#define QUOTE(x) #x\n#define SPELL(x) QUOTE(x)\n"


class Dialects(CommandTest):
    def gives(self, source, results, *others):
        """`results` maps options to the exit status."""
        self.write("a.c", source)
        for options, status in results.items():
            self.execute(GCC, "-w", *options.split(), "a.c", *others, "-lm")
            self.execute("./a.out", status=status)
            for level in "-O0", "-O2":
                self.hunch("-w", "--verify", level, *options.split(), "a.c", *others, "-lm")
                self.execute("./a.out", status=status)

    def test_a_division_before_a_comment(self):
        self.gives("int main(void) { return 8 //**/ 4\n; }", {"-std=c89": 2, "-std=gnu89": 8, "-std=c99": 8})

    def test_digraphs(self):
        self.gives(SPELL + "#define GLUE(a, b) SPELL(a%:%:b)\nint main(void) { return strlen(GLUE(x, y)); }",
                   {"-std=c89": 6, "-std=iso9899:199409": 2, "-std=gnu89": 2})

    def test_the_sign_of_a_binary_exponent(self):
        self.gives(SPELL + "#define n 1000\nint main(void) { return strlen(SPELL(1p-n)); }", {"-std=c89": 7, "-std=gnu89": 4})

    def test_selections_and_their_branches_are_blocks_since_c99(self):
        self.gives("enum { a = 1, b = 10 }; int main(int n) { if (sizeof(enum { a = 2 })) {}\n"
                   "if (!n) (void)sizeof(enum { b = 20 }); else return a + b; }", {"-std=gnu89": 22, "-std=c99": 11})

    def test_stringizing_keeps_spaces_and_universal_names(self):
        self.gives(SPELL + "#define NONE\n#define SAME(x) x\n#define AFTER(x) + x\n"
                   'int main(void) { return !!strcmp(SPELL(SAME(a NONE)b AFTER()c SAME()d), "a b + c d") + 2 * !!strcmp(QUOTE(\\u00e9), "\\u00e9"); }',
                   {"-std=c11": 0})

    def test_limits_of_double_under_single_precision_constants(self):
        self.gives("#include <float.h>\nint main(void) { return sizeof DBL_MAX + (DBL_MAX / 4 < DBL_MAX) + (DBL_MIN > 0); }",
                   {"-fsingle-precision-constant": 10})

    def test_function_names_are_in_the_execution_character_set(self):
        self.gives("int \u00e9(void) { return sizeof __func__; } int main(void) { return \u00e9(); }", {"": 3, "-fexec-charset=ISO-8859-1": 2})

    def test_constants_are_converted_in_the_current_rounding(self):
        self.gives("#include <fenv.h>\nvolatile float x, y; int main(void) { static float fixed = 0.7; fesetround(FE_UPWARD);"
                   "x = 0.7; y = 16777217; return (x > fixed) + 2 * (y > 16777216); }", {"-frounding-math": 3, "": 0})

    def test_floor_is_exact_in_c23(self):
        self.gives("#include <fenv.h>\n#include <math.h>\nvolatile double x = 2.5; int main(void) { x = floor(x); return fetestexcept(FE_INEXACT); }",
                   {"-std=c2x": 0})

    def test_atomics_through_the_library(self):
        self.gives("int n = 3; int main(void) { return __atomic_add_fetch(&n, 4, __ATOMIC_SEQ_CST); }", {"-fno-inline-atomics": 7}, "-latomic")

    def test_an_atomic_update_raises_only_the_exceptions_of_its_last_attempt(self):
        # This exchange fails once, as if another thread had stored 1.
        self.write("exchange.c", "_Bool __atomic_compare_exchange_8(double *p, double *old, long new, int a, int b)"
                   "{ if (*p != 1) return *p = *old = 1, 0; *(long *)p = new; return 1; }")
        self.execute(GCC, "-w", "-c", "exchange.c")
        self.gives("#include <fenv.h>\n_Atomic double x = 1e308; int main(void) { feraiseexcept(FE_DIVBYZERO); x *= 8;"
                   "return (x != 8) + 2 * (fetestexcept(FE_ALL_EXCEPT) != FE_DIVBYZERO); }", {"-fno-inline-atomics": 0}, "exchange.o", "-latomic")

    def test_types_with_the_same_values_stay_apart(self):
        self.gives("int f(float x) { return 1; } int d(double x) { return 2; } int e(_Float64 x) { return 3; }\n"
                   "#define WHICH(x) __builtin_tgmath(f, d, e, x)\n_Float64 x; _Float32x y; _Float32 z;\n"
                   "int main(void) { return WHICH(x * 2.0) + 4 * WHICH(y * 2.0) + 16 * WHICH(1) + 64 * _Generic(z + 1, _Float32: 1, default: 0); }",
                   {"": 3 + 4 * 2 + 16 * 2 + 64})
