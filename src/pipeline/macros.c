// The macros that follow from the options, as GCC's do. The front end defines those that never change.
#include "settings.h"

#include <ctype.h>
#include <string.h>

// What GCC defines for x86-64 without any -m flag.
static const char BASELINE[] =
    "__k8 __k8__ __code_model_small__ __FXSR__ __MMX__ __MMX_WITH_SSE__ __SSE__ __SSE2__ __SSE_MATH__ __SSE2_MATH__";

// Of GCC's macros with the value 1, those that say nothing of the machine.
static const char NOT_OF_THE_MACHINE[] =
    "__STDC* __GNUC* __GCC_A* __GCC_HAVE_DWARF* __FLT* __DBL* __LDBL* __DEC* __BFLT* __ATOMIC* __HAVE_* __SEG_* "
    "__PRAGMA* __NO_INLINE__ __CET__ __ELF__ __LP64__ __x86_64* __amd64* __linux* __unix* __gnu_linux__";

// Programs take the macro of an instruction set as a promise of its intrinsics. These promise nothing that is missing.
static const char KEPT_PROMISES[] =
    "__FXSR__ __LAHF_SAHF__ __MOVBE__ __FP_FAST_FMA* __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 "
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16 __SSE_MATH__ __SSE2_MATH__ __MMX_WITH_SSE__";

static bool has_intrinsics(const Options *options, const char *macro) {
    for (int bit = 0; bit < ISA_COUNT; bit++)
        if (!strcmp(ISA_TABLE[bit].macro, macro))
            return isa_of_command_line(&options->back.flags, NULL) >> bit & 1;
    return false;
}

static void undefine(Options *options, const char *name) {
    PUSH(options->arena, options->front.definitions,
         arena_format(options->arena, "U%.*s", (int)strcspn(name, "="), name));
}

// Each word is NAME, NAME=VALUE, or !NAME to undefine it. It replaces what the front end has defined.
static void define(Options *options, const char *definitions) {
    Strings words = split_string(options->arena, definitions, " ");
    for (size_t i = 0; i < words.count; i++) {
        undefine(options, words.items[i] + (*words.items[i] == '!'));
        if (*words.items[i] != '!')
            PUSH(options->arena, options->front.definitions, arena_format(options->arena, "D%s", words.items[i]));
    }
}

// The names of processors and code models are in lower case.
static void define_for_machine(Options *options, const char *name) {
    if (islower((unsigned char)name[2]) || is_among(name, KEPT_PROMISES) || has_intrinsics(options, name))
        define(options, name);
}

// Only assembly is built for another mode, and GCC says what differs there.
static void define_mode_macros(Options *options, const char *listing) {
    static const char OF_THE_MODE[] = "i386 __i386* __x86_64* __amd64* _LP64 __LP64__ _ILP32 __ILP32__ __SIZEOF_* "
                                      "__SIZE_* __PTRDIFF_* __LONG_* __INT* __UINT* __WCHAR_*";
    define(options, "!__x86_64 !__x86_64__ !__amd64 !__amd64__ !_LP64 !__LP64__ !__SIZEOF_INT128__");
    Strings lines = split_string(options->arena, listing, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *name = lines.items[i] + strlen("#define "), *value = name + strcspn(name, " ");
        name = arena_string(options->arena, name, (size_t)(value - name));
        if (!is_among(name, OF_THE_MODE) || strchr(name, '('))
            continue;
        undefine(options, name);
        PUSH(options->arena, options->front.definitions, arena_format(options->arena, "D%s=%s", name, value + 1));
    }
}

static void define_machine_macros(Options *options, const char *listing) {
    if (is_among(last_among(&options->back.flags, "-m16 -m32 -mx32 -m64"), "-m16 -m32 -mx32"))
        define_mode_macros(options, listing);
    Strings lines = split_string(options->arena, listing ? listing : BASELINE, listing ? "\n" : " ");
    for (size_t i = 0; i < lines.count; i++) {
        Strings words = split_string(options->arena, lines.items[i], " "); // #define NAME VALUE
        if (!listing)
            define_for_machine(options, lines.items[i]);
        else if (words.count == 3 && !strcmp(words.items[1], "__BIGGEST_ALIGNMENT__"))
            define(options, arena_format(options->arena, "%s=%s", words.items[1], words.items[2]));
        else if (words.count == 3 && !strcmp(words.items[2], "1") && starts_with(words.items[1], "__") &&
                 !is_among(words.items[1], NOT_OF_THE_MACHINE))
            define_for_machine(options, words.items[1]);
    }
}

// Whether the last flag that bears on a setting turns it on.
static bool is_on(const Options *options, const char *on, const char *off) {
    return is_among(last_among(&options->back.flags, arena_format(options->arena, "%s %s", on, off)), on);
}

#define FAST "-ffast-math "
#define NOT_FAST "-fno-fast-math "
#define UNSAFE FAST "-funsafe-math-optimizations "
#define SAFE NOT_FAST "-fno-unsafe-math-optimizations "

