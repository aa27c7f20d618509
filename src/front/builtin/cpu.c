// The builtins that ask what the processor is. They read what libgcc's __cpu_indicator_init has found.
#include "front/parse/parser.h"

#include <string.h>

// The words of __cpu_model. Further features are in __cpu_features2.
enum { WORD_VENDOR, WORD_FAMILY, WORD_MODEL, WORD_FEATURES, MODEL_WORDS, WORD_BITS = 32 };

// These lists are in the order of libgcc's numbers. Commas join the names of one number.
static const char FEATURES[] =
    "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul "
    "avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps "
    "avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp "
    "adx abm cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp "
    "lzcnt movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm "
    "serialize sgx sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 "
    "amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4";

static const char *const PROCESSORS[] = {
    [WORD_VENDOR] = "intel amd",
    [WORD_FAMILY] = "bonnell,atom core2 corei7 amdfam10h amdfam15h silvermont,slm knl btver1 btver2 amdfam17h knm "
                    "goldmont goldmont-plus tremont amdfam19h",
    [WORD_MODEL] = "nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 "
                   "ivybridge haswell broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server znver2 "
                   "cascadelake tigerlake cooperlake sapphirerapids alderlake znver3 rocketlake"};

// From 0, or -1 if the name is not there.
static int position_in(Parser *parser, const char *list, const char *name) {
    Strings entries = split_string(parser->arena, list, " ");
    for (size_t i = 0; i < entries.count; i++) {
        Strings names = split_string(parser->arena, entries.items[i], ",");
        for (size_t n = 0; n < names.count; n++)
            if (!strcmp(names.items[n], name))
                return (int)i;
    }
    return -1;
}

static const char *name_in(Parser *parser, const Builtin *builtin, const Expression *argument) {
    if (argument->kind != EXPRESSION_ADDRESS || argument->left->kind != EXPRESSION_STRING)
        reject(parser->front, argument->position, "'%s' takes a string literal", builtin->name);
    return argument->left->bytes;
}

// Applies an operator to a word of one of libgcc's variables and a constant.
static Expression *test_word(Parser *parser, const char *variable, int word, int token_kind, Int128 value,
                             Position position) {
    const Type *type = basic_type(TYPE_INT);
    Entity *words = new_entity(parser, ENTITY_VARIABLE, intern(parser->front, variable, strlen(variable)),
                               array_of(parser->front, type, MODEL_WORDS), position);
    words->has_linkage = words->is_static = true;
    Expression *address = make_binary(parser, '+', make_reference(parser, words, position),
                                      make_integer(parser, type, word, position), position);
    return make_binary(parser, token_kind, make_dereference(parser, address, position),
                       make_integer(parser, type, ir_wrap(IR_I32, value), position), position);
}

// An ifunc's resolver runs before libgcc's constructor, and so needs this.
BUILTIN(build_cpu_init) {
    return call_intrinsic(parser, "__cpu_indicator_init", basic_type(TYPE_INT), NULL, 0, position);
}

BUILTIN(build_cpu_supports) {
    const char *name = name_in(parser, builtin, arguments[0]);
    int feature = position_in(parser, FEATURES, name), bit = feature % WORD_BITS;
    if (feature < 0)
        reject(parser->front, arguments[0]->position, "there is no processor feature named '%s'", name);
    bool is_early = feature < WORD_BITS;
    Expression *test = test_word(parser, is_early ? "__cpu_model" : "__cpu_features2",
                                 is_early ? WORD_FEATURES : feature / WORD_BITS - 1, '&', (Int128)1 << bit, position);
    // The answer is never negative.
    return bit < WORD_BITS - 1 ? test : make_unary(parser, '!', make_unary(parser, '!', test, position), position);
}

BUILTIN(build_cpu_is) {
    const char *name = name_in(parser, builtin, arguments[0]);
    for (int word = WORD_VENDOR; word <= WORD_MODEL; word++) {
        int number = position_in(parser, PROCESSORS[word], name) + 1;
        if (number)
            return test_word(parser, "__cpu_model", word, TOKEN_EQUAL, number, position);
    }
    reject(parser->front, arguments[0]->position, "there is no processor named '%s'", name);
}

const Builtin CPU_BUILTINS[] = {{"__builtin_cpu_init", build_cpu_init, .count = 0},
                                {"__builtin_cpu_supports", build_cpu_supports, .count = 1},
                                {"__builtin_cpu_is", build_cpu_is, .count = 1},
                                {0}};
