"""No option, attribute or pragma is dropped in silence: each does what GCC's does, or draws a diagnostic."""

import re

from harness import GCC, HUNCH, ROOT, CommandTest


class SourceTest(CommandTest):
    def run_source(self, source, *flags, compilers=(GCC, HUNCH)):
        """The program must exit with 0 under GCC too, so that no test expects what GCC does not do."""
        self.write("a.c", source)
        for compiler in compilers:
            self.execute(compiler, "-w", *flags, "a.c", "-lm")
            output = self.execute("./a.out").stdout
        return output

    def inspect(self, source, tool, *flags):
        self.write("a.c", source)
        self.hunch("-c", "a.c", *flags)
        return self.execute(*tool.split(), "a.o").stdout

    def messages(self, source, *flags, status=1):
        self.write("a.c", source)
        return self.hunch("-c", "a.c", *flags, status=status).stderr


class Dialects(SourceTest):
    def test_character_sets(self):
        source = '#include <string.h>\nint main(void) { return strcmp("表\\u3042\\xE9", "%s\\xE9") || *L"表" != 0x8868 || sizeof u8"表" != 4; }'
        self.run_source((source % "\\x95\\x5C\\x82\\xA0").encode("cp932"), "-finput-charset=cp932", "-fexec-charset=cp932")
        self.run_source((source % "\\xE8\\xA1\\xA8\\xE3\\x81\\x82").encode("euc-jp"), "-finput-charset=EUC-JP")
        self.assertRegex(self.messages('\nchar *s = "表";', "-fexec-charset=latin1"), r"a\.c:2:11: error: '表' has no code in latin1")
        self.assertRegex(self.messages(b"\n\n// \x81", "-finput-charset=cp1252"), r"a\.c:3.* not in cp1252")

    def test_each_flag_changes_what_it_should(self):
        for flag, declarations, fact in [
                ("-funsigned-bitfields", "typedef signed S; typedef int P; struct { P a : 3; S b : 3; signed c : 3; } s = {7, 7, 7};",
                 "s.a == 7 && s.b == -1 && s.c == -1"),
                ("-fshort-enums", "enum small { A = 200 }; enum wide { B = -200 };", "sizeof(enum small) == 1 && sizeof(enum wide) == 2"),
                ("-fshort-wchar", "#include <stddef.h>", r'sizeof(wchar_t) == 2 && sizeof L"a\U0001F600" == 8 && sizeof L' "'a' == 2"),
                ("-fpack-struct", "struct s { char c; long l; };", "sizeof(struct s) == 9"),
                ("-fpack-struct=2", "#pragma pack(4)\n#pragma pack()\nstruct s { char c; long l; char d; long : 0; char e; };",
                 "sizeof(struct s) == 14"),
                ("-fsingle-precision-constant", "", "sizeof 0.1 == 4 && sizeof 0.1L == 16"),
                ("-fms-extensions", "typedef struct in { int a; } In; struct out { In; int b; };", "sizeof(struct out) == 8"),
                ("-trigraphs", "", 'sizeof "??=" == 2'),
                ("-ffreestanding", "", "!__STDC_HOSTED__")]:
            with self.subTest(flag=flag):
                source = f"{declarations}\nint main(void) {{ return !({fact}); }}\n"
                self.run_source(source, flag)
                self.hunch("run", "-w", "a.c", status=1)
        self.run_source("int typeof, asm; int main(void) { return typeof + asm; }", "-fno-asm")

    def test_pedantic_errors(self):
        for source in ("void f(const int *p) { int *q = p; }", "void f(char *p) { unsigned char *q = p; }", "int a[0];",
                       "#define A 1\n#define A 2\nint a;", "void f(int) {}"):
            self.messages(source, status=0)
            self.assertIn("error", self.messages(source, "-pedantic-errors"))

    def test_the_warnings_that_distributions_ask_for(self):
        self.assertIn("[-Wdate-time]", self.messages("char *built = __DATE__;", "-Werror=date-time"))
        self.messages("char *built = __DATE__;", "-Werror", "-Wall", status=0)


