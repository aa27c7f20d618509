// Heat: how much of the run each part of a module takes.
#ifndef HUNCH_HEAT_H
#define HUNCH_HEAT_H

#include "profile/profile.h"

typedef struct HeatOptions {
    const char *models;      // a directory, or NULL to take the frequencies that branch probabilities give
    int level;               // 2 or 3
    struct HeatCache *cache; // keeps the network from one pass to the next; may be NULL
} HeatOptions;

struct HeatCache *heat_cache_create(Arena *arena);

// By symbol id: the time in each function, in units of which an instruction of average heat takes 1 (estimate.c).
double *function_times(Arena *arena, const Module *module, HeatOptions options);
// JSON: every region with its features and heat (print.c). With a profile, also what it ran; the
// profile is applied here unless the pipeline has done that.
void heat_print_regions(Module *module, HeatOptions options, const char *profile_path, Text *output);
// Adds the module's regions, with what they ran, to the samples (graph.c). Its code counts `weight` times.
struct Collector;
void heat_add_samples(struct Collector *collector, const Module *module, bool is_inlined, double weight);

#endif
