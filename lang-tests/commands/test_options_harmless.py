"""What docs/options.md calls harmless to ignore is so: GCC's object is the same without it, or only tuned differently."""

import re

from harness import GCC, ROOT, CommandTest

MANUAL = (ROOT / "docs/options.md").read_text()
PROGRAM = """#include <stddef.h>
int printf(const char *, ...), snprintf(char *, size_t, const char *, ...);
typedef struct { char tag; int low : 3; long double wide; } Record;
Record record = {1, 2, 0.1};
static int hidden;
#pragma omp declare simd
float scale(float x, _Float16 h) { return x * 0.1 + (h * h + h); }
_Complex double square(_Complex double z) { return z * z; }
int main(int count, char **words) {
    for (int i = 0; i < count; i++)
        hidden += printf("%s\\n", words[i]) + snprintf(NULL, 0, "%d", 12);
    return hidden;
}
"""
# What stands for each of the manual's patterns.
EXAMPLES = {
    "-fdiagnostics-*": "-fdiagnostics-show-option -fdiagnostics-plain-output -fdiagnostics-urls=never",
    "-fanalyzer-*": "-fanalyzer-call-summaries", "-fpch-*": "-fpch-deps -fpch-preprocess",
    "-flto-*": "-flto-partition=none -flto-compression-level=1", "-fno-": "-fno-openmp -fno-sanitize=all",
    "-gno-*": "-gno-column-info", "-g[gnu-]pubnames": "-gpubnames -ggnu-pubnames", "-fvar-tracking*": "-fvar-tracking-assignments",
    "-femit-struct-debug-*": "-femit-struct-debug-reduced", "-fexcess-precision={fast,standard}": "-fexcess-precision=fast "
    "-fexcess-precision=standard", "-fpermitted-flt-eval-methods=": "-fpermitted-flt-eval-methods=c11",
    "-fmessage-length=": "-fmessage-length=40", "-fmax-errors=": "-fmax-errors=1", "-ftabstop=": "-ftabstop=3",
    "-frandom-seed": "-frandom-seed=1", "-fprofile-update=": "-fprofile-update=atomic", "-fprofile-prefix-path=": "-fprofile-prefix-path=/",
    "-fprofile-reproducible=": "-fprofile-reproducible=serial"}
# Each attribute, with its arguments, goes in the place of one word here.
ATTRIBUTED = """typedef struct TYPE { char text[4] MEMBER; int low : 3; double wide; } Record;
void *unknown(void *) FUNCTION_ELSEWHERE;
__attribute__((noinline)) FUNCTION char *make(const char *format, unsigned long size, ...) { return unknown((char *)format + size); }
Record record = {.text = "abc", .low = 2};
char *use(void) { return make("%d", 8, (char *)0); }
"""
PLACES = {"designated_init": "TYPE", "gcc_struct": "TYPE", "warn_if_not_aligned": "TYPE", "nonstring": "MEMBER",
          "leaf": "FUNCTION_ELSEWHERE", "noplt": "FUNCTION_ELSEWHERE"}
ARGUMENTS = {"access": "(read_only, 1)", "format_arg": "(1)", "warn_if_not_aligned": "(8)", "alloc_align": "(2)", "alloc_size": "(2)",
             "assume_aligned": "(8)", "target_clones": '("default", "avx2")', "callee_pop_aggregate_return": "(1)", "regparm": "(2)"}
PRAGMAS = {"GCC unroll": "4", "GCC dependency": '"a.c"', "STDC CX_LIMITED_RANGE": "ON"}


def listed(rows):
    return [name for row in rows for name in re.findall(r"`([^`]*)`", row.split("|")[2])]


class Harmless(CommandTest):
    def built(self, source, *flags):
        """All of GCC's object that a program loads, and the symbols by which others link to it."""
        self.write("a.c", source)
        self.execute(GCC, "-O2", "-c", "a.c", *flags)
        listing = self.execute("objdump", "-srt", "a.o").stdout
        contents = [part for part in re.split(r"(?=Contents of section|RELOCATION RECORDS|SYMBOL TABLE)", listing)
                    if not re.match(r"SYMBOL|[^\n]*\.(debug|comment|group)", part)]
        names = re.findall(r"(?m)^\w+ (?=[gw ]).{7} (\*UND\*)?\S*\t\w+ (\S+)$", listing)
        return contents, {name for undefined, name in names if not undefined and "." not in name}  # no C name has a dot

    def test_options(self):
        table = MANUAL.split("## Options that are harmless")[1].split("\n\n")[1].splitlines()[2:]
        self.assertGreater(len(" ".join(listed(table)).split()), 40)
        plain, described = self.built(PROGRAM), self.built(PROGRAM, "-g")
        self.assertEqual(plain, described)
        self.assertEqual(plain[1], {"record", "scale", "square", "main"})
        for row in table:
            flags = [flag for word in " ".join(listed([row])).split() for flag in EXAMPLES.get(word, word).split()]
            with self.subTest(flags=flags):  # together, for speed: no two of a row undo each other
                self.assertEqual(self.built(PROGRAM, "-g", *flags), plain)
                self.hunch("-Werror", "-fsyntax-only", "a.c", *flags)

    def test_attributes(self):
        rows = re.findall(r"(?m)^\| Harmless: they.*", MANUAL)
        self.assertGreater(len(listed(rows)), 20)
        plain = self.built(re.sub("TYPE|MEMBER|FUNCTION\\w*", "", ATTRIBUTED))
        for row in rows:
            for name in listed([row]):
                with self.subTest(name):
                    place, attribute = PLACES.get(name, "FUNCTION"), f"__attribute__(({name}{ARGUMENTS.get(name, '')}))"
                    found = self.built(re.sub("TYPE|MEMBER|FUNCTION\\w*", lambda word: attribute * (word[0] == place), ATTRIBUTED))
                    tunes = "only tune" in row  # then the code may differ, but others must find the same names
                    self.assertEqual(found[tunes:], plain[tunes:])

    def test_pragmas(self):
        plain = self.built(PROGRAM)
        for name in listed(re.findall(r"(?m)^\| Harmless \|.*", MANUAL)):
            with self.subTest(name):
                tunes, line = name in ("GCC ivdep", "GCC unroll"), f"#pragma {name} {PRAGMAS.get(name, '')}\n"
                found = self.built(PROGRAM.replace("    for (", line + "    for (") if tunes else line + PROGRAM)
                self.assertEqual(found[tunes:], plain[tunes:])
