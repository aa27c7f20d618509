// The instruction sets of x86, and the flags that turn them on and off.
#include "target/target.h"

#include <string.h>

#define LATER_AVX512 (HUNCH_GCC_VERSION < 14 ? "avx512f" : "avx512bw")

const InstructionSet ISA_TABLE[ISA_COUNT] = {
#define X(name, spelling, macro, implied) {spelling, "__" macro "__", implied},
    INSTRUCTION_SETS(X)
#undef X
};

#define HASWELL "avx2 fma f16c bmi bmi2 lzcnt"
#define BROADWELL HASWELL " pclmul rdrnd adx rdseed"
#define ZEN BROADWELL " aes sha"
#define SKYLAKE_512 " avx512vl avx512bw avx512dq avx512cd"
#define ZEN3 ZEN " vaes vpclmulqdq"

// What each processor has, at least. The last row that fits counts.
static const struct {
    const char *processors, *sets;
} PROCESSORS[] = {{"nocona k8-sse3 opteron-sse3 athlon64-sse3 amdfam10 barcelona", "sse3"},
                  {"core2 bonnell atom btver1", "ssse3"},
                  {"x86-64-v2 nehalem corei7", "sse4.2"},
                  {"westmere silvermont slm", "sse4.2 pclmul"},
                  {"goldmont* tremont", "sse4.2 pclmul aes sha rdrnd rdseed xsave"},
                  {"sandybridge corei7-avx", "avx pclmul"},
                  {"bdver* btver2", "avx pclmul aes"},
                  {"ivybridge core-avx-i", "avx pclmul f16c rdrnd"},
                  {"x86-64-v3", HASWELL},
                  {"x86-64-v4", HASWELL SKYLAKE_512},
                  {"haswell core-avx2", HASWELL " pclmul rdrnd"},
                  {"broadwell", BROADWELL},
                  {"knl knm", BROADWELL " avx512cd"},
                  {"skylake", BROADWELL " aes"},
                  {"skylake-avx512", BROADWELL SKYLAKE_512 " aes"},
                  {"cascadelake cooperlake", BROADWELL SKYLAKE_512 " aes avx512vnni"},
                  {"znver*", ZEN},
                  {"cannonlake", ZEN SKYLAKE_512 " avx512ifma avx512vbmi"},
                  {"znver3", ZEN3},
                  {"alderlake raptorlake meteorlake", ZEN3 " gfni avxvnni"},
                  {"znver4 znver5 icelake* rocketlake tigerlake sapphirerapids",
                   ZEN3 SKYLAKE_512 " gfni avx512ifma avx512vbmi avx512vbmi2 avx512vnni avx512bitalg avx512vpopcntdq"}};

static InstructionSets with_implied(const char *names) {
    InstructionSets sets = 0;
    for (int bit = 0; *names && bit < ISA_COUNT; bit++)
        if (is_among(ISA_TABLE[bit].name, names))
            sets |= (InstructionSets)1 << bit | with_implied(ISA_TABLE[bit].implied);
    return sets;
}

static InstructionSets sets_of_processor(const char *name) {
    const char *sets = "";
    for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++)
        sets = is_among(name, PROCESSORS[i].processors) ? PROCESSORS[i].sets : sets;
    return with_implied(sets);
}

static InstructionSets without(InstructionSets sets, const char *name) {
    for (int gone = 0; gone < ISA_COUNT; gone++) {
        bool takes_others = !is_among(name, "popcnt crc32"); // SSE4.2 only suggests these
        for (int bit = 0; !strcmp(ISA_TABLE[gone].name, name) && bit < ISA_COUNT; bit++)
            if (bit == gone || (takes_others && (with_implied(ISA_TABLE[bit].name) >> gone & 1)))
                sets &= ~((InstructionSets)1 << bit);
    }
    return sets;
}

// As in GCC, a flag for one set counts for more than -march=, wherever it stands.
InstructionSets isa_after_words(InstructionSets sets, const Strings *flags) {
    const char *processor = last_among(flags, "-march=*");
    sets |= *processor ? sets_of_processor(processor + strlen("-march=")) : 0;
    for (size_t i = 0; i < flags->count; i++) {
        const char *word = flags->items[i];
        if (!strcmp(word, "-mgeneral-regs-only"))
            sets = without(without(sets, "sse"), "mmx");
        else if (starts_with(word, "-mno-"))
            sets = without(sets, strcmp(word, "-mno-sse4") ? word + strlen("-mno-") : "sse4.1");
        else if (starts_with(word, "-m"))
            sets |= with_implied(word + strlen("-m")) | with_implied(starts_with(word, "-mavx512")    ? "avx512f"
                                                                     : !strcmp(word, "-msse4")        ? "sse4.2"
                                                                     : !strcmp(word, "-mabm")         ? "lzcnt popcnt"
                                                                     : is_among(word, "-mxop -mfma4") ? "avx"
                                                                                                      : "");
    }
    return sets;
}

InstructionSets isa_after_flags(InstructionSets sets, const char *flags) {
    if (!flags)
        return sets;
    Arena scratch = {0};
    Strings words = split_string(&scratch, flags, " ");
    sets = isa_after_words(sets, &words);
    arena_free(&scratch);
    return sets;
}

InstructionSets isa_of_command_line(const Strings *flags, const Symbol *function) {
    InstructionSets sets = isa_after_words(ISA_BASELINE, flags);
    return function ? isa_after_words(sets, &function->options.flags) : sets;
}

InstructionSets isa_missing(InstructionSets wanted, InstructionSets present) {
    bool has_dot_products = (present & ISA(VNNI)) && (present & ISA(VL)); // those of AVX-VNNI, in another encoding
    return wanted & ~present & ~(has_dot_products ? ISA(AVXVNNI) : 0);
}
