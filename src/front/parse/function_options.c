// The options that `optimize`, as an attribute or a pragma, gives to single functions.
#include "front/syntax.h"

#include <string.h>

// These change what a function means or how it is protected. The others only tune, which hunch does by heat.
static const char MEANINGFUL[] =
    "wrapv wrapv-pointer delete-null-pointer-checks rounding-math signaling-nans fp-contract=off fp-contract=on "
    "fp-contract=fast fast-math math-errno trapping-math signed-zeros finite-math-only unsafe-math-optimizations "
    "associative-math reciprocal-math stack-protector stack-protector-all stack-protector-strong "
    "stack-clash-protection omit-frame-pointer optimize-sibling-calls tree-loop-distribute-patterns jump-tables "
    "harden-compares harden-conditional-branches";

static const struct {
    const char *names, *flags;
} SPECIAL[] = {{"O0 0", "-O0"},
               {"Ofast", "-ffast-math"},
               {"no-strict-aliasing", "-fno-strict-aliasing"},
               {"no-strict-overflow", "-fwrapv -fwrapv-pointer"}};

static const char REFUSED[] =
    "trapv non-call-exceptions short-enums short-wchar pack-struct* single-precision-constant "
    "trivial-auto-var-init* zero-call-used-regs* patchable-function-entry* stack-check*";

const char *join_words(Arena *arena, const char *first, const char *second) {
    return !first ? second : !second || !strcmp(first, second) ? first : arena_format(arena, "%s %s", first, second);
}

static const char *flags_for(Front *front, Position position, const char *word) {
    word += starts_with(word, "-f") ? 2 : *word == '-';
    for (size_t i = 0; i < COUNT_OF(SPECIAL); i++)
        if (is_among(word, SPECIAL[i].names))
            return SPECIAL[i].flags;
    if (is_among(word, REFUSED))
        error_at(front, position, "'%s' is not supported for one function", word);
    bool is_negated = starts_with(word, "no-") && !strchr(word, '=');
    return is_among(word + (is_negated ? strlen("no-") : 0), MEANINGFUL) ? arena_format(&front->arena, "-f%s", word)
                                                                         : NULL;
}

const char *optimize_flags(Front *front, Position position, const char *argument) {
    Strings words = split_string(&front->arena, argument, ", ");
    const char *flags = NULL;
    for (size_t i = 0; i < words.count; i++)
        flags = join_words(&front->arena, flags, flags_for(front, position, words.items[i]));
    return flags;
}

uint32_t sanitizers_named(const char *name) {
    static const struct {
        const char *name;
        uint32_t sanitizers;
    } NAMES[] = {{"address", SANITIZE_ADDRESS},
                 {"leak", SANITIZE_LEAK},
                 {"thread", SANITIZE_THREAD},
                 {"undefined", SANITIZE_UNDEFINED},
                 {"signed-integer-overflow", SANITIZE_SIGNED_OVERFLOW},
                 {"shift", SANITIZE_SHIFT_BASE | SANITIZE_SHIFT_EXPONENT},
                 {"shift-base", SANITIZE_SHIFT_BASE},
                 {"shift-exponent", SANITIZE_SHIFT_EXPONENT},
                 {"integer-divide-by-zero", SANITIZE_DIVISION},
                 {"null", SANITIZE_NULL},
                 {"alignment", SANITIZE_ALIGNMENT},
                 {"bounds", SANITIZE_BOUNDS},
                 {"unreachable", SANITIZE_UNREACHABLE},
                 {"all", UINT32_MAX}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!strcmp(name, NAMES[i].name))
            return NAMES[i].sanitizers;
    return 0;
}