class Macros(CommandTest):
    # What promises intrinsics, types or builtins that hunch lacks.
    WITHHELD = re.compile(r"__(DEC|BFLT|SEG_|GXX|HAVE_SPEC|ATOMIC_HLE|GCC_ASM|MMX|SSE|FXSR)|.*COMPLEX|_STDC_PREDEF")

    def macros(self, compiler, flags):
        lines = self.execute(compiler, *flags.split(), "-dM", "-E", "-xc", "/dev/null").stdout.splitlines()
        return dict((line.split(" ", 2)[1:] + [""])[:2] for line in lines)

    def changes(self, compiler, flags):
        before, after = self.macros(compiler, ""), self.macros(compiler, flags)
        return {name: after.get(name) for name in before.keys() | after.keys()
                if before.get(name) != after.get(name) and not self.WITHHELD.match(name)}

    def test_they_follow_the_flags_as_gcc_s_do(self):
        for flags in ("-O2", "-Os", "-O2 -fno-inline", "-fpic", "-fPIC", "-fpie", "-fno-pie", "-pthread", "-ffast-math", "-Ofast",
                      "-ffast-math -fno-finite-math-only", "-fno-math-errno", "-funsafe-math-optimizations", "-fno-signed-zeros",
                      "-frounding-math", "-fsignaling-nans", "-fstack-protector", "-fstack-protector-all -fno-stack-protector",
                      "-fstack-protector-strong", "-fcf-protection", "-fcf-protection=return", "-funsigned-char", "-ffreestanding",
                      "-std=c89", "-std=iso9899:199409", "-std=c11", "-fgnu89-inline", "-mpopcnt", "-mtune=znver2", "-march=nocona"):
            with self.subTest(flags=flags):
                expected = {name: value for name, value in self.changes(GCC, flags).items()
                            if not re.match("__STDC_(UTF|IEC|ISO)|__GCC_HAVE_SYNC.*16", name)}
                found = {name: value for name, value in self.changes(HUNCH, flags).items()
                         if not re.match("__STDC_(UTF|IEC|ISO)|__GCC_HAVE_SYNC.*16", name)}
                self.assertEqual(found, expected)

    def test_the_limits_of_each_floating_type_are_gcc_s(self):
        limits = {name: value for name, value in self.macros(GCC, "").items() if re.match(r"__FLT\d", name)}
        self.assertGreater(len(limits), 90)
        self.write("a.c", "int main(void) {\n" + "".join(f"_Static_assert({name} == {value} && sizeof {name} == sizeof {value}, \"\");\n"
                                                         for name, value in limits.items()) + "}")
        self.hunch("-fsyntax-only", "a.c")

    def test_an_expansion_is_printed_where_its_name_stood(self):
        self.write("a.c", "#define SAME(x) x\n#define PAIR(a, b) a b\n#define ONE 1\nSAME(PAIR(first,\n   second))\nSAME\nONE\nlast\n")
        self.assertEqual(self.hunch("-E", "-P", "a.c").stdout.splitlines(), ["first second", "SAME", "1", "last"])

    def test_undef_leaves_only_the_standard_s(self):
        self.assertEqual([name for name in self.macros(HUNCH, "-undef") if not re.match("__STDC", name)], [])


