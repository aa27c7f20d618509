// Heat: how much of the run each part of a module takes, and what is therefore worth spending size on.
#ifndef HUNCH_HEAT_H
#define HUNCH_HEAT_H

#include "hunch/profile.h"

typedef struct HeatOptions {
    const char *models;      // a directory, or NULL to take the frequencies that branch probabilities give
    int level;               // 2 or 3
    struct HeatCache *cache; // keeps the network from one pass to the next; may be NULL
} HeatOptions;

struct HeatCache *heat_cache_create(Arena *arena);

// Unrolls the loops of constant count that are worth their size (unroll.c).
void unroll_hot_loops(Module *module, HeatOptions options);
// Compares the first bytes of strings before the hot calls that ask whether they are equal (strings.c).
void hasten_comparisons(Module *module, HeatOptions options);
// Chooses the loops that GCC may vectorize and unswitch, and the functions that it makes small (tiers.c).
void follow_heat(Module *module, HeatOptions options);
// By symbol id: the time in each function, in units of which an instruction of average heat takes 1 (estimate.c).
double *function_times(Arena *arena, const Module *module, HeatOptions options);
// Keeps GCC's optimizers, which take more than linear time, from functions that are too large for them.
void spare_huge_functions(Module *module);
// JSON: every region with its features and heat (print.c). With a profile, also what it ran; the
// profile is applied here unless the pipeline has done that.
void heat_print_regions(Module *module, HeatOptions options, const char *profile_path, Text *output);
// Adds the module's regions, with what they ran, to the samples (graph.c). Its code counts `weight` times.
struct Collector;
void heat_add_samples(struct Collector *collector, const Module *module, bool is_inlined, double weight);

#endif
