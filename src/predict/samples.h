// Functions as the predictors see them. Compiling, training and scoring all go through this form, so they agree.
#ifndef HUNCH_SAMPLES_H
#define HUNCH_SAMPLES_H

#include "learn/network.h"
#include "profile/profile.h"

typedef enum Stage { STAGE_PARSE, STAGE_CONTEXT, STAGE_COUNT } Stage;

enum {
    OUTCOME_OF_SWITCH = 1,
    OUTCOME_IS_INLINED = 2,
    OUTCOME_STAYS_IN_LOOP = 4, // and its rival leaves
    OUTCOME_IS_DEAD_END = 8,   // goes straight to the function's end, and its rival does not
};
#define NOT_KNOWN (-1.0)

// What is known of one edge of a branch or switch, beside its features.
typedef struct EdgeOutcome {
    uint32_t flags;
    uint32_t rival_size;             // estimated bytes of the code that only the rival leads to
    uint32_t origin;                 // after inlining: 1 + the index of this edge at the parse stage, or 0
    double count;                    // from a profile
    double heuristic;                // the probability by Wu and Larus
    double programmer, gcc_estimate; // probabilities, or NOT_KNOWN
} EdgeOutcome;

// Blocks are vertices, and the edges of branches and switches are options. Graph after graph, each has an outcome.
typedef struct Samples {
    Graphs graphs;
    VECTOR(EdgeOutcome) outcomes;
} Samples;

// ---- Features (features.c)

Inputs vertex_inputs(void);
Inputs option_inputs(void);
// Adds the function, unless it has no branch or switch. Returns whether it did.
bool samples_add_function(Arena *arena, Samples *samples, const Function *function);
// The same for many functions of one module, which is surveyed only once (facts.c).
typedef struct ModuleFacts ModuleFacts;
const ModuleFacts *gather_facts(Arena *arena, const Module *module);
bool samples_add_with_facts(Arena *arena, Samples *samples, const Function *function, const ModuleFacts *facts);

// The heat network sees a module as a graph of regions. In samples a region has two options, whose counts are the
// instructions that it ran and its size.
enum { REGION_FEATURE_COUNT = 48 };
Inputs region_inputs(void);
Inputs region_option_inputs(void);
extern const char HEAT_FILE[];
Network heat_network_read(Arena *arena, const char *path);

// ---- The words of options, row after row (words.c)

typedef struct WordList {
    Arena *arena;
    VECTOR(Entry) entries;
    uint32_t row;
    size_t row_start;
    uint8_t counts[WORD_ROLE_COUNT]; // in this row
} WordList;

void add_name_words(WordList *list, uint32_t role, const char *name, size_t length);
// An edge's words. Those after `markers[i]` get `roles[i]`. The NULL that ends the markers stands for any other, and a
// negative role leaves the words out.
void add_phrase_words(WordList *list, const char *phrase, const char *const *markers, const int *roles);
void add_number_word(WordList *list, uint32_t role, Int128 value);
void finish_words(WordList *list); // moves on to the next row

// ---- Predictors (predictors.c). Each gives a probability for each outcome.

typedef enum Predictor { PREDICT_UNIFORM, PREDICT_WU_LARUS, PREDICT_TREES, PREDICT_NETWORK } Predictor;

typedef struct Guards {
    double loop_minimum, exit_maximum;
    uint32_t exit_size;
} Guards;

typedef struct Model {
    Predictor predictor;
    Network network;
    Boosted trees;
} Model;

extern const char *const NETWORK_FILES[STAGE_COUNT];
extern const char TREES_FILE[];

Guards guards_parse(const char *text); // NULL gives the default
Model model_read(Arena *arena, Predictor predictor, const char *path);
// The guards apply to the learned predictors. The programmer's word overrides all.
double *model_predict(Arena *arena, const Model *model, Guards guards, const Samples *samples);
// The context network corrects the probabilities that the edges already have.
Samples with_priors(Arena *arena, const Samples *samples, const double *probabilities);
// The trees see an option as one row: its source, target and rival blocks, then its own features.
Schema tree_schema(Arena *arena);
void tree_row(const Graph *graph, uint32_t option, float *row);

// ---- Why a network says what it does (explain.c)

enum { INFLUENCE_COUNT = 5 };