class Pragmas(SourceTest):
    def test_pack_pops_to_a_name(self):
        self.run_source("#pragma pack(2)\n#pragma pack(push, outer, 1)\n#pragma pack(push, 4)\n#pragma pack(pop, outer)\n"
                        "struct s { char c; long l; };\nint main(void) { return sizeof(struct s) != 10; }")

    def test_options_reach_just_the_functions_under_them(self):
        self.write("a.c", '#pragma GCC push_options\n#pragma GCC optimize ("-fwrapv", "unroll-loops")\nvoid a(void) {}\n'
                   '#pragma GCC pop_options\nvoid b(void) {}\nvoid c(void) {\n#pragma STDC FENV_ACCESS ON\n}\n'
                   '__attribute__((optimize("no-strict-aliasing"))) void d(void);\nvoid d(void) {}\n')
        module = self.hunch("--emit=ir", "a.c").stdout
        self.assertEqual([re.findall(r"-f[a-z-]+", line) for line in module.splitlines() if line.startswith("symbol")],
                         [["-fwrapv"], [], ["-frounding-math", "-ftrapping-math"], ["-fno-strict-aliasing"]])

    def test_poison(self):
        self.messages("#define OLD bad\n#pragma GCC poison bad\n#pragma GCC poison bad\nint OLD;\n#if 0\nbad\n#endif\n", status=0)
        for use in ("int bad;", "#ifdef bad\n#endif", "#define NEW bad"):
            self.assertRegex(self.messages(f"#pragma GCC poison worse bad\n{use}\n"), r"a\.c:2:\d+: error: 'bad' is poisoned")

    def test_redefine_extname(self):
        symbols = self.inspect("#pragma redefine_extname old new\nint old(void); int f(void) { return old(); }", "nm")
        self.assertIn("U new", symbols)
        self.assertNotIn("old", symbols)

    def test_messages(self):
        self.assertIn("size is 4", self.messages('#define N "4"\n#pragma message("size is " N)\n', status=0))
        self.assertIn("error: stop here", self.messages('#pragma GCC error "stop here"\n'))
        self.assertIn("[-Wunknown-pragmas]", self.messages("#pragma omp parallel\n", "-Wall", status=0))
        self.assertIn("trapv", self.messages('#pragma GCC optimize("trapv")\n'))


class Attributes(SourceTest):
    def test_weakref(self):
        self.run_source('static int absent(void) __attribute__((weakref("nowhere")));\n'
                        'static int other(void) __attribute__((weakref, alias("present")));\n'
                        "int present(void) { return 3; }\nint main(void) { return absent ? absent() : other() != 3; }", "-O2")
        self.assertIn("U target", self.inspect('static int w(void) __attribute__((weakref("target"))); int target(void);\n'
                                               "int f(void) { int n = target(); return n + w(); }", "nm"))

    def test_symver(self):
        self.assertIn("api@@V2", self.inspect('__attribute__((symver("api@@V2"))) int second(void) { return 2; }', "nm", "-O2"))

    def test_copy(self):
        self.assertRegex(self.inspect('__attribute__((section("mine"))) int a = 1; __attribute__((copy(a))) int b = 2;', "objdump -t"),
                         r"mine\s+\w+ b\n")

    def test_nocommon_and_visibility(self):
        self.assertIn("B a", self.inspect("int a __attribute__((nocommon));", "nm", "-fcommon"))
        self.assertRegex(self.inspect("int a;", "readelf -s", "-fvisibility=protected"), r"PROTECTED +\d+ a")
        self.assertRegex(self.inspect("int a;", "readelf -s", "-fvisibility=hidden", "-fvisibility=default"), r"DEFAULT +\d+ a")

    def test_what_cannot_be_honoured_is_refused(self):
        self.assertIn("unavailable", self.messages("int a __attribute__((unavailable)); int f(void) { return a; }"))
        self.assertIn("the choices are", self.messages('__thread int a __attribute__((tls_model("quick")));'))
        self.assertIn("no_caller_saved", self.messages("__attribute__((no_caller_saved_registers)) void f(void);"))
        self.messages("__attribute__((nocf_check)) void f(void);", status=0)
        self.assertIn("-fcf-protection", self.messages("__attribute__((nocf_check)) void f(void);", "-fcf-protection"))

    def test_the_manual_lists_every_harmless_one(self):
        table = next(ROOT.glob("src/front/**/attribute.c")).read_text()
        harmless = "".join(re.findall(r'"([^"]*)"', re.search(r"(?s)\{\.names = (.*?)\}", table)[1])).split()
        manual = (ROOT / "docs/options.md").read_text()
        self.assertEqual([name for name in harmless if f"`{name}`" not in manual], [])


