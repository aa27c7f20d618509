// Inlining that lowers the worst-case execution time: trial builds, features, labels, forests and the policy.
#ifndef HUNCH_WCET_INLINE_H
#define HUNCH_WCET_INLINE_H

#include "learn/learn.h"
#include "wcet/wcet.h"

// ---- Trial builds (study.c)

// Takes a module whose facts are lowered through the rest of the compiler, and decodes the linked program.
typedef Listing *BuildFunction(const void *context, Arena *arena, Module *module);

typedef struct Trial {
    double cycles[MEMORY_COUNT]; // infinite where there is no bound, or where it was not asked for
    double code_bytes;           // that the entry can reach
    const double *other_cycles;  // of the entries after the first, in the memory that is wanted
} Trial;

// A program before inlining. A choice is an array of bool beside `sites`; a chosen site is inlined in every copy.
typedef struct Study {
    Arena *arena;
    Module *module;
    Strings entries; // the inlining serves the first
    BuildFunction *build;
    const void *context;
    bool wants[MEMORY_COUNT];
    Strings forced, forbidden; // sites as FILE:LINE:COLUMN, whatever the forest says
    Instructions sites;        // the calls that the entry can reach and that can be inlined
    Instructions refusals;     // and those that cannot
    Map trials;
    double code_limit;  // in bytes, or 0
    double allowance;   // what trial builds may still take, as module_work counts
    double most_growth; // of the task, by inlining
} Study;

// Lists the sites. The module must have been through facts_prepare. A search for a stated budget gets more builds.
void study_start(Study *study, bool has_budget);
// Why this call is not a site, or NULL.
const char *study_obstacle(const CallGraph *graph, const Instruction *call);
// Inlines the chosen sites in the study's module or a fresh copy of it, callees first. The facts stay unlowered.
void study_apply(const Study *study, Module *module, const bool *chosen);
// What a build of the module takes, in the time of one IR instruction.
double module_work(const Module *module);
// What a choice's trial would take from the allowance: nothing, if it has been made.
double study_work(const Study *study, const bool *chosen);
bool study_affords(const Study *study, double work);
Trial study_try(Study *study, const bool *chosen);
// Bounds a copy of a module whose facts are not yet lowered.
Trial study_try_module(Study *study, const Module *module);
// The graph of the trial that inlines nothing, with its worst path. Reports the problems at their source lines, and
// fails, if it has none.
WcetGraph *study_reference(Study *study, Arena *arena, CodeMemory memory, Bound *bound);

// Back-annotation: a module is built with a probe in each block.
typedef struct Probing {
    // How often each block runs on the worst path, by symbol id and then block id. NULL without a bound.
    double **counts;
    WcetGraph *graph; // in the arena that was given
    Bound bound;
} Probing;

Probing study_probe(const Study *study, Arena *arena, const Module *module, CodeMemory memory);
// An estimate of the same counts with no further build, from the source lines of the graph of the study's module.
double **estimate_block_counts(const Study *study, const WcetGraph *graph);
double **study_block_counts(Study *study, const Module *module, CodeMemory memory);

// ---- Features (features.c)

extern const Schema WCET_SCHEMA;
enum {
    WCET_FEATURE_CALLEE_SIZE = 1,
    WCET_FEATURE_CALLER_CYCLES = 3,
    WCET_FEATURE_CALLEE_CYCLES = 4,
    WCET_FEATURE_CALL_COUNT = 6,
    WCET_FEATURE_CALLER_PERCENT = 7,
    WCET_FEATURE_IN_LOOP = 11,
    WCET_FEATURE_OVERHEAD_PERCENT = 22,
    WCET_FEATURE_CYCLES_PER_CALL = 23,
    WCET_FEATURE_CONSTANTS = 24,
    WCET_FEATURE_ADDRESSES = 25,
    WCET_FEATURE_FOLDED_PERCENT = 26,
    WCET_FEATURE_DECIDED_PERCENT = 27,
    WCET_FEATURE_TASK_BYTES = 30
};

// WCET_SCHEMA.count numbers for each site, from the program with nothing inlined. The build counts as a trial.
float *study_survey(Study *study, CodeMemory memory);

// ---- The policy (policy.c, layout.c)

// What a forest is asked about inlining one site alone. Many gains under 1% add up, hence the second question.
typedef enum ForestQuestion {
    QUESTION_GAIN,     // does it lower the bound by 1%?
    QUESTION_HARMLESS, // does it leave the bound no higher?
    QUESTION_COUNT
} ForestQuestion;

// Inlines in the study's module what a forest votes for; the second may be NULL. With `reanalyses`, keeps only what
// lowers the bound, tries further sites, and lays the code out along the worst path.
void inline_by_forest(Study *study, CodeMemory memory, const Forest *const forests[QUESTION_COUNT], bool reanalyses);
// Adds sites with a gain above 0 to `chosen`, until the task has grown `most_growth` times (selection.c).
void select_sites(const Study *study, const double *gains, double most_growth, bool *chosen);
// Adds those whose callee, with its own chosen calls inlined, has at most `largest` instructions.
void select_small_callees(const Study *study, const double *gains, double largest, bool *chosen);
double selection_growth(const Study *study, const bool *chosen);
// The instructions that the choice adds, which may be fewer than none.
double selection_added_size(const Study *study, const bool *chosen);
// Adds the most gain that the study's limit on code has room for; `base_bytes` is the code with no inlining (budget.c).
// Returns false if no choice is known to fit.
bool select_within_budget(Study *study, const double *gains, double base_bytes, bool *chosen);
static inline bool is_majority(double vote) { return vote >= 0.5; }
// Makes the worst path the likely way at each branch. Returns false if that changes nothing.
bool favour_worst_path(Module *module, double *const *block_counts);
// Moves the functions that are off the worst path away from those on it, which then share fewer cache sets.
bool gather_worst_path(Module *module, double *const *block_counts);
const char *forest_path(Arena *arena, const char *directory, CodeMemory memory, ForestQuestion question);

// ---- Training (labels.c, training.c)

enum { WCET_LABELS_VERSION = 2 }; // version 1 has no code base, and fewer features

typedef struct LabelOptions {
    const char *program, *path;
    const char *code_base; // NULL if the program is one of its own
    bool wants_optimum;    // the best choice of all, if the sites are few
} LabelOptions;

// Inlines each site alone, and writes its features and its bounds.
void study_label(Study *study, const LabelOptions *options);

typedef struct WcetTrainingOptions {
    Strings label_paths;
    const char *directory;          // for the forests and their scores
    const char *held_out_directory; // if not NULL, gets a directory of forests for each code base that they never saw
    uint64_t seed;
} WcetTrainingOptions;

void forests_train(const WcetTrainingOptions *options);

#endif
