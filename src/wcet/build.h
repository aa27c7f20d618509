// What the files of hunch wcet share.
#ifndef HUNCH_WCET_BUILD_H
#define HUNCH_WCET_BUILD_H

#include "wcet/wcet_inline.h"
#include "wcet/wcet_task.h"

typedef struct TrialBuilds {
    Arena arena;
    Map assemblies; // by the text of the IR
} TrialBuilds;

typedef struct Target {
    const Options *options;
    CostModel machine;
    CodeMemory memory;
    Strings entries;        // as the linker knows them
    const char *executable; // where builds go
} Target;

Target target_create(Arena *arena, const Options *options, const Module *module);
// Compiles a module that has been through the whole pipeline, links it and decodes it.
Listing *target_link(const Target *target, Arena *arena, Module *module);
// Prepares the facts of a module that is ready for inlining, and lists its sites.
Study target_study(const Target *target, Arena *arena, Module *module);
Forest read_wcet_forest(Arena *arena, const Options *options, ForestQuestion question);

typedef struct Findings {
    const WcetGraph *graph;
    CodeMemory memory;
    Bound bound;
    const Observation *observation; // or NULL
    bool shows_whole_path;
    StackBound stack;
} Findings;

void findings_print(const Findings *findings);
cJSON *findings_document(const Findings *findings);

#endif
