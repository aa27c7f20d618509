// The features. A name starts with its group, by which training can leave features out. Models keep the names, and are
// refused if these differ: so rename a feature whose meaning changes. New features of options go at the end, where an
// older model is allowed to lack them.
#ifndef HUNCH_PREDICT_SCHEMA_H
#define HUNCH_PREDICT_SCHEMA_H

#include "predict/samples.h"
#include "survey.h"
#include "vocabulary.h"

// clang-format off
#define RELATIONS(X) X(EQUAL, "eq") X(NOT_EQUAL, "ne") X(LESS, "lt") X(LESS_EQUAL, "le") X(GREATER, "gt") \
    X(GREATER_EQUAL, "ge")
#define TYPE_KINDS(X) X(BOOL, "bool") X(SIGNED, "signed") X(UNSIGNED, "unsigned") X(POINTER, "pointer") X(FLOAT, "float")
#define CONSTANT_KINDS(X) X(ZERO, "zero") X(NULL, "null") X(ONE, "one") X(MINUS_ONE, "minus_one") \
    X(NEGATIVE, "negative") X(SMALL, "small") X(LETTER, "letter") X(BYTE, "byte") X(POWER, "power") X(MASK, "mask") \
    X(MEDIUM, "medium") X(LARGE, "large") X(REAL, "real") X(ADDRESS, "address")
#define VALUE_KINDS(X) X(PARAMETER, "parameter") X(RISING, "rising") X(FALLING, "falling") X(STEPPING, "stepping") \
    X(CHASING, "chasing") X(CARRIED, "carried") X(FLAG, "flag") X(MERGED, "merged") X(GLOBAL, "global") \
    X(FIELD, "field") X(BYTE, "byte") X(ELEMENT, "element") X(TABLE, "table") X(LOCAL, "local") X(CALL, "call") \
    X(BIT, "bit") X(BITS, "bits") X(REMAINDER, "remainder") X(SUM, "sum") X(DIFFERENCE, "difference") \
    X(SHIFT, "shift") X(PRODUCT, "product") X(TRUTH, "truth") X(OTHER, "other")
#define RETURN_KINDS(X) X(NOTHING, "nothing") X(ZERO, "zero") X(NULL, "null") X(NEGATIVE, "negative") X(ONE, "one") \
    X(POSITIVE, "positive") X(CALL, "call") X(VALUE, "value")
#define FACT_SOURCES(X) X(RETURNED, "returned") X(RETURNED_LAST, "returned_last") X(PASSED, "passed") \
    X(MERGED, "merged") X(STORED, "stored") X(INITIAL, "initial") X(UNCHANGED, "unchanged") X(ASSIGNED, "assigned") \
    X(TESTED, "tested")

#define X(name, spelling) FACT_IS_##name,
typedef enum FactSource { FACT_SOURCES(X) FACT_SOURCE_COUNT } FactSource;
#undef X
#define X(name, spelling) RELATION_##name,
typedef enum Relation { RELATIONS(X) RELATION_COUNT } Relation;
#undef X
#define X(name, spelling) TYPE_IS_##name,
typedef enum TypeKind { TYPE_KINDS(X) TYPE_KIND_COUNT } TypeKind;
#undef X
#define X(name, spelling) CONSTANT_IS_##name,
typedef enum ConstantKind { CONSTANT_KINDS(X) CONSTANT_KIND_COUNT } ConstantKind;
#undef X
#define X(name, spelling) VALUE_IS_##name,
typedef enum ValueKind { VALUE_KINDS(X) VALUE_KIND_COUNT } ValueKind;
#undef X
#define X(name, spelling) RETURNS_##name,
typedef enum ReturnKind { RETURN_KINDS(X) RETURN_KIND_COUNT } ReturnKind;
#undef X
enum { ONE_COUNT = 1, SIDE_COUNT = 2, VERDICT_COUNT = 2 };

