"""Warnings that are asked for by name, and the form of messages."""

import json

from harness import GCC, CommandTest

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


class NamedWarnings(CommandTest):
    def test_each_is_given_where_gcc_gives_it(self):
        for name, sources in CASES.items():
            for source, status in zip(sources, (1, 0), strict=True):
                with self.subTest(source=source):
                    self.write("a.c", source)
                    self.execute(GCC, "-fsyntax-only", "-Werror", f"-W{name}", "a.c", status=status)
                    self.assertEqual(bool(self.hunch("-fsyntax-only", "-Werror", f"-W{name}", "a.c", status=status).stderr), bool(status))

    def test_one_that_hunch_lacks_is_named(self):
        self.write("a.c", "int a;")
        self.assertIn("does not check for -Wlogical-op -Wduplicated-cond ",
                      self.hunch("-c", "-Wall", "-Werror=logical-op", "-Wvla", "-Wduplicated-cond", "a.c").stderr)
        self.assertEqual(self.hunch("-c", "-Wlogical-op", "-Wno-unimplemented", "a.c").stderr, "")

    def test_no_false_one_under_werror(self):
        self.write("a.c", 'static int inner(void) { return __extension__({ 1; }); }\nint outer(void) __attribute__((alias("inner")));\n')
        self.hunch("-c", "-O2", "-Wall", "-Werror", "-pedantic-errors", "a.c")

    def test_json(self):
        self.write("a.h", '#define BAD missing\nint f(void) { int unused; return 0; }\n')
        self.write('a"b.c', '#include "a.h"\nint g(void) { return BAD; }\n')
        warning, error = json.loads(self.hunch("-c", "-Wall", "-fdiagnostics-format=json", 'a"b.c', status=1).stderr)
        self.assertEqual((warning["kind"], warning["option"]), ("warning", "-Wunused-variable"))
        caret = error["locations"][0]["caret"]
        self.assertEqual((error["kind"], caret["file"], caret["line"], error["children"][0]["kind"]), ("error", 'a"b.c', 2, "note"))
