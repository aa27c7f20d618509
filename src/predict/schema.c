// Spells out the names of the features.
#include "schema.h"

typedef struct Family {
    const char *name;
    Schema outer, inner;
} Family;

#define SPELL(name, ...) FIRST_OF(__VA_ARGS__, 0),
#define FIRST_OF(first, ...) first
static const char *const ONE_NAMES[] = {""}, *const SIDE_NAMES[] = {"own", "other"};
static const char *const VERDICT_NAMES[] = {"takes", "avoids"}, *const FACT_SOURCE_NAMES[] = {FACT_SOURCES(SPELL)};
static const char *const OPERATION_NAMES[] = {OPERATIONS(SPELL)};
static const char *const CALLEE_KIND_NAMES[] = {CALLEE_KINDS(SPELL)};
static const char *const HEURISTIC_NAMES[] = {HEURISTICS(SPELL)};
static const char *const RELATION_NAMES[] = {RELATIONS(SPELL)};
static const char *const TYPE_KIND_NAMES[] = {TYPE_KINDS(SPELL)};
static const char *const CONSTANT_KIND_NAMES[] = {CONSTANT_KINDS(SPELL)};
static const char *const VALUE_KIND_NAMES[] = {VALUE_KINDS(SPELL)};
static const char *const RETURN_KIND_NAMES[] = {RETURN_KINDS(SPELL)};

#define FAMILY(name, spelling, outer, inner) {spelling, {outer##_NAMES, outer##_COUNT}, {inner##_NAMES, inner##_COUNT}},
static const Family VERTEX_FAMILIES[] = {VERTEX_FEATURES(FAMILY)}, OPTION_FAMILIES[] = {OPTION_FEATURES(FAMILY)};

// The names last as long as the process.
static Arena arena;

static void spell_names(const Family *families, size_t count, const char **names) {
    for (const Family *family = families; family < families + count; family++)
        for (uint32_t i = 0; i < family->outer.count * family->inner.count; i++) {
            const char *outer = family->outer.names[i / family->inner.count];
            const char *inner = family->inner.names[i % family->inner.count];
            *names++ =
                arena_format(&arena, "%s%s%s%s%s", family->name, *outer ? "." : "", outer, *inner ? "." : "", inner);
        }
}

Inputs vertex_inputs(void) {
    static const char *names[VERTEX_FEATURE_COUNT];
    if (!names[0])
        spell_names(VERTEX_FAMILIES, COUNT_OF(VERTEX_FAMILIES), names);
    return (Inputs){.schema = {names, VERTEX_FEATURE_COUNT}, .dense_count = VERTEX_DENSE_COUNT};
}

Inputs region_inputs(void) {
    static const char *const NAMES[REGION_FEATURE_COUNT] = {
        "loads", "byte loads", "indexed loads", "stores", "byte stores", "constant stores", "global stores", "floats",
        "products", "bit operations", "decisions", "own calls", "outside calls", "indirect calls", "strings",
        // The region
        "size", "loop depth", "innermost", "exits", "constant trips", "predicted trips", "frequency in function",
        "chance in function", "share of function", "share that runs", "cycles with callees", "inlined depth",
        // The way to it
        "density", "rank", "loops around", "chance", "tempered density", "calls from an entry",
        // Its function
        "function size", "function loops", "function strings", "function outside calls", "function cycles",
        "parameters", "callers", "external", "address taken", "recursive", "declared inline", "cold", "returns a value",
        // Its module
        "module size", "has main"};
    return (Inputs){.schema = {NAMES, REGION_FEATURE_COUNT}, .dense_count = REGION_FEATURE_COUNT};
}

Inputs region_option_inputs(void) {
    static const char *const NAMES[] = {"region.is_loop"};
    return (Inputs){.schema = {NAMES, COUNT_OF(NAMES)}};
}

Inputs option_inputs(void) {
    static const char *names[OPTION_FEATURE_COUNT];
    if (!names[0])
        spell_names(OPTION_FAMILIES, COUNT_OF(OPTION_FAMILIES), names);
    return (Inputs){.schema = {names, OPTION_FEATURE_COUNT}};
}
