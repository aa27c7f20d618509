// What the features and the heuristics know of a function.
#ifndef HUNCH_PREDICT_SURVEY_H
#define HUNCH_PREDICT_SURVEY_H

#include "analysis/analysis.h"

// clang-format off
#define CALLEE_KINDS(X) \
    X(LOCAL, "local") X(EXTERNAL, "external") X(INDIRECT, "indirect") X(RECURSIVE, "recursive") \
    X(NORETURN, "noreturn") X(ERROR, "error") X(ALLOCATE, "allocate") X(RELEASE, "release") X(OUTPUT, "output") \
    X(INPUT, "input") X(COMPARE, "compare") X(SEARCH, "search") X(COPY, "copy") X(PREPARE, "prepare")
typedef enum CalleeKind {
#define X(name, spelling) CALLEE_##name,
    CALLEE_KINDS(X)
#undef X
    CALLEE_KIND_COUNT
} CalleeKind;
// clang-format on

// Totals over a block, or over all the blocks that it dominates.
typedef struct Contents {
    uint32_t blocks, bytes, calls, stores, loops, returns;
    uint32_t callee_kinds; // a bit for each
} Contents;

typedef struct Survey {
    const Function *function;
    Dominators dominators;
    Loops loops;
    const Block **post_dominator; // the immediate one, or NULL
    Contents *own, *dominated;
    uint32_t *split_depth; // branches and switches with a successor that dominates the block
    uint32_t *exit_count;  // by loop id
    Contents *in_loop;     // likewise
    const struct ModuleFacts *facts;
} Survey;

Survey survey_function(Arena *arena, const Function *function);
CalleeKind callee_kind(const Instruction *call);
bool is_loop_header(const Survey *survey, const Block *block);
bool leaves_loop(const Survey *survey, const Block *source, const Block *target);
bool is_back_edge(const Survey *survey, const Block *source, const Block *target);
// What runs only if this edge is taken. It is empty if the target can be reached in other ways.
Contents edge_region(const Survey *survey, const Block *source, const Block *target);

// Where an edge leads through a few plain jumps.
typedef struct Path {
    const Block *join, *before_join; // the first block that has other ways in, or NULL
    const Block *end, *before_end;
    uint32_t callee_kinds; // of the calls on the way
} Path;

Path follow_edge(const Survey *survey, const Block *source, const Block *target);
static inline bool ends_function(const Path *path) { return path->end->last->exit.edge_count == 0; }

// What holds when an edge of a branch is taken, with any constant on the right. A plain truth value is `left != 0`.
typedef struct Test {
    Opcode relation;
    const Instruction *left, *right; // `right` is NULL for a truth value
} Test;

Test edge_test(const Instruction *branch, uint32_t edge);

// ---- The heuristics of Wu and Larus (heuristics.c)

// Name, spelling, and the percentage for the predicted direction.
// clang-format off
#define HEURISTICS(X) \
    X(LOOP_BRANCH, "loop_branch", 88) X(OPCODE, "opcode", 84) X(LOOP_EXIT, "loop_exit", 80) X(CALL, "call", 78) \
    X(LOOP_HEADER, "loop_header", 75) X(RETURN, "return", 72) X(GUARD, "guard", 62) X(POINTER, "pointer", 60) \
    X(STORE, "store", 55)
typedef enum Heuristic {
#define X(name, ...) HEURISTIC_##name,
    HEURISTICS(X)
#undef X
    HEURISTIC_COUNT
} Heuristic;
// clang-format on

typedef struct Verdict {
    int votes[HEURISTIC_COUNT]; // 1 for a branch's first edge, -1 for its second, 0 if the heuristic does not apply
    double probability;         // of the first edge
} Verdict;

Verdict apply_heuristics(const Survey *survey, const Instruction *branch);

#endif
