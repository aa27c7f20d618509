// The instruction sets of x86, and the flags that turn them on and off.
#include "hunch/ir.h"

#include <string.h>

const InstructionSet ISA_TABLE[ISA_COUNT] = {
#define X(name, spelling, macro, implied) {spelling, "__" macro "__", implied},
    INSTRUCTION_SETS(X)
#undef X
};

#define HASWELL "avx2 fma f16c bmi bmi2 lzcnt"
#define BROADWELL HASWELL " pclmul rdrnd adx rdseed"
#define ZEN BROADWELL " aes sha"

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
                  {"x86-64-v3 x86-64-v4", HASWELL},
                  {"haswell core-avx2", HASWELL " pclmul rdrnd"},
                  {"broadwell knl knm", BROADWELL},
                  {"skylake* cascadelake cooperlake", BROADWELL " aes"},
                  {"znver* cannonlake", ZEN},
                  {"znver3 znver4 znver5 icelake* rocketlake tigerlake alderlake raptorlake meteorlake sapphirerapids",
                   ZEN " vaes vpclmulqdq"}};

static uint32_t with_implied(const char *names) {
    uint32_t sets = 0;
    for (int bit = 0; *names && bit < ISA_COUNT; bit++)
        if (is_among(ISA_TABLE[bit].name, names))
            sets |= 1U << bit | with_implied(ISA_TABLE[bit].implied);
    return sets;
}

static uint32_t sets_of_processor(const char *name) {
    const char *sets = "";
    for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++)
        sets = is_among(name, PROCESSORS[i].processors) ? PROCESSORS[i].sets : sets;
    return with_implied(sets);
}

static uint32_t without(uint32_t sets, const char *name) {
    for (int gone = 0; gone < ISA_COUNT; gone++) {
        bool takes_others = !is_among(name, "popcnt crc32"); // SSE4.2 only suggests these
        for (int bit = 0; !strcmp(ISA_TABLE[gone].name, name) && bit < ISA_COUNT; bit++)
            if (bit == gone || (takes_others && (with_implied(ISA_TABLE[bit].name) >> gone & 1)))
                sets &= ~(1U << bit);
    }
    return sets;
}

// As in GCC, a flag for one set counts for more than -march=, wherever it stands.
static uint32_t after_words(uint32_t sets, Strings words) {
    const char *processor = last_among(&words, "-march=*");
    sets |= *processor ? sets_of_processor(processor + strlen("-march=")) : 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (starts_with(word, "-mno-"))
            sets = without(sets, strcmp(word, "-mno-sse4") ? word + strlen("-mno-") : "sse4.1");
        else if (starts_with(word, "-m"))
            sets |= with_implied(starts_with(word, "-mavx512")    ? "avx512f"
                                 : !strcmp(word, "-msse4")        ? "sse4.2"
                                 : !strcmp(word, "-mabm")         ? "lzcnt popcnt"
                                 : is_among(word, "-mxop -mfma4") ? "avx"
                                 : !strcmp(word, "-mavxvnni")     ? "avx2"
                                                                  : word + strlen("-m"));
    }
    return sets;
}

uint32_t isa_after_flags(uint32_t sets, const char *flags) {
    if (!flags)
        return sets;
    Arena scratch = {0};
    sets = after_words(sets, split_string(&scratch, flags, " "));
    arena_free(&scratch);
    return sets;
}

uint32_t isa_of_command_line(const Strings *flags, const char *own) {
    return isa_after_flags(after_words(ISA_BASELINE, *flags), own);
}