class Preprocessor(SourceTest):
    def preprocess(self, source, *flags):
        self.write("a.c", source)
        return self.hunch("-E", "-P", "a.c", *flags).stdout

    def test_gcc_compiles_the_output(self):
        self.write("a.c", "#include <stddef.h>\n#include <stdarg.h>\n#include <float.h>\n#include <limits.h>\nmax_align_t m; va_list v;\n")
        self.hunch("-E", "-C", "-dD", "a.c", "-o", "a.i")
        self.execute(GCC, "-w", "-c", "a.i")

    def test_comments_and_definitions_are_kept_on_request(self):
        source = "/* one\n two */ int a; // three\n#define N 4\nint b = N;\n#undef N\n"
        self.assertEqual(self.preprocess(source, "-C").split(), "/* one two */ int a; // three int b = 4;".split())
        self.assertRegex(self.preprocess(source, "-dD"), r"(?s)int a;\n#define N 4\nint b = 4;\n#undef N\n")

    def test_a_stringized_va_opt(self):
        self.assertEqual(self.preprocess("#define S(a, ...) #__VA_OPT__(a,  __VA_ARGS__)\nS(1) S(1, 2)").strip(), '"" "1, 2"')

    def test_imacros_takes_only_the_macros(self):
        self.write("m.h", "#define N 4\nint text;\n")
        self.assertEqual(self.preprocess("N", "-imacros", "m.h").strip(), "4")

    def test_where_headers_are_found(self):
        self.write("root/usr/include/stdio.h", "#include <inner.h>\n")
        self.write("root/more/inner.h", "rooted\n")
        self.assertEqual(self.preprocess("#include <stdio.h>", "--sysroot", "root", "-I=/more").strip(), "rooted")
        self.assertEqual(self.hunch("-H", "-E", "--sysroot=root", "-iprefix", "root/", "-iwithprefix", "more", "a.c").stderr,
                         ". root/usr/include/stdio.h\n.. root/more/inner.h\n")
        self.assertIn("made.h", self.preprocess('#include "made.h"', "-MM", "-MG"))

    def test_macro_prefix_map(self):
        self.write("deep/b.c", "__FILE__ __BASE_FILE__")
        self.assertEqual(self.hunch("-E", "-P", "-fmacro-prefix-map=de=x", "-fmacro-prefix-map=deep=.", "deep/b.c").stdout.split(),
                         ['"./b.c"'] * 2)

    def test_an_immediate_operand_in_assembly_expands(self):
        self.write("a.S", "#define N 4\nmovl $N, %eax\n")
        self.assertIn("$4", self.hunch("-E", "a.S").stdout)