// Name, spelling, and two lists whose product the feature ranges over. The "block" group is the paper's.
#define VERTEX_FEATURES(X) \
    X(CYCLES, "block.cycles", ONE, ONE) X(BYTES, "block.bytes", ONE, ONE) X(CHEAP, "block.cheap", ONE, ONE) \
    X(EXPENSIVE, "block.expensive", ONE, ONE) X(SPLIT_DEPTH, "block.split_depth", ONE, ONE) \
    X(LOOP_DEPTH, "block.loop_depth", ONE, ONE) X(DOMINATOR_DEPTH, "block.dominator_depth", ONE, ONE) \
    X(OPCODES, "block.opcode", OPERATION, ONE) \
    X(WAYS_IN, "edge.ways_in", ONE, ONE) X(HEADER, "edge.heads_loop", ONE, ONE) X(LATCH, "edge.closes_loop", ONE, ONE) \
    X(EXITING, "edge.exits_loop", ONE, ONE) X(INNERMOST, "edge.in_innermost_loop", ONE, ONE) \
    X(CALLEE, "callee.calls", CALLEE_KIND, ONE) X(RETURNED, "return.gives", RETURN_KIND, ONE) \
    X(TEST_TYPE, "test.type", TYPE_KIND, ONE) X(TEST_EQUALITY, "test.is_equality", ONE, ONE) \
    X(TEST_CONSTANT, "constant.tested", CONSTANT_KIND, ONE) X(TEST_VALUE, "value.tested", VALUE_KIND, ONE) \
    X(STORES_CONSTANT, "value.stores_constant", ONE, ONE) X(FLOATS, "value.floats", ONE, ONE) \
    X(INLINED, "context.depth", ONE, ONE) X(BOUNDARY, "context.crosses", ONE, ONE)

#define OPTION_FEATURES(X) \
    X(SOURCE_TRUE, "edge.is_true_in_source", ONE, ONE) X(BACK, "edge.goes_back", SIDE, ONE) \
    X(LEAVES, "edge.leaves_loop", SIDE, ONE) X(LEAVES_HEADER, "edge.leaves_from_header", SIDE, ONE) \
    X(LEAVES_ALONE, "edge.is_only_exit", SIDE, ONE) X(LEAVES_SEVERAL, "edge.leaves_several_loops", SIDE, ONE) \
    X(ENTERS, "edge.enters_loop", SIDE, ONE) X(CONTINUES, "edge.continues_loop", SIDE, ONE) \
    X(POST_DOMINATES, "edge.post_dominates", SIDE, ONE) X(JOINS, "edge.joins", SIDE, ONE) \
    X(REJOINS, "edge.rejoins_rival", SIDE, ONE) X(SHARED_BEFORE, "edge.shared_with_last_test", SIDE, ONE) \
    X(SHARED_AFTER, "edge.shared_with_next_test", SIDE, ONE) X(NEVER_RETURNS, "edge.never_returns", SIDE, ONE) \
    X(LOOP_EXITS, "edge.loop_exits", ONE, ONE) X(LOOP_BLOCKS, "edge.loop_blocks", ONE, ONE) \
    X(EVERY_TRIP, "edge.runs_every_trip", ONE, ONE) \
    X(REGION_BLOCKS, "region.blocks", SIDE, ONE) X(REGION_BYTES, "region.bytes", SIDE, ONE) \
    X(REGION_CALLS, "region.calls", SIDE, ONE) X(REGION_STORES, "region.stores", SIDE, ONE) \
    X(REGION_LOOPS, "region.loops", SIDE, ONE) X(REGION_RETURNS, "region.returns", SIDE, ONE) \
    X(REGION_SHARE, "region.share", SIDE, ONE) \
    X(CALLEE, "callee.on_path", SIDE, CALLEE_KIND) X(TESTED_CALLEE, "callee.tested", RELATION, CALLEE_KIND) \
    X(RETURNED, "return.on_path", SIDE, RETURN_KIND) \
    X(TYPE, "test.type", RELATION, TYPE_KIND) X(RETESTED, "test.tested_next", SIDE, ONE) \
    X(TESTED_BEFORE, "test.tested_before", RELATION, ONE) X(CHANCE, "test.chance_of_random_bits", ONE, ONE) \
    X(CONSTANT, "constant.compared", RELATION, CONSTANT_KIND) X(MAGNITUDE, "constant.magnitude", RELATION, ONE) \
    X(LEFT, "value.left", RELATION, VALUE_KIND) X(RIGHT, "value.right", RELATION, VALUE_KIND) \
    X(INNER, "value.left_operand", VALUE_KIND, ONE) X(INVARIANT, "value.is_invariant", SIDE, RELATION) \
    X(SETS_CONSTANT, "value.sets_constant", SIDE, ONE) X(CLAMPS, "value.clamps", SIDE, ONE) \
    X(CHANGES, "value.changes_tested", SIDE, ONE) X(USES, "value.uses_tested", SIDE, ONE) \
    X(START, "trips.starts_constant", SIDE, ONE) X(KNOWN_TRIPS, "trips.known", SIDE, ONE) \
    X(TRIPS, "trips.logit", ONE, ONE) \
    X(VOTE, "heuristic.vote", HEURISTIC, ONE) X(VERDICT, "heuristic.logit", ONE, ONE) \
    X(CASE, "switch.case", CONSTANT_KIND, ONE) X(DEFAULT, "switch.default", ONE, ONE) \
    X(FIRST_CASE, "switch.first", ONE, ONE) X(CASE_VALUES, "switch.values", ONE, ONE) \
    X(CASE_TARGETS, "switch.targets", ONE, ONE) \
    X(FACT, "facts", FACT_SOURCE, VERDICT) X(CALLEE_SIZE, "summary.size", SIDE, ONE) \
    X(CALLEE_CALLERS, "summary.callers", SIDE, ONE) X(CALLEE_FAILS, "summary.fails", SIDE, ONE) \
    X(CALLEE_VARIADIC, "summary.is_variadic", SIDE, ONE) X(LOOP_CALLS, "loop.calls", ONE, ONE) \
    X(LOOP_STORES, "loop.stores", ONE, ONE) X(LOOP_SHARE, "loop.share_ahead", SIDE, ONE) \
    X(CHAIN, "chain.earlier", RELATION, ONE) X(CASE_RANK, "switch.rank", ONE, ONE) \
    X(CALLER_LOOP, "context.in_caller_loop", SIDE, RELATION) X(ARGUMENT, "context.tests_argument", RELATION, ONE)

