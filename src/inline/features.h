// What the speed and size forests know of a call site.
#ifndef HUNCH_INLINE_FEATURES_H
#define HUNCH_INLINE_FEATURES_H

#include "inline/inline.h"

enum { LARGEST_MEASURED_FUNCTION = 10000, SHARED_GROWTH_FEATURE = 12, SAVING_FEATURE = 32, WORTH_FEATURE };

enum { MOST_PARAMETERS = 64 };
typedef uint64_t ParameterSet; // one bit each

typedef enum SavingKind {
    SAVING_VALUE,
    SAVING_TEST,   // a branch, a division or an indirect call
    SAVING_ACCESS, // to a constant table, or a known place
    SAVING_BOUND,  // of a loop, which helps only if it is small enough to unroll
} SavingKind;

// What knowing a set of parameters saves at one instruction.
typedef struct Saving {
    SavingKind kind;
    ParameterSet needs;
    double cycles, size;
} Saving;

typedef VECTOR(Saving) Savings;

// What holds of a function whoever calls it.
typedef struct Summary {
    bool is_known;
    const char *obstacle;
    uint32_t size, block_count, loop_count, call_count, peak_registers;
    uint64_t stack_bytes;
    double cycles; // expected for one call
    Savings savings;
    uint32_t depth; // of the calls that have been inlined into it
    bool needs_restrict;
} Summary;

// Arrays go by symbol id.
typedef struct InlineAnalyses {
    Arena arena;
    CallGraph graph;
    double *frequencies; // calls in a run
    double *entries;     // the calls that its time implies, in a run in which average code runs once
    double *heats;
    uint32_t *call_counts; // kept up to date as calls are inlined
    Summary *summaries;
    double total_cycles, total_size;
} InlineAnalyses;

typedef struct CallerView {
    Function *function;
    double *frequencies;
    Dominators dominators;
    Loops loops;
    uint32_t *calls_in_loop; // by loop id
    Pressure pressure;
    uint32_t size;
} CallerView;

// What the arguments of one call save.
typedef struct Benefit {
    ParameterSet useful;
    double cycles, size, local_cycles;
    uint32_t tests, local_accesses;
} Benefit;

// ---- savings.c

Savings find_savings(Arena *arena, const CallerView *view);
// `local` are the arguments that point into the caller's frame.
Benefit find_benefit(const Summary *callee, const Instruction *call, ParameterSet constant, ParameterSet local);

// ---- sampled.c

bool is_sampled(const Function *function);
const bool *find_long_runners(InlineAnalyses *survey, const Module *module); // by symbol id; after survey_heat

// ---- features.c

void survey_module(InlineAnalyses *survey, const Module *module);
// Adds `frequencies`, `heats` and `total_cycles`, which describe_site needs.
void survey_heat(InlineAnalyses *survey, const Module *module, HeatOptions heat);
const Summary *summary_of(InlineAnalyses *survey, const Function *function);
CallerView view_caller(Arena *arena, Function *function);
// Whether inlining this function's last call lets it be deleted.
bool is_removable(const InlineAnalyses *survey, const Symbol *callee);
void describe_site(InlineAnalyses *survey, const CallerView *caller, const Instruction *call, float *features);

const char *site_feature_phrase(Arena *arena, uint32_t feature, double value); // in a student's words

#endif
