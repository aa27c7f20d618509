"""The x86 intrinsics. The cases are generated from the declarations in GCC's headers, and GCC says what they must give."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from harness import GCC, HUNCH, ROOT, CommandTest

SUPPORT = ROOT / "lang-tests/intrinsics"

# The instruction sets that each header's intrinsics need.
LEGACY = {"mm": "", "xmm": "", "emm": "", "fxsr": "", "mwait": "", "adx": "adx", "pmm": "sse3", "tmm": "ssse3", "smm": "sse4.2",
          "ia32": "sse4.2", "popcnt": "popcnt", "wmm": "aes pclmul", "sha": "sha", "bmi": "bmi", "bmi2": "bmi2",
          "lzcnt": "lzcnt", "rdseed": "rdseed", "x86gpr": "rdrnd", "xsave": "xsave"}
WITH_AVX = LEGACY | {"avx": "avx", "avx2": "avx2", "fma": "fma", "f16c": "f16c"}
AVX512 = {"avx512f": "avx512f", "avx512vl": "avx512vl", "avx512cd": "avx512cd", "avx512bw": "avx512bw", "avx512dq": "avx512dq",
          "avx512vlbw": "avx512vl avx512bw", "avx512vldq": "avx512vl avx512dq"}
RECENT = {"avxvnni": "avxvnni",
          **{name: f"{name} avx512vl avx512bw" for name in ("vaes", "vpclmulqdq", "gfni")},
          **{f"avx512{name}{vl}": f"avx512{name} avx512vl avx512bw"
             for name in ("ifma", "vbmi", "vbmi2", "vnni", "vpopcntdq", "bitalg") for vl in ("", "vl")}}
EVERY = WITH_AVX | AVX512 | RECENT
CPU_FLAGS = {"sse3": "pni", "sse4.2": "sse4_2", "pclmul": "pclmulqdq", "sha": "sha_ni", "bmi": "bmi1", "lzcnt": "abm",
             "rdrnd": "rdrand", "avxvnni": "avx_vnni",
             **{f"avx512{name}": f"avx512_{name}" for name in ("vbmi2", "vnni", "bitalg", "vpopcntdq")}}
OF_OTHER_SETS = re.compile(r".*[fg]sbase|_rdpid|_ptwrite")
ROUNDS_OF_AES = ("enc", "enclast", "dec", "declast")  # later versions of GCC have them only as macros
PRIVILEGED = {"_wbinvd": "wbinvd", "_xsetbv": "xsetbv", "__rdpmc": "rdpmc", "_mm_monitor": "monitor", "_mm_mwait": "mwait"}

ROUNDS_WITHOUT_DIRECTION = re.compile(r"cvtt|max|min|getexp|getmant|roundscale|fixupimm|cmp|comi|range|reduce|cvt_round(ps_pd|ph|ss_sd)")
# How many values a constant argument can have. The first pattern that fits counts.
IMMEDIATES = [(r"getmant|512.*(extract|insert)[fi](32x4|64x2)", 4), (r"(extract|insert)[fi]\d+x", 2), ("cmp_ep", 8), ("range", 16),
              (r"cmp_round|comi", 32), (r"(roundscale|fixupimm|reduce)_round", 256), (r"_mm_maskz?_permute_pd|shuffle_[fi]\d+x", 4),
              (r"256_maskz?_permute_pd", 16), (r"extract_(epi8)|insert_epi8", 16), (r"(extract|insert)_epi16", 8), (r"(extract|insert)_epi64", 2),
              (r"(extract|insert)_(epi32|pi16)|extract_ps|pextrw|pinsrw|sha1rnds4|prefetch|_mm_(blend|permute|shuffle)_pd", 4),
              (r"(extract|insert)[fi]128", 2), (r"round_|_mm_blend_(ps|epi32)|256_(blend|permute|shuffle)_pd", 16), (r"_cmp_", 32), ("", 256)]

SAVE = "_Alignas(64) char area[4096] = {{0}}; unsigned before = _mm_getcsr(); {save}; _mm_setcsr(before ^ 0x2000); {restore};" \
       "int r = _mm_getcsr() == before; _mm_setcsr(before);"
RANDOM = "{type} x = 0, any = 0, all = -1; for (int i = 0; i < 40; i++) {{ while (!{name}(&x)); any |= x, all &= x; }} {type} r = any ^ all;"
# What depends on the processor's state gets statements that make `r` from it.
STATEFUL = {
    "__rdtsc": "unsigned long long t = __rdtsc(); int r = t >> 32 && __rdtsc() - t < 1ULL << 40;",
    "__rdtscp": "unsigned id = -1; unsigned long long t = __rdtsc(); int r = __rdtscp(&id) - t < 1ULL << 40 && id != -1U;",
    "_xgetbv": "long long r = _xgetbv(0);",
    "__readeflags": "int r = __readeflags() & 0x202;",
    "__writeeflags": "unsigned long long f = __readeflags(); __writeeflags(f ^ 1 << 21); int r = (__readeflags() ^ f) >> 21;"
                     "__writeeflags(f);",
    "_mm_setcsr": "unsigned old = _mm_getcsr(); _mm_setcsr(0x1F80 | (a0 & 0x6000)); int r = _mm_getcsr(); _mm_setcsr(old);",
    "_MM_SET_ROUNDING_MODE": "_MM_SET_ROUNDING_MODE(a0 & 0x6000); __m128i r = _mm_cvtps_epi32(*(volatile __m128 *)s->operands[1]);"
                             "_MM_SET_ROUNDING_MODE(0);",
    **{f"_{kind}save{bits}": SAVE.format(save=f"_{kind}save{bits}(area{mask})", restore=f"_{kind}rstor{bits}(area{mask})")
       for kind, mask in (("fx", ""), ("x", ", 3")) for bits in ("", "64")},
    **{name: RANDOM.format(name=name, type=kind) for bits, kind in ((16, "unsigned short"), (32, "unsigned"), (64, "unsigned long long"))
       for name in (f"_rdrand{bits}_step", f"_rdseed{bits}_step")}}
COVERED_BY_STATEFUL = re.compile(r"_MM_[GS]ET|_mm_getcsr|_f?xrstor")


class Declaration(NamedTuple):
    header: str
    result: str
    name: str
    parameters: list[str]  # their types
    names: list[str]


def parse_declarations(preprocessed: str) -> list[Declaration]:
    found = []
    for header, text in re.findall(r'(?ms)^# \d+ "[^"]*/(\w+)intrin\.h"[^\n]*$(.*?)(?=^# \d|\Z)', preprocessed):
        found.append(f"@{header}@{text}")
    declarations, header = [], ""
    text = re.sub(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", " ", "".join(found))
    for match in re.finditer(r"@(\w+)@|extern\s+__inline\s+([\w\s]+?)\s+(\w+)\s*\(([^)]*)\)\s*\{", text):
        header = match[1] or header
        if match[3]:
            words = [re.sub(r"@\w+@", "", word).strip() for word in match[4].split(",")]
            parts = [re.fullmatch(r"(?s)(.*?)\s*(\w*)", word) for word in words if word not in ("void", "")]
            declarations.append(Declaration(header, match[2], match[3], [part[1] for part in parts], [part[2] for part in parts]))
    return declarations


def constants_for(intrinsic: Declaration, macros: set[str]) -> list[dict[int, int]]:
    """Each is one case's constant arguments, by position. The others are random."""
    name, last, chooser = intrinsic.name, len(intrinsic.parameters) - 1, random.Random(intrinsic.name)
    is_recent = intrinsic.header not in WITH_AVX
    if re.search("gather|scatter", name):
        return [{last: chooser.choice([1, 2, 4])}, {last: 8}]
    if re.search(r"_s(ll|rl|ra)i_(?!si|epi128)|_ps(ll|rl|ra)[wdq]i|__ro[lr][bw]", name):
        return [{}] + [{last: count} for count in ((5, 40, 255) if is_recent else (0, 5, 15, 16, 32, 63, 255))]
    if name not in macros:
        return [{}]
    if re.search(r"alignr_[ep]+i8|[lr]li_(si|epi128)", name):
        return [{last: count} for count in (0, 3, 9, 17, 40)]
    count = next(count for pattern, count in IMMEDIATES if re.search(pattern, name.replace("_mm256_extract_", "extract_")))
    if not is_recent:
        return [{last: value} for value in sorted({count - 1, *chooser.sample(range(count), 2)})]
    places = [i for i, kind in enumerate(intrinsic.parameters) if re.search(r"\bint\b|ENUM", kind) and "*" not in kind]
    cases = [{place: value for place in places} for value in (count - 1, chooser.randrange(count))]
    if re.search(r"_round_|cvtt?_round(?!ps_ph)", name):
        roundings = (4, 8 if ROUNDS_WITHOUT_DIRECTION.search(name) else chooser.randrange(8, 12))
        return [({} if "cvt" in name else case) | {last: rounding} for case, rounding in zip(cases, roundings)]
    return cases


