// What the parts of `heat` share.
#ifndef HUNCH_HEAT_INTERNAL_H
#define HUNCH_HEAT_INTERNAL_H

#include "hunch/analysis.h"
#include "hunch/heat.h"
#include "hunch/samples.h"

// ---- regions.c. A region is a loop's own blocks, or the blocks of a function that are in no loop.

typedef struct Region {
    const Block *header;
    double size;
    double local_cycles, cycles; // in a call and in a run, by the probabilities on the edges
    double heat;                 // its share of the run over its share of the code, so that average code has 1
    float features[REGION_FEATURE_COUNT];
} Region;

typedef struct FunctionHeat {
    Dominators dominators;
    Loops loops;
    const double *frequencies;
    double time;
    Region *regions; // by loop id, and then the one in no loop
} FunctionHeat;

typedef struct ModuleHeat {
    FunctionHeat *functions; // by symbol id
    double size, cycles;
    double time; // the sum of every region's heat times its size; with a profile, over the whole program
} ModuleHeat;

static inline size_t region_of(const Loops *loops, const Block *block) {
    return loops->of_block[block->id] ? loops->of_block[block->id]->id : loops->all.count;
}

// What an address points into. Sets `is_indexed` if the way there has a step that is not constant.
const Instruction *base_of(const Instruction *address, bool *is_indexed);
// Leaves `heat` and `time` at zero.
ModuleHeat find_regions(Arena *arena, const Module *module);

// ---- graph.c, linear.c and estimate.c

// Regions come function after function. Each has this many options, of which the first is the one that is scored.
Graph draw_regions(Arena *arena, const Module *module, const ModuleHeat *heat, uint32_t options_each);
void apply_linear_model(const char *path, const Graph *graph, float *logarithms);
ModuleHeat estimate_heat(Arena *arena, const Module *module, HeatOptions options);
double block_heat(const FunctionHeat *heat, const Block *block);

// ---- budget.c

// A transformation of one loop.
typedef struct Candidate {
    const Loop *loop;
    double saving; // in the units of ModuleHeat's `time`
    double growth;
    double worth;                // the share of the run that is saved, over the share of size that is added
    struct Candidate *dependent; // can be chosen only with this one, and comes later in the list
    bool is_chosen, is_barred;
} Candidate;

typedef VECTOR(Candidate *) Candidates;

typedef struct Budget {
    double least_worth;
    double size, share; // what may be added: this many instructions, and this share of the module
} Budget;

// Reorders the list.
void choose_candidates(Candidates candidates, const ModuleHeat *heat, Budget budget);

// ---- vectorizer_model.c

// What GCC's vectorizer, or else its unswitching, is likely to do to an innermost loop.
typedef struct LoopEstimate {
    double gain, growth; // as shares of the loop's time and size
    uint32_t lanes;      // of a vector, if every access is to neighbouring elements; otherwise 0
    bool is_short_copy;  // which the checks before a vectorized loop would only slow down
} LoopEstimate;

// By loop id.
LoopEstimate *estimate_loops(Arena *arena, const Function *function, const Loops *loops, const Dominators *dominators);

#endif