// How far one family of features moved the log odds of an option: positive is towards it.
typedef struct Influence {
    const char *feature; // NULL past the last one
    double push;
} Influence;

typedef struct Explanation {
    uint32_t option;                       // the caller's question
    Influence influences[INFLUENCE_COUNT]; // the answer, strongest first
} Explanation;

// By occlusion: hides each family of features in turn, in the whole graph, and runs the network again.
void explain_options(Arena *arena, const Network *network, const Graph *graph, Explanation *explanations, size_t count);

// ---- Labelled samples of one program (collect.c, sample_file.c)

typedef struct ProgramSamples {
    const char *name;
    Samples stages[STAGE_COUNT];
    Samples regions;    // each module before inlining, and again after it with OUTCOME_IS_INLINED
    bool is_test_suite; // and so runs more error paths than users do
    uint32_t fold;      // from 1, in training with folds
} ProgramSamples;

typedef struct Collector {
    Arena *arena;
    const Profile *profile;
    Strings skipped_prefixes; // branches in files whose paths start so get no label
    Map gcc_estimates, origins;
    ProgramSamples program;
    bool pools_contexts;    // the module is not inlined as the counted one was
    bool trusts_programmer; // the labels are what __builtin_expect says, and there is no profile
} Collector;

// Takes the output of GCC's -fdump-ipa-profile-details, from a build with a profile of the same runs.
void collector_read_gcc_dump(Collector *collector, const char *path);
// Adds the functions that ran. A module's parse stage must come before its context stage.
void collector_add_module(Collector *collector, const Module *module, Stage stage);
void samples_write(const ProgramSamples *program, const char *path);
ProgramSamples samples_parse(Arena *arena, const char *path, const char *bytes, size_t length);
ProgramSamples samples_read(Arena *arena, const char *path);

// ---- Labels for training (labels.c)

typedef VECTOR(ProgramSamples) Corpus;

typedef struct Labelling {
    Stage stage;
    double weight_power;    // a branch weighs its share of its program's executions, to this power
    const Corpus *held_out; // functions shaped like one of these are left out
    double test_discount;   // the share of its weight that a test suite loses
    double disagreement;    // after inlining: how much more a branch weighs if it differs wholly from its other copies
    double prior_discount;  // the share that is taken off the priors
} Labelling;

// The graphs with their targets, keeping only the choices that ran. Counts the near-duplicates that it leaves out.
Graphs label_graphs(Arena *arena, const Corpus *corpus, Labelling labelling, size_t *duplicates);
// The same for the regions. The target of one is such that its logit is the logarithm of its heat.
Graphs label_regions(Arena *arena, const Corpus *corpus, Labelling labelling);
// Features whose entry in `is_used` is false stay 0.
Examples label_rows(Arena *arena, const Graphs *graphs, const bool *is_used, uint64_t seed);

// ---- Scores (score.c)

typedef enum BranchSet { BRANCHES_ALL, BRANCHES_WITH_GCC, BRANCHES_INLINED, BRANCHES_SWITCHES } BranchSet;
enum { CALIBRATION_BINS = 10 };

// Everything is weighted by executions, and `weight` is 1 for each program.
typedef struct Score {
    double weight, misses, error;
    size_t branch_count;
    struct {
        double weight, confidence, hits;
    } bins[CALIBRATION_BINS]; // by the probability of the predicted edge
} Score;

// Scores are taken after inlining. This gives each edge there the value of its origin at the parse stage.
double *inherit_from_parse(Arena *arena, const ProgramSamples *program, const double *at_parse);
// As the compiler does: the context model overrides `probabilities` in the functions that hold inlined code.
void refine_in_context(Arena *arena, const ProgramSamples *program, const Model *model, Guards guards,
                       double *probabilities);
// `values` are proportional to the probabilities within each choice.
Score score_program(const ProgramSamples *program, const double *values, BranchSet set);
void score_add(Score *total, const Score *part);
double calibration_error(const Score *score);
// The share of the run in the hottest `share` of the code, after inlining. `heats` has one for each outcome of the
// regions.
double score_heat(const ProgramSamples *program, const double *heats, double share);

// A feature or a family of them in a student's words, or NULL if there is no such (phrases.c).
const char *feature_phrase(Arena *arena, const char *feature);

#endif
