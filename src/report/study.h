// The making of a report: its course (study.c), its builds (build.c, project.c) and its runs (measure.c, advice.c).
#ifndef HUNCH_REPORT_STUDY_H
#define HUNCH_REPORT_STUDY_H

#include "hunch/link.h"
#include "hunch/report.h"

typedef struct Study {
    Report report;
    ReportRequest request;
    Strings words;   // the compiler's options and files
    Strings runtime; // the linker's arguments for an annotated executable
    Profile profile;
    size_t file_count;
    double deadline;
} Study;

enum { STUDY_FEWEST_RUNS = FEWEST_PAIRS + 1 }; // of each build in a comparison
#define OVER_BUDGET "not tried within the budget"

// The user's options at a level, then `extra`.
Options study_options(const Study *study, const char *level, const Strings *extra);
// Builds the plain and the annotated executable from one run of hunch's passes.
void study_build_level(Study *study, Variant *level);
void study_build_experiment(Study *study, Variant *experiment, const Strings *flags);
void study_build_trial(Study *study, Variant *trial, const Strings *flags); // without annotation
Variant study_build_counting(Study *study, const char *profile_path);

void project_build_level(Study *study, Variant *level);
void project_build_variant(Study *study, Variant *variant, const Strings *flags, bool is_needed);

Command study_command(const Study *study, const Variant *variant, const char *executable);
// Both are for a share of the whole budget, or for what is left if that is less.
Protocol study_protocol(const Study *study, double share);
size_t study_affordable_runs(const Study *study, double share); // at the focus level
void study_try_changes(Study *study);

void study_measure_levels(Study *study);
void study_measure_scores(Study *study);

#endif
