// Training and scoring the models: labelled samples in, model files and tables out.
#ifndef HUNCH_TRAIN_H
#define HUNCH_TRAIN_H

#include "pipeline/pipeline.h"
#include "predict/samples.h"
#include "support/table.h"

// ---- Samples (corpus.c, collect.c)

// A directory stands for the *.samples files in it. A word that starts with '-' is an unknown option.
Corpus read_corpus(Arena *arena, const Strings *paths);
// Joins the inputs with the profile of -fprofile-use, and writes the samples to the options' output.
void train_collect(const Options *given, Strings skipped_prefixes, Strings gcc_dumps);

typedef struct CollectRequest {
    Strings skipped_prefixes, gcc_dumps;
    bool is_test_suite, skips_branches, skips_heat;
    const char *sites_path; // gets labels for the speed forest, unless it is NULL
} CollectRequest;

// The same, with more choices. The one input may be a directory of --keep-ir. Without a profile, the labels are what
// __builtin_expect says.
void train_collect_request(const Options *given, const CollectRequest *request);

// ---- The networks and the boosted trees (networks.c, tune.c)

typedef struct TrainingJob {
    Arena *arena;
    const char *output, *start, *parse_network;
    Corpus training, validation, held_out;
    Strings left_out; // groups of features
    bool follows_paper, calibrates;
    double weight_power;
    NetworkShape shape; // of each member
    uint32_t member_count;
    TrainingOptions options;
    BoostOptions boosting;
    uint32_t fold_count;
    const char *fold_models; // a directory, which gets the members that left out each fold; or NULL
    double test_discount, disagreement;
    uint32_t fresh_share;  // the context network predicts afresh, and has this percentage of the say; 0 corrects
    double prior_discount; // while it trains
} TrainingJob;

bool is_feature_group(const char *group);
void train_parse_network(const TrainingJob *job);
void train_context_network(const TrainingJob *job);
void train_heat_network(const TrainingJob *job);
void train_trees(const TrainingJob *job);
void train_tune(const TrainingJob *given); // `start` and `output` are directories of models

// ---- Their scores (evaluate.c)

typedef enum EvaluationView {
    VIEW_SUMMARY,
    VIEW_PROGRAMS,
    VIEW_CONFIDENCE,
    VIEW_CORPUS,
    VIEW_TIME,
    VIEW_HEAT
} EvaluationView;

typedef struct Evaluation {
    Corpus corpus;
    BranchSet set;
    EvaluationView view;
    const char *models; // a directory
    Strings others;     // further models, as NAME=FILE
    Guards guards;
} Evaluation;

Table evaluate_predictors(Arena *arena, const Evaluation *evaluation);

// ---- The inlining forests (forest.c)

// Writes the forest, and its C form unless `source_path` is NULL. Prints its error and each feature's importance.
void train_inlining_forest(const char *labels_path, ForestOptions options, const char *output_path,
                           const char *source_path);

// Builds a project with counters, and returns a temporary file of samples for each run (project.c).
struct Project;
Strings train_collect_project(Arena *arena, const struct Project *project, const Strings *flags, const Strings *runs,
                              size_t run_count);

#endif