class Flags(SourceTest):
    def test_each_is_refused_or_warned_of_unless_it_is_harmless(self):
        for flag in ("-Wnonsense", "-Werror=nonsense", "-gnonsense", "-gstabs", "-fsplit-stack", "-fexec-charset=IBM1047", "-mms-bitfields",
                     "-traditional-cpp", "-fvisibility=secret", "-ffile-prefix-map=lopsided"):
            self.assertIn(flag.split("=")[-1].lstrip("-W"), self.messages("int a;", flag, status=2))
        for flag in ("-fanalyzer", "-gsplit-dwarf", "-fno-toplevel-reorder", "-Wnon-virtual-dtor"):
            self.assertIn("warning", self.messages("int a;", flag, status=0))
            self.messages("int a;", flag, "-Werror", status=2)
        self.assertEqual(self.messages("int a;", "-Werror", "-Wno-nonsense", "-Wduplicated-cond", "-Wno-unimplemented", "-Wformat=2", "-pipe", "-ggdb3",
                                       "-fno-ident", "-flto-partition=none", status=0), "")

    def test_save_temps(self):
        self.write("a.c", "#define N 7\nint main(void) { return N; }")
        (self.directory / "out").mkdir()
        self.hunch("-save-temps", "-c", "a.c", "-o", "out/b.o")
        self.assertIn("return 7;", self.read("out/b.i"))
        self.hunch("run", "out/b.s", status=7)

    def test_options_for_the_other_tools(self):
        self.assertIn("a given", self.inspect("int a;", "nm", "-Xassembler", "--defsym", "-Xassembler", "given=1"))
        self.run_source("int main(void) { return SUM(1, -1); }", "-Xpreprocessor", "-DSUM(a,b)=a+b")
        self.hunch("-Wl,--version")
        self.execute("./a.out")

    def test_unused_functions_are_kept_on_request(self):
        source = "static void plain(void) {} static inline void hinted(void) {}"
        self.assertEqual(self.inspect(source, "nm -j", "-O2", "-fkeep-static-functions").split(), ["plain"])
        self.assertEqual(self.inspect(source, "nm -j", "-O2", "-fkeep-inline-functions").split(), ["hinted"])

    def test_the_list_of_passes_is_what_runs(self):
        self.write("a.c", "int main(void) { return 0; }")
        names = [line.split()[0] for line in self.hunch("--list-passes").stdout.splitlines()]
        self.assertEqual(len(names), len(set(names)))
        plans = set()
        for flags in ("-O0", "-O1", "-O2", "-O2 -c", "-Os", "-O3 -fprofile-generate -c", "-O2 --disable-pass=constants --add-pass=cfg:cat"):
            listed = [line.split()[0] for line in self.hunch("--list-passes", *flags.split(), "a.c").stdout.splitlines()]
            timed = [line.split()[0] for line in self.hunch("--time-passes", *flags.split(), "a.c").stderr.splitlines()]
            timed.remove("back")
            self.assertEqual(["front", *listed], timed)
            plans.add(tuple(listed))
        self.assertEqual(len(plans), 7)

    def test_parameters(self):
        source = "static int twice(int n) { return 2 * n; } int f(int n) { return twice(n) + twice(n + 1); }"
        self.assertNotIn("twice", self.inspect(source, "nm", "-O1"))
        self.assertIn("twice", self.inspect(source, "nm", "-O1", "--param", "inline-tiny=0"))
        self.assertRegex(self.hunch("--param=inline-tiny=5", "--list-params").stdout, r"inline-tiny +5 ")
        self.messages(source, "--param", "max-unroll-times=2", status=0)
        for wrong in ("inline-tiny=many", "nonsense=1"):
            self.assertIn(wrong.split("=")[0], self.messages(source, "--param", wrong, status=2))


