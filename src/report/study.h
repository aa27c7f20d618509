// The making of a report: its course (study.c), its builds (build.c, project.c) and its runs (measure.c, scores.c,
// advice.c).
#ifndef HUNCH_REPORT_STUDY_H
#define HUNCH_REPORT_STUDY_H

#include "link/link.h"
#include "report/report.h"

typedef struct PlannedScore {
    Variant *variant;
    Strings flags;
    double promise; // only its order matters
} PlannedScore;

typedef struct Experiment {
    Report report;
    ReportRequest request;
    Strings words;   // the compiler's options and files
    Strings runtime; // the linker's arguments for an annotated executable
    Profile profile;
    size_t file_count;
    double deadline;
    VECTOR(PlannedScore) scores; // the most promising first
} Experiment;

enum { STUDY_FEWEST_RUNS = FEWEST_PAIRS + 1 }; // of each build in a comparison
#define OVER_BUDGET "not tried within the budget"

// The user's options at a level, then `extra`.
Options study_options(const Experiment *study, const char *level, const Strings *extra);
// Builds the plain and the annotated executable from one run of hunch's passes.
void study_build_level(Experiment *study, Variant *level);
void study_build_experiment(Experiment *study, Variant *experiment, const Strings *flags);
void study_build_trial(Experiment *study, Variant *trial, const Strings *flags); // without annotation
Variant study_build_counting(Experiment *study, const char *profile_path);

void project_build_level(Experiment *study, Variant *level);
void project_build_variant(Experiment *study, Variant *variant, const Strings *flags, bool is_needed);

Command study_command(const Experiment *study, const Variant *variant, const char *executable);
// Both are for a share of the whole budget, or for what is left if that is less.
Protocol study_protocol(const Experiment *study, double share);
size_t study_affordable_runs(const Experiment *study, double share); // at the focus level
void study_try_changes(Experiment *study);

void study_measure_levels(Experiment *study);
void study_collect_samples(Experiment *study, const Variant *variant);
double study_processor_seconds(Arena *arena, const Contender *contender); // the median
// The first score comes before the advice, so that nothing can use up its share of the budget.
void study_measure_first_score(Experiment *study);
void study_measure_other_scores(Experiment *study);

#endif
