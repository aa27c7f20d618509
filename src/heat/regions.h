// The regions of a module, each with its heat.
#ifndef HUNCH_HEAT_REGIONS_H
#define HUNCH_HEAT_REGIONS_H

#include "analysis/analysis.h"
#include "heat/heat.h"
#include "predict/samples.h"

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

#endif