static void define_float_macros(Options *options) {
    bool is_unsafe = is_on(options, UNSAFE, SAFE);
    bool is_finite = is_on(options, FAST "-ffinite-math-only", NOT_FAST "-fno-finite-math-only");
    bool has_no_errno = is_on(options, FAST "-fno-math-errno", NOT_FAST "-fmath-errno");
    bool has_no_traps = is_on(options, UNSAFE "-fno-trapping-math", SAFE "-ftrapping-math");
    bool has_one_zero = is_on(options, UNSAFE "-fno-signed-zeros", SAFE "-fsigned-zeros");
    bool inverts = is_on(options, UNSAFE "-freciprocal-math", SAFE "-fno-reciprocal-math");
    bool associates =
        is_on(options, UNSAFE "-fassociative-math", SAFE "-fno-associative-math") && has_no_traps && has_one_zero;
    bool contracts = options->front.is_strict && is_on(options, "-ffp-contract=fast", "-ffp-contract=*");
    const struct {
        bool holds;
        const char *definitions;
    } MACROS[] = {
        {true, is_finite ? "__FINITE_MATH_ONLY__" : "__FINITE_MATH_ONLY__=0"},
        {is_unsafe && is_finite && has_no_errno && has_no_traps && has_one_zero, "__FAST_MATH__"},
        {has_no_errno, "__NO_MATH_ERRNO__"},
        {has_no_traps, "__NO_TRAPPING_MATH__"},
        {has_one_zero, "__NO_SIGNED_ZEROS__"},
        {inverts, "__RECIPROCAL_MATH__"},
        {associates, "__ASSOCIATIVE_MATH__"},
        {is_on(options, "-frounding-math", FAST "-fno-rounding-math"), "__ROUNDING_MATH__"},
        {is_on(options, "-fsignaling-nans", FAST "-fno-signaling-nans"), "__SUPPORT_SNAN__"},
        {is_unsafe || is_finite || has_one_zero || inverts || contracts || options->front.single_precision_constants,
         "__GCC_IEC_559=0 __GCC_IEC_559_COMPLEX=0 !__STDC_IEC_559__ !__STDC_IEC_60559_BFP__"}};
    for (size_t i = 0; i < COUNT_OF(MACROS); i++)
        if (MACROS[i].holds)
            define(options, MACROS[i].definitions);
}

static void define_protection_macros(Options *options) {
    static const char *const FAMILIES[] = {"-fstack-protector* -fno-stack-protector", "-fcf-protection*"};
    static const char *const MACROS[][2] = {{"-fstack-protector", "__SSP__"},
                                            {"-fstack-protector-all", "__SSP_ALL__=2"},
                                            {"-fstack-protector-strong", "__SSP_STRONG__=3"},
                                            {"-fstack-protector-explicit", "__SSP_EXPLICIT__=4"},
                                            {"-fcf-protection=branch", "__CET__"},
                                            {"-fcf-protection=return", "__CET__=2"},
                                            {"-fcf-protection -fcf-protection=full", "__CET__=3"},
                                            {"-fcf-protection=check", "__CET__=8"}};
    for (size_t family = 0; family < COUNT_OF(FAMILIES); family++)
        for (size_t i = 0; i < COUNT_OF(MACROS); i++)
            if (is_among(last_among(&options->back.flags, FAMILIES[family]), MACROS[i][0]))
                define(options, MACROS[i][1]);
}

static void define_code_macros(Options *options) {
    const BackOptions *back = &options->back;
    bool is_small = options->has_small_offset_table;
    const struct {
        bool holds;
        const char *definitions;
    } MACROS[] = {
        {back->level > 0, "__OPTIMIZE__"},
        {!back->level || options->no_inline, "__NO_INLINE__"},
        {back->for_size, "__OPTIMIZE_SIZE__"},
        {back->code_model != CODE_FIXED, is_small ? "__PIC__ __pic__" : "__PIC__=2 __pic__=2"},
        {back->code_model == CODE_PIE, is_small ? "__PIE__ __pie__" : "__PIE__=2 __pie__=2"},
        {is_on(options, "-fno-dwarf2-cfi-asm", "-fdwarf2-cfi-asm") ||
             (!back->debug && !is_on(options, "-fexceptions", "-fno-exceptions") &&
              is_on(options, "-fno-asynchronous-unwind-tables", "-fasynchronous-unwind-tables -funwind-tables")),
         "!__GCC_HAVE_DWARF2_CFI_ASM"},
        {options->front.short_wchar, "__WCHAR_TYPE__=__CHAR16_TYPE__ __WCHAR_MAX__=0xffff __WCHAR_MIN__=0 "
                                     "__WCHAR_WIDTH__=16 __SIZEOF_WCHAR_T__=2 "
                                     "__GNUC_WIDE_EXECUTION_CHARSET_NAME=\"UTF-16LE\""}};
    for (size_t i = 0; i < COUNT_OF(MACROS); i++)
        if (MACROS[i].holds)
            define(options, MACROS[i].definitions);
}

// These come before the user's own -D and -U.
void define_implied_macros(Options *options) {
    const char *listing = consult_gcc(options);
    Strings own = options->front.definitions;
    options->front.definitions = (Strings){0};
    define(options, options->is_reentrant ? "_REENTRANT" : "");
    define(options, options->is_freestanding ? "__STDC_HOSTED__=0" : "");
    define(options, options->front.sanitizers & SANITIZE_ADDRESS ? "__SANITIZE_ADDRESS__" : "");
    define(options, options->front.sanitizers & SANITIZE_THREAD ? "__SANITIZE_THREAD__" : "");
    define(options, is_on(options, "-fexceptions", "-fno-exceptions") ? "__EXCEPTIONS" : "");
    if (options->front.execution_charset)
        define(options,
               arena_format(options->arena, "__GNUC_EXECUTION_CHARSET_NAME=\"%s\"", options->front.execution_charset));
    if (!options->front.no_target_macros) {
        define_code_macros(options);
        define_float_macros(options);
        define_protection_macros(options);
        define_machine_macros(options, listing);
    }
    for (size_t i = 0; i < own.count; i++)
        PUSH(options->arena, options->front.definitions, own.items[i]);
}