def statements(intrinsic: Declaration, constants: dict[int, int]) -> str:
    name, lines, arguments = intrinsic.name, [], []
    for i, kind in enumerate(intrinsic.parameters):
        if "*" in kind:
            is_unaligned = re.search(r"loadu|storeu|lddqu|maskmove", name)
            arguments.append(f"({kind})(s->memory + MEMORY_BYTES / 2 + {int(bool(is_unaligned))})")
        elif i in constants:
            arguments.append(str(constants[i]))
        else:
            lines.append(f"{kind.replace('const', '')} a{i}; __builtin_memcpy(&a{i}, s->operands[{i}], sizeof a{i});")
            arguments.append(f"a{i}")
    if re.search("gather|scatter", name):
        index = intrinsic.names.index("__index")
        lane, bits = ("int", 32) if "_i32" in name else ("long long", 64)
        lines.append(f"typedef {lane} Lanes __attribute__((vector_size(sizeof a{index})));"
                     f"a{index} = (__typeof__(a{index}))((Lanes)a{index} >> {bits - 6});")
    if re.match("__bs[fr]", name):
        lines.append("a0 += !a0;")
    call = f"{name}({', '.join(arguments)});"
    has_value = name in STATEFUL or (intrinsic.result != "void" and "undefined" not in name)
    lines.append(STATEFUL.get(name, f"{intrinsic.result} r = {call}" if has_value else call))
    widening = re.search(r"cast\w+(128|256)_\w+(256|512)", name)
    size = f"{widening[1]} / 8" if widening else "sizeof r"
    return " ".join(lines) + (f" __builtin_memcpy(s->result, &r, {size});" if has_value else "")


