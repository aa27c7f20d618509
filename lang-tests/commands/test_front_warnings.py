"""Warnings that are asked for by name, and the form of messages."""

import json
import re

from harness import GCC, HUNCH, CommandTest

# The code that draws each, and code like it that must not.
CASES = {
    "vla": ("void f(int n) { int a[n]; (void)a; }", "void f(void) { int a[2 + 3]; (void)a; }"),
    "strict-prototypes": ("int f();", "int f(void);"),
    "write-strings": ('char *p = "a";', 'const char *p = "a"; char a[] = "a";'),
    "cast-qual": ("char *f(const char *p) { return (char *)p; }", "const void *f(char *p) { return (const void *)p; }"),
    "bad-function-cast": ("double g(void); int f(void) { return (int)g(); }", "long g(void); int f(void) { return (int)g(); }"),
    "conversion": ("char f(int n) { return n; }", "unsigned char f(int n) { return n & 15; }"),
    "sign-conversion": ("unsigned f(int n) { return n; }", "unsigned f(unsigned char n) { return n; }"),
    "float-conversion": ("int f(double x) { return x; }", "int f(void) { return 2.0; }"),
    "declaration-after-statement": ("void f(void) { f(); int a; }", "void f(void) { f(); { int a; } }"),
    "redundant-decls": ("int f(void); int f(void);", "int f(void); int f(void) { return 0; }"),
    "nested-externs": ("void f(void) { extern int a; }", "extern int a;"),
    "pointer-arith": ("void *f(void *p) { return p + 1; }", "void *f(char *p) { return p + 1; }"),
    "type-limits": ("int f(unsigned n) { return n >= 0; }", "int f(int n) { return n >= 0; }"),
    "nonnull": ("__attribute__((nonnull)) void g(int *); void f(void) { g(0); }",
                "__attribute__((nonnull(2))) void g(int *, int *); void f(int *p) { g(0, p); }"),
    "float-equal": ("int f(double x) { return x == 1; }", "int f(double x) { return x < 1; }"),
    "switch-default": ("void f(int n) { switch (n) { case 1:; } }", "void f(int n) { switch (n) { default:; } }"),
}
# Statements for a function with these variables. GCC decides which of them lose something.
VARIABLES = "int i, unsigned u, long l, char c, unsigned char b, short s, float f, double d, char *p, char *q, _Bool t, struct bits *m"
CONVERSIONS = """c = i >> 8; b = b >> 1; b = u >> 24; b = i & 255; b = u & 255u; c = i & 127; b = b | b; b = b | i; b = b + 1; b += i; b++; s = -s; s = ~i;
    i = p - q; u = p - q; i = (long)i; i = (unsigned)l; u = i < l; u = t; i = t ? l : 0; c = t ? 1 : 2; u = t ? u : i; u = u & i; u = u + -1; l = l * u;
    u = u / i; i = u % 10; f = i; f = s; d = i; d = l; f = 0.1; f = 0.5; f = f * 2; f = d * 2; f *= 0.5; i = f * 2; i = 2.5; u = -1; i = 0x80000000;
    b = -1; i = strlen(p); i = strlen("a"); d = u * d; f = f * i; u = u << i; i = sizeof i; i = i * sizeof i;
    b = (i & 0xF0) >> 4; u = b + 1 - 1; m->few = i; m->few = u & 7; m->few = t; m->few++; c = m->few; u = b >= 0 ? b : c;
    b |= t ? 1u : 0u; m->few = m->few = 1; i = u % 2; c = (unsigned char)(u & 31); b = (s & 7) * 2;
    m->few = (unsigned)(i & 4 ? 1 : 0)""".split(";")