#define X(name, spelling, outer, inner) VERTEX_##name, VERTEX_##name##_LAST = VERTEX_##name + outer##_COUNT * inner##_COUNT - 1,
enum { VERTEX_FEATURES(X) VERTEX_FEATURE_COUNT, VERTEX_DENSE_COUNT = VERTEX_OPCODES };
#undef X
#define X(name, spelling, outer, inner) OPTION_##name, OPTION_##name##_LAST = OPTION_##name + outer##_COUNT * inner##_COUNT - 1,
enum { OPTION_FEATURES(X) OPTION_FEATURE_COUNT };
#undef X
// clang-format on

// The rows of a sparse matrix, as they are built.
typedef struct Rows {
    Arena *arena;
    uint32_t row;
    VECTOR(Entry) entries;
} Rows;

static inline void put_feature(Rows *rows, uint32_t feature, double value) {
    if (value != 0)
        PUSH(rows->arena, rows->entries, ((Entry){rows->row, feature, (float)value}));
}

// A count as a feature: 0 stays 0, 1 is about 0.35, and 1,000 about 3.5.
double compress_count(double count);

// ---- Kinds of values (values.c)

TypeKind type_kind(IrType type);
ConstantKind integer_kind(Int128 value);
ConstantKind constant_kind(const Instruction *value); // CONSTANT_KIND_COUNT if it is none; NULL is zero
ValueKind value_kind(const Survey *survey, const Instruction *value);
// Of the return that ends `block`, when it is reached from `source`, which may be NULL.
ReturnKind return_kind(const Block *block, const Block *source);
bool is_loop_invariant(const Survey *survey, const Loop *loop, const Instruction *value);
// The same value, or loads from the same place.
bool look_alike(const Instruction *left, const Instruction *right);

// ---- What the module says of a tested value, and of the first callee on an edge (facts.c)

void describe_facts(const Survey *survey, const Instruction *ending, uint32_t edge, Test test, Rows *rows);
void describe_first_call(const Survey *survey, const Block *target, uint32_t side, Rows *rows);

// ---- One edge of a branch or switch (edge_features.c, words.c)

void add_edge_words(WordList *list, const Instruction *ending, uint32_t edge, const SwitchCase *first_case);
// Adds a row for each edge, and fills in its option and outcome.
void describe_decision(const Survey *survey, const Instruction *ending, Rows *rows, WordList *words, Option *options,
                       EdgeOutcome *outcomes);

#endif
