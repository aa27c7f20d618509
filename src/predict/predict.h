// Branch prediction: fills in the probabilities on the edges of branches and switches.
#ifndef HUNCH_PREDICT_H
#define HUNCH_PREDICT_H

#include "profile/profile.h"

typedef struct PredictOptions {
    const char *predictor;  // the value of --predict=
    const char *guards;     // the value of --guards=, or NULL for the default
    const char *models;     // a directory
    const char *profile;    // the file of -fprofile-use, or NULL
    Choice missing_profile; // for a file that it does not cover: an error if on, silence if off, or else a warning
    bool tells_of_stale;
} PredictOptions;

// Fails with a usage error if the predictor or the guards are misspelled.
void predict_check_options(const PredictOptions *options);
// Both leave EVIDENCE_PROGRAMMER alone. With a profile they also set each function's entry_count.
void predict_at_parse(Module *module, const PredictOptions *options);
void predict_in_context(Module *module, const PredictOptions *options);
// Whether the context model has anything to say of the function.
bool has_inlined_decision(const Function *function);
// A key that a branch or switch shares with its inlined copies, within one source file.
const char *decision_origin(Arena *arena, const Instruction *ending);
void predict_print_features(const Module *module, Text *output);
void predict_print_probabilities(const Module *module, Text *output);

#endif