def generate_cases(intrinsics: list[Declaration], macros: set[str]) -> str:
    functions, rows = [], []
    for intrinsic in intrinsics:
        name = intrinsic.name
        if name in PRIVILEGED:
            functions.append(f"void never{name}(State *s) {{ {statements(intrinsic, {})} }}")
        elif name in STATEFUL or not COVERED_BY_STATEFUL.match(name):
            nan_bytes = {"s": 4, "d": 8}[name[-1]] if re.search(r"(add|sub|mul|dp)_(round_)?[ps][sd]$", name) else 0
            for constant in constants_for(intrinsic, macros):
                functions.append(f"static void case{len(rows)}(State *s) {{ {statements(intrinsic, constant)} }}")
                rows.append(f'{{"{name} {constant}", case{len(rows)}, {nan_bytes}}},')
    return "\n".join(["#include <immintrin.h>", '#include "cases.h"', *functions, "const Case CASES[] = {", *rows, "{0}};\n"])


def flags_for(headers: dict[str, str]) -> list[str]:
    return [f"-m{name}" for sets in headers.values() for name in sets.split()] + ["-mmwait", "-w", f"-I{SUPPORT}"]


def wrapper_of(intrinsic: Declaration, constants: dict[int, int]) -> str:
    places = range(len(intrinsic.parameters))
    parameters = ", ".join(f"{intrinsic.parameters[i]} a{i}" for i in places if i not in constants)
    arguments = ", ".join(str(constants.get(i, f"a{i}")) for i in places)
    return f"{intrinsic.result} f{intrinsic.name}({parameters}) {{ {'return' * (intrinsic.result != 'void')} {intrinsic.name}({arguments}); }}\n"


