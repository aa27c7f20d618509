"""A strict standard leaves the names that it does not have to the program."""

from harness import GCC, CommandTest

# A definition that differs from the library's, a call that gives 77 with it, and the standards under which it is the program's.
C89 = ["c89", "iso9899:199409"]
BEFORE_C11 = [*C89, "c99"]
ALL = [*BEFORE_C11, "c11", "c17", "c2x"]
FUNCTIONS = [("int ffs(int x) { return x + 69; }", "ffs(8)", ALL), ("int ffsl(long x) { return x + 69; }", "ffsl(8)", ALL),
             ("int bcmp(const void *a, const void *b, unsigned long n) { return 77; }", 'bcmp("a", "a", 1)', ALL),
             ("unsigned long strnlen(const char *s, unsigned long n) { return 77; }", 'strnlen("a", 5)', ALL),
             ("int calls; void _exit(int n) { calls = n; }", "(_exit(77), calls)", ALL),
             ("void *alloca(unsigned long n) { return (void *)n; }", "(long)alloca(77)", ALL),
             ("void *aligned_alloc(unsigned long a, unsigned long n) { return 0; }", "(aligned_alloc(8, 8) ? 0 : 77)", BEFORE_C11),
             ("double round(double x) { return 77; }", "round(1.5)", C89), ("float fabsf(float x) { return 77; }", "fabsf(1)", C89),
             ("double fmin(double x, double y) { return 77; }", "fmin(1, 2)", C89)]


class OwnFunctions(CommandTest):
    def test_defined_here_or_in_another_file(self):
        for standard in ALL:
            own = [(definition, call) for definition, call, standards in FUNCTIONS if standard in standards]
            definitions = "\n".join(definition for definition, _ in own)
            declarations = "extern int calls;" + "".join(each.replace("int calls;", "").split("{")[0] + ";" for each, _ in own)
            main = f"int main(void) {{ return {' || '.join(f'{call} != 77' for _, call in own)}; }}"
            self.write("own.c", definitions)
            self.write("apart.c", declarations + main)
            self.write("together.c", definitions + main)
            for files in ["together.c"], ["apart.c", "own.c"], ["-flto", "apart.c", "own.c"]:
                for compile_with in self.hunch, lambda *words: self.execute(GCC, *words):
                    with self.subTest(standard=standard, files=files):
                        compile_with("-w", "-O2", f"-std={standard}", *files)
                        self.execute("./a.out")

    def test_an_undeclared_one_returns_int(self):
        self.write("own.c", "int y0(int x) { return x + 1; }")
        self.write("main.c", "int main(void) { return y0(4) != 5; }")
        self.hunch("run", "-w", "-O2", "-std=c89", "main.c", "own.c")

    def test_the_builtin_stays_beside_it(self):
        self.write("a.c", "int ffs(int x) { return 77; } volatile int v = 8; int main(void) { return __builtin_ffs(v) + ffs(v) != 81; }")
        for level in "-O0", "-O2":
            self.hunch("run", level, "-std=c11", "a.c")

    def test_the_standards_own_functions_are_still_known(self):
        self.write("a.c", "double round(double); double f(void) { return round(1.5); }")
        for standard, is_called in ("c89", True), ("gnu89", False), ("c99", False):
            self.assertEqual("round" in self.hunch("-O2", f"-std={standard}", "-S", "-o", "-", "a.c").stdout, is_called)

    def test_block_builtins_of_a_constant_size_need_no_library(self):
        self.write("a.c", "int main(void) { char a[100], b[100]; b[7] = 5; a[99] = 1; __builtin_memcpy(a, b, 64);"
                   "return *((char *)__builtin_memset(a + 8, 0, 92) - 1) + a[99]; }")
        for flags in ["-O0"], ["-O2", "-ffreestanding"]:
            self.assertNotIn("mem", self.hunch(*flags, "-S", "-o", "-", "a.c").stdout)
            self.hunch("run", "--verify", *flags, "a.c", status=5)
