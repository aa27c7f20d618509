// What the speed and size forests know of a call site.
#ifndef HUNCH_INLINE_FEATURES_H
#define HUNCH_INLINE_FEATURES_H

#include "hunch/inline.h"

enum { LARGEST_MEASURED_FUNCTION = 10000 };

// What holds of a function whoever calls it.
typedef struct Summary {
    bool is_known;
    const char *obstacle;
    uint32_t size, block_count, loop_count, call_count, peak_registers;
    uint64_t stack_bytes;
    double cycles;                // expected for one call
    uint32_t *tests_of_parameter; // how many branches, divisions and indirect calls each parameter decides
} Summary;

// Arrays go by symbol id.
typedef struct Survey {
    Arena arena;
    CallGraph graph;
    double *frequencies;
    uint32_t *call_counts; // kept up to date as calls are inlined
    Summary *summaries;
    double total_cycles, total_size;
} Survey;

typedef struct CallerView {
    Function *function;
    double *frequencies;
    Loops loops;
    Pressure pressure;
    uint32_t size;
} CallerView;

void survey_module(Survey *survey, const Module *module);
const Summary *summary_of(Survey *survey, const Function *function);
CallerView view_caller(Arena *arena, Function *function);
// Whether inlining this function's last call lets it be deleted.
bool is_removable(const Survey *survey, const Symbol *callee);
void describe_site(Survey *survey, const CallerView *caller, const Instruction *call, float *features);

#endif
