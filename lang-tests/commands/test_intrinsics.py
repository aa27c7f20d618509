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
EVERY = LEGACY | {"avx": "avx", "avx2": "avx2", "fma": "fma", "f16c": "f16c", "vaes": "vaes", "vpclmulqdq": "vpclmulqdq"}
CPU_FLAGS = {"sse3": "pni", "sse4.2": "sse4_2", "pclmul": "pclmulqdq", "sha": "sha_ni", "bmi": "bmi1", "lzcnt": "abm",
             "rdrnd": "rdrand"}
OF_OTHER_SETS = re.compile(r"_mm512|.*[fg]sbase|_rdpid|_ptwrite")
PRIVILEGED = {"_wbinvd": "wbinvd", "_xsetbv": "xsetbv", "__rdpmc": "rdpmc", "_mm_monitor": "monitor", "_mm_mwait": "mwait"}

# How many values the last argument can have, where it is a constant. The first pattern that fits counts.
IMMEDIATES = [(r"extract_(epi8)|insert_epi8", 16), (r"(extract|insert)_epi16", 8), (r"(extract|insert)_epi64", 2),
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
            declarations.append(Declaration(header, match[2], match[3], [re.sub(r"\w+$", "", word).strip()
                                                                         for word in words if word not in ("void", "")]))
    return declarations


def last_arguments(intrinsic: Declaration, macros: set[str]) -> list[int | None]:
    """The constants to try as the last argument. None stands for a random operand."""
    name = intrinsic.name
    if "gather" in name:
        return [random.Random(name).choice([1, 2, 4]), 8]
    if name not in macros:
        is_shift = re.search(r"_s(ll|rl|ra)i_|_ps(ll|rl|ra)[wdq]i|__ro[lr][bw]", name)
        return [None, 0, 5, 15, 16, 32, 63, 255] if is_shift else [None]
    count = next(count for pattern, count in IMMEDIATES if re.search(pattern, name.replace("_mm256_extract_", "extract_")))
    is_by_bytes = re.search(r"alignr|[lr]li_(si|epi128)", name)
    return [0, 3, 9, 17, 40] if is_by_bytes else sorted({count - 1, *random.Random(name).sample(range(count), 2)})


def statements(intrinsic: Declaration, constant: int | None) -> str:
    name, lines, arguments = intrinsic.name, [], []
    for i, kind in enumerate(intrinsic.parameters):
        if "*" in kind:
            is_unaligned = re.search(r"loadu|storeu|lddqu|maskmove", name)
            arguments.append(f"({kind})(s->memory + MEMORY_BYTES / 2 + {int(bool(is_unaligned))})")
        elif constant is not None and i == len(intrinsic.parameters) - 1:
            arguments.append(str(constant))
        else:
            lines.append(f"{kind.replace('const', '')} a{i}; __builtin_memcpy(&a{i}, s->operands[{i}], sizeof a{i});")
            arguments.append(f"a{i}")
    if "gather" in name:
        index = 2 if "mask" in name else 1
        lane, bits = ("int", 32) if "i32gather" in name else ("long long", 64)
        lines.append(f"typedef {lane} Lanes __attribute__((vector_size(sizeof a{index})));"
                     f"a{index} = (__typeof__(a{index}))((Lanes)a{index} >> {bits - 6});")
    if re.match("__bs[fr]", name):
        lines.append("a0 += !a0;")
    call = f"{name}({', '.join(arguments)});"
    has_value = name in STATEFUL or (intrinsic.result != "void" and "undefined" not in name)
    lines.append(STATEFUL.get(name, f"{intrinsic.result} r = {call}" if has_value else call))
    size = "16" if re.search(r"cast\w+128_\w+256", name) else "sizeof r"
    return " ".join(lines) + (f" __builtin_memcpy(s->result, &r, {size});" if has_value else "")


def generate_cases(intrinsics: list[Declaration], macros: set[str]) -> str:
    functions, rows = [], []
    for intrinsic in intrinsics:
        name = intrinsic.name
        if name in PRIVILEGED:
            functions.append(f"void never{name}(State *s) {{ {statements(intrinsic, None)} }}")
        elif name in STATEFUL or not COVERED_BY_STATEFUL.match(name):
            nan_bytes = {"s": 4, "d": 8}[name[-1]] if re.search(r"(add|sub|mul|dp)_[ps][sd]$", name) else 0
            for constant in last_arguments(intrinsic, macros):
                functions.append(f"static void case{len(rows)}(State *s) {{ {statements(intrinsic, constant)} }}")
                rows.append(f'{{"{name} {constant}", case{len(rows)}, {nan_bytes}}},')
    return "\n".join(["#include <immintrin.h>", '#include "cases.h"', *functions, "const Case CASES[] = {", *rows, "{0}};\n"])


def flags_for(headers: dict[str, str]) -> list[str]:
    return [f"-m{name}" for sets in headers.values() for name in sets.split()] + ["-mmwait", "-w", f"-I{SUPPORT}"]


class AgainstGcc(CommandTest):
    def write_cases(self, headers: dict[str, str]) -> None:
        self.write("all.c", "#include <immintrin.h>\n")
        declared = parse_declarations(self.execute(GCC, "-O2", "-E", "all.c").stdout)
        # Without optimization, those that take an immediate are macros.
        macros = set(re.findall(r"#define (\w+)\(", self.execute(GCC, "-E", "-dM", "all.c").stdout))
        chosen = [each for each in declared if each.header in headers and not OF_OTHER_SETS.match(each.name)
                  and ("avx" in headers or "_cmp_" not in each.name)]
        self.assertEqual({each.header for each in chosen}, set(headers))
        self.write("cases.c", generate_cases(chosen, macros))

    def compare(self, wanted: dict[str, str]) -> None:
        present = Path("/proc/cpuinfo").read_text().split()
        headers = {header: sets for header, sets in wanted.items() if all(CPU_FLAGS.get(name, name) in present for name in sets.split())}
        self.write_cases(headers)
        self.execute(GCC, "-O1", "-c", SUPPORT / "driver.c")
        outputs = []
        for compiler in ([GCC, "-O1"], [HUNCH, "-O0", "--verify"], [HUNCH, "-O2", "--verify"]):
            self.execute(*compiler, *flags_for(headers), "cases.c", "driver.o", "-o", "cases")
            outputs.append(self.execute("./cases").stdout.splitlines())
            self.assertEqual(len(outputs[-1]), self.read("cases.c").count("static void case"))
            self.assertEqual([line for line, expected in zip(outputs[-1], outputs[0]) if line != expected], [], compiler)
        code = self.execute("objdump", "-d", "cases").stdout
        for name, mnemonic in PRIVILEGED.items():
            if f"never{name}" in self.read("cases.c"):
                self.assertRegex(re.search(rf"(?s)<never{name}>:.*?\n\n", code)[0], rf"\t{mnemonic}\b")

    def test_without_avx(self):
        self.compare(LEGACY)

    def test_with_avx(self):
        self.compare(EVERY)

    def test_the_cases_use_every_row(self):
        table = " ".join(re.findall(r'"([^"\n]*)"', (ROOT / "src/ir/intrinsic_table.c").read_text()))
        names = {f"__builtin_ia32_{word}{suffix}" for word in re.findall(r"\w+", table) for suffix in ("", "128", "256")}
        self.write("known.c", "".join(f"#if __has_builtin({name})\n{name}\n#endif\n" for name in names))
        known = set(self.hunch("-E", "-P", "known.c").stdout.split())
        self.write_cases(EVERY)
        module = self.hunch(*flags_for(EVERY), "--emit=ir", "cases.c").stdout
        self.assertEqual(known, set(re.findall(r'text "(__builtin_ia32_\w+)"', module)))
        self.assertGreater(len(known), 700)