def formula_of(body: str) -> str:
    """What a function of one vector instruction computes from its arguments, whichever registers it passes them through."""
    holds, formula = {}, ""
    for mnemonic, rest in re.findall(r"(?m)^\t(?:\{vex\} )?([a-z]\w+)[ \t]+(.+)", body):
        names = [f"{vector or general or other}" for vector, general, other in
                 re.findall(r"%[xyz](mm\d+)|%[er]?([a-d]|[sd]i)[xl]?\b|(%k\d|\$-?\w+)", rest)]
        mask = names.pop() if "{%k" in rest else None
        values = [str(int(name[1:], 0) % 256) if name[0] == "$" else holds.get(name, name) for name in names]
        if not mask and re.match(r"[vk]?mov|vp?xor", mnemonic):
            holds[names[-1]] = "zero" if "xor" in mnemonic else values[0]
            continue
        *sources, old = values
        is_masked = bool(mask) and holds.get(mask) != "255"
        kept = "" if not is_masked else "zero" if "{z}" in rest else old
        if re.match("vpdp|vpmadd52|vpsh[lr]dv|vperm[it]2", mnemonic) or rest.partition("{")[0].endswith(")"):
            sources.append(old)
        if mnemonic.startswith("vpermi2"):
            mnemonic, sources = mnemonic.replace("i2", "t2"), [sources[0], sources[2], sources[1]]
        formula = holds[names[-1]] = f"{mnemonic} {re.findall('[xyz]mm', rest)[0]} {sources} {is_masked and holds[mask]} {kept}"
    return formula + " to " + str([name for name in ("mm0", "a") if holds.get(name) == formula][:1])


class AgainstGcc(CommandTest):
    def declarations(self, headers: dict[str, str]) -> tuple[list[Declaration], set[str]]:
        self.write("all.c", "#include <immintrin.h>\n")
        declared = parse_declarations(self.execute(GCC, "-O2", "-E", "all.c").stdout)
        declared += [Declaration("wmm", "__m128i", f"_mm_aes{name}_si128", ["__m128i"] * 2, ["x", "key"]) for name in ROUNDS_OF_AES
                     if not any(each.name == f"_mm_aes{name}_si128" for each in declared)]
        # Without optimization, those that take an immediate are macros.
        macros = set(re.findall(r"#define (\w+)\(", self.execute(GCC, "-E", "-dM", "all.c").stdout))
        macros -= {f"_mm_aes{name}_si128" for name in ROUNDS_OF_AES}
        chosen = [each for each in declared if each.header in headers and not OF_OTHER_SETS.match(each.name)
                  and (not headers.keys() <= LEGACY.keys() or "_cmp_" not in each.name)]
        self.assertEqual({each.header for each in chosen} | {"avx512bitalgvl"}, {*headers, "avx512bitalgvl"})  # GCC 12 has no such file
        return chosen, macros

    def compare(self, wanted: dict[str, str], *levels: str) -> None:
        present = Path("/proc/cpuinfo").read_text().split()
        headers = {header: sets for header, sets in wanted.items() if all(CPU_FLAGS.get(name, name) in present for name in sets.split())}
        if not headers:
            self.skipTest("this processor lacks the instructions")
        self.write("cases.c", generate_cases(*self.declarations(headers)))
        self.execute(GCC, "-O1", "-c", SUPPORT / "driver.c")
        outputs = []
        for compiler in ([GCC, "-O1"], *([HUNCH, level, "--verify"] for level in levels)):
            self.execute(*compiler, *flags_for(headers), "cases.c", "driver.o", "-o", "cases")
            outputs.append(self.execute("./cases").stdout.splitlines())
            self.assertEqual(len(outputs[-1]), self.read("cases.c").count("static void case"))
            self.assertEqual([line for line, expected in zip(outputs[-1], outputs[0]) if line != expected], [], compiler)
        code = self.execute("objdump", "-d", "cases").stdout
        for name, mnemonic in PRIVILEGED.items():
            if f"never{name}" in self.read("cases.c"):
                self.assertRegex(re.search(rf"(?s)<never{name}>:.*?\n\n", code)[0], rf"\t{mnemonic}\b")

    def test_without_avx(self):
        self.compare(LEGACY, "-O0", "-O2")

    def test_with_avx(self):
        self.compare(WITH_AVX, "-O0", "-O2")

    def test_avx512(self):
        self.compare(AVX512, "-O2")

    def test_avx512_without_optimization(self):
        self.compare({"avx512bw": "avx512bw"}, "-O0")

    def test_recent_sets(self):
        self.compare(RECENT, "-O2")

    def test_recent_sets_become_the_same_instructions(self):
        """For the many processors that cannot run them."""
        intrinsics, macros = self.declarations(RECENT)
        self.write("each.c", "#include <immintrin.h>\n" + "".join(wrapper_of(each, constants_for(each, macros)[-1]) for each in intrinsics))
        expected, found = ({name: formula_of(body) for name, body in re.findall(r"(?ms)^f(_mm\w+):(.*?)^\tret", self.execute(
            compiler, "-O2", "-fno-ipa-icf", "-S", "-o-", *flags_for(RECENT), "each.c").stdout)} for compiler in (GCC, HUNCH))
        self.assertEqual(len(expected), len(intrinsics))
        self.assertEqual([(name, found[name], formula) for name, formula in expected.items() if found[name] != formula], [])

    def test_the_cases_use_every_row(self):
        headers = Path(self.execute(GCC, "-print-file-name=include").stdout.strip()).glob("*intrin.h")
        names = {name for header in headers for name in re.findall(r"__builtin_ia32_\w+", header.read_text())}
        self.write("known.c", "".join(f"#if __has_builtin({name})\n{name}\n#endif\n" for name in names))
        known = set(self.hunch("-E", "-P", "known.c").stdout.split())
        self.write("cases.c", generate_cases(*self.declarations(EVERY)))
        module = self.hunch(*flags_for(EVERY), "-O1", "--passes=promote", "--emit=ir", "cases.c").stdout
        self.assertEqual(known, set(re.findall(r'text "(__builtin_ia32_\w+)"', module)))
        self.assertGreater(len(known), 2400)