# Bodies of `int f(int a, int b)` with an `int x`, and whether x may be read before it is set.
PATHS = {"if (a) x = b; return x;": True, "if (a > 3) x = 1; else if (b) x = 2; return x;": True,
         'if (getenv("A")) x = b; return x;': True, "if (!b) return 0; if (a) x = b; return x;": True,
         "if (a) x = b; g(); return a ? x : 0;": False, "if (a < 0) x = 1; else if (a >= 0) x = 2; return x;": False,
         "if (a) x = b; else g(); return x;": False, "int is_set = a != 0; if (a) x = b; return is_set ? x : 0;": False,
         "for (int i = 0; i < 4; i++) x = i; return x;": False, "if (setjmp(*(jmp_buf *)0)) return x; x = a; g(); return 0;": False,
         "a = 1; if (a) x = b; return x;": False,
         "if (a) x = 1; else h(&x); return x;": False, "if ((unsigned char)a < 256) x = b; return x;": False}


class NamedWarnings(CommandTest):
    def test_each_is_given_where_gcc_gives_it(self):
        for name, sources in CASES.items():
            for source, status in zip(sources, (1, 0), strict=True):
                with self.subTest(source=source):
                    self.write("a.c", source)
                    self.execute(GCC, "-fsyntax-only", "-Werror", f"-W{name}", "a.c", status=status)
                    self.assertEqual(bool(self.hunch("-fsyntax-only", "-Werror", f"-W{name}", "a.c", status=status).stderr), bool(status))

    def test_conversions_are_those_of_gcc(self):
        self.write("a.c", f"#include <string.h>\nstruct bits {{ unsigned few : 3; }}; void convert({VARIABLES}) {{\n" + "".join(f"{text.strip()};\n" for text in CONVERSIONS) + "}\n")
        theirs, ours = ({(CONVERSIONS[int(line) - 3].strip(), option) for line, option in
                         re.findall(r"a\.c:(\d+):.*\[-W(.*)\]", self.execute(compiler, "-fsyntax-only", "-Wconversion", "a.c").stderr)}
                        for compiler in (GCC, HUNCH))
        self.assertGreater(len(theirs), 20)
        self.assertEqual(ours, theirs)

    def test_a_variable_that_is_set_on_some_paths(self):
        self.write("a.c", "#include <setjmp.h>\n#include <stdlib.h>\nvoid g(void), h(int *);\n" +
                   "".join(f"int f{number}(int a, int b) {{ int x; {body} }}\n" for number, body in enumerate(PATHS)))
        lines = re.findall(r"a\.c:(\d+):.*-Wmaybe-uninitialized", self.hunch("-fsyntax-only", "-Wall", "a.c").stderr)
        self.assertEqual({body: str(number + 4) in lines for number, body in enumerate(PATHS)}, PATHS)

    def test_one_that_hunch_lacks_is_named(self):
        self.write("a.c", "int a;")
        self.assertIn("does not check for -Wlogical-op -Wduplicated-cond ",
                      self.hunch("-c", "-Wall", "-Werror=logical-op", "-Wvla", "-Wduplicated-cond", "a.c").stderr)
        self.assertEqual(self.hunch("-c", "-Wlogical-op", "-Wno-unimplemented", "a.c").stderr, "")

    def test_no_false_one_under_werror(self):
        self.write("a.c", 'static int inner(void) { return __extension__({ 1; }); }\nint outer(void) __attribute__((alias("inner")));\n')
        self.hunch("-c", "-O2", "-Wall", "-Werror", "-pedantic-errors", "a.c")

    def test_what_only_looks_like_a_mistake(self):
        self.write("a.c", "int f(const void *p) { int (*g)(void) = p; return g(); }\n"
                   "struct s { unsigned few : 9; }; int h(struct s *p, int n) { return n ? p->few : -1; }")
        self.assertEqual(self.hunch("-fsyntax-only", "-Wall", "-Wextra", "a.c").stderr, "")

    def test_json(self):
        self.write("a.h", '#define BAD missing\nint f(void) { int unused; return 0; }\n')
        self.write('a"b.c', '#include "a.h"\nint g(void) { return BAD; }\n')
        warning, error = json.loads(self.hunch("-c", "-Wall", "-fdiagnostics-format=json", 'a"b.c', status=1).stderr)
        self.assertEqual((warning["kind"], warning["option"]), ("warning", "-Wunused-variable"))
        caret = error["locations"][0]["caret"]
        self.assertEqual((error["kind"], caret["file"], caret["line"], error["children"][0]["kind"]), ("error", 'a"b.c', 2, "note"))