class BuildSystems(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("lib.c", "int answer(void) { return 42; }")
        self.write("main.c", "int answer(void); int main(void) { return answer() != 42; }")

    def test_it_says_first_that_it_is_hunch(self):
        self.assertRegex(self.hunch("--version").stdout, r"\Ahunch \d")
        self.assertRegex(self.hunch("-v").stderr, r"(?s)\Ahunch version .*\ngcc version \d")

    def test_meson(self):
        self.write("meson.build", "project('p', 'c', default_options: ['warning_level=3', 'werror=false', 'b_lto=true'])\n"
                   "assert(not meson.get_compiler('c').has_argument('-Wnonsense'))\n"
                   "test('t', executable('main', 'main.c', link_with: shared_library('lib', 'lib.c')))\n")
        self.execute("meson", "setup", "out", "--buildtype=release", environment={"CC": str(HUNCH)})
        self.execute("meson", "test", "-C", "out")

    def test_libtool_makes_a_shared_library(self):
        self.write("configure.ac", "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nLT_INIT\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
        self.write("Makefile.am", "lib_LTLIBRARIES = liba.la\nliba_la_SOURCES = lib.c\nbin_PROGRAMS = main\nmain_LDADD = liba.la\n")
        self.execute("autoreconf", "-i")
        self.execute("./configure", f"CC={HUNCH}")
        self.execute("make", environment={"MAKEFLAGS": ""})
        self.assertTrue((self.directory / ".libs/liba.so").exists())
        self.execute("./main")


class CodeOptions(SourceTest):
    """What the front end asks of the back end for one function or variable."""

    def test_options_of_one_function(self):
        function = "void use(char *); __attribute__(({})) void f(void) {{ char bytes[40]; use(bytes); }}"
        for attribute, flag, pattern, is_added in [
                ("no_stack_protector", "-fstack-protector-strong", "__stack_chk_fail", False),
                ("stack_protect", "-fstack-protector-explicit", "__stack_chk_fail", True),
                ("no_instrument_function", "-pg", "mcount", False),
                ("patchable_function_entry(3)", "-O2", r"(nop\n.*){3}", True),
                ('zero_call_used_regs("all-gpr")', "-O2", r"xor +%r11d", True),
                ("force_align_arg_pointer", "-O2", r"and +\$0xf+0,%rsp", True),
                ('function_return("thunk-extern")', "-O2", "__x86_return_thunk", True)]:
            with self.subTest(attribute=attribute):
                found = [bool(re.search(pattern, self.inspect(function.format(word), "objdump -dr", "-O2", flag))) for word in ("", attribute)]
                self.assertEqual(found, [not is_added, is_added])

    def test_wrapping_in_one_function_survives_its_caller(self):
        self.run_source('__attribute__((optimize("wrapv"))) static int wraps(int n) { return n + 1 < n; }\n'
                        "volatile int most = 2147483647; int main(void) { return !wraps(most); }", "-O2")

    def test_priorities(self):
        self.assertEqual(self.run_source('int puts(const char *);\n__attribute__((constructor(500), destructor(200))) void a(void) { puts("a"); }\n'
                                         '__attribute__((constructor(300), destructor(300))) void b(void) { puts("b"); }\n'
                                         "int main(void) {}").split(), list("baba"))

    def test_ifunc(self):
        self.run_source("static int seven(void) { return 7; } static void *choose(void) { return seven; }\n"
                        'int f(void) __attribute__((ifunc("choose"))); int main(void) { return f() != 7; }', "-O2")

    def test_stack_usage(self):
        self.inspect("void use(char *); void f(void) { char bytes[400]; use(bytes); }", "nm", "-O2", "-fstack-usage")
        self.assertRegex(self.read("a.su"), r"f\t4\d\d\tstatic")

    def test_gprof_gets_its_counts(self):
        self.run_source("int main(void) { return 0; }", "-pg", compilers=[HUNCH])
        self.assertTrue((self.directory / "gmon.out").exists())


class Debian(CommandTest):
    SOURCE = ('#include <assert.h>\n#include <stdio.h>\n#include <string.h>\nint main(int count, char **words) { char name[64]; assert(count);\n'
              '  strncpy(name, words[0], count); name[count] = 0; return printf("%s %d\\n", name, count) < 0; }\n')

    def build(self, compiler, folder, *more):
        source = self.write(f"{folder}/src/a.c", self.SOURCE)
        settings = {"DEB_BUILD_MAINT_OPTIONS": "hardening=+all", "DEB_BUILD_PATH": str(self.directory / folder)}
        flags = [word for name in ("CPPFLAGS", "CFLAGS", "LDFLAGS")
                 for word in self.execute("dpkg-buildflags", "--get", name, environment=settings).stdout.split()]
        self.execute("env", "-C", folder, f"PWD={self.directory / folder}", compiler, *flags, *more, "-c", source)
        self.execute("env", "-C", folder, f"PWD={self.directory / folder}", compiler, *flags, *more, "a.o")
        return self.directory / folder / "a.out"

    def test_the_hardening_is_gcc_s(self):
        for more in ([], ["-flto", "-fcf-protection", "-fstack-clash-protection"]):
            ratings = [self.execute("hardening-check", self.build(compiler, "p", *more), status=None).stdout for compiler in (GCC, HUNCH)]
            self.assertIn("Stack protected: yes", ratings[0])
            self.assertEqual(ratings[1], ratings[0])

    def test_two_directories_give_the_same_bytes(self):
        for more in ([], ["-O0"], ["-flto"]):
            for name in ("a.o", "a.out"):
                self.execute("cmp", *[self.build(HUNCH, folder, *more).with_name(name) for folder in ("one", "and/another")])

    def test_a_format_from_outside_is_an_error(self):
        start = "#include <stdio.h>\n#include <libintl.h>\nvoid f(char *text) { "
        self.write("a.c", start + 'printf(text, 1); printf(*text ? "a" : "b"); printf(gettext("c")); }')
        self.hunch("-c", "-Wformat", "-Werror=format-security", "a.c")
        self.write("a.c", start + "fprintf(stderr, text); }")
        self.assertIn("format-security", self.hunch("-c", "-Wformat", "-Werror=format-security", "a.c", status=1).stderr)