class Targets(CommandTest):
    def test_misuse_is_an_error_at_the_program_s_line(self):
        cases = {"needs -mavx2": ("-mavx", "__m256i f(__m256i v) { return _mm256_abs_epi8(v); }"),
                 "needs -mavx512vl": ("-mavx512f", "__m128i f(__m128i v) { return _mm_ternarylogic_epi32(v, v, v, 1); }"),
                 "must be a constant": ("-msse2", "__m128i f(__m128i v, int n) { return _mm_shuffle_epi32(v, n); }"),
                 "must be from 0 to 7": ("-msse2", "int f(__m128i v) { return _mm_extract_epi16(v, 8); }"),
                 "takes _MM_FROUND_CUR": ("-mavx512f", "__m512 f(__m512 v) { return _mm512_add_round_ps(v, v, 1); }"),
                 "is not supported": ("-mclwb", "void f(void *p) { _mm_clwb(p); }")}
        for message, (flag, source) in cases.items():
            self.write("a.c", "#include <immintrin.h>\n" + source)
            for level in "-O0", "-O2":
                with self.subTest(message=message, level=level):
                    self.assertRegex(self.hunch(level, flag, "-c", "a.c", status=1).stderr, rf"a\.c:2:\d+: error: .*{message}")

    def test_macros_promise_the_sets_that_are_there(self):
        known = {f"__{name.upper().replace('.', '_')}__" for sets in EVERY.values() for name in sets.split()}
        for processor in "x86-64-v2 x86-64-v3 x86-64-v4 haswell skylake cascadelake icelake-server alderlake znver3 native".split():
            ours, theirs = (set(self.execute(compiler, f"-march={processor}", "-dM", "-E", "-xc", "/dev/null").stdout.split())
                            for compiler in (HUNCH, GCC))
            self.assertEqual(ours & known, theirs & known, processor)
            self.assertFalse(ours & {"__CLWB__", "__AVX512BF16__", "__SSE4A__"})

    def test_the_processor_is_described_as_under_gcc(self):
        questions = [f'supports("{name}")' for name in "sse2 avx2 fma4 avx512f avx512vnni gfni sha movbe xsaves x86-64-v3".split()]
        questions += [f'is("{name}")' for name in "intel amd corei7 skylake-avx512 znver3".split()]
        self.write("a.c", "#include <stdio.h>\nint main(void) { __builtin_cpu_init();"
                   + "".join(f'printf("%d", __builtin_cpu_{question} > 0);' for question in questions) + "}")
        self.execute(GCC, "a.c")
        self.assertEqual(self.hunch("run", "-O2", "a.c").stdout, self.execute("./a.out").stdout)
