// The making of a report: its course (study.c), its builds (build.c) and its runs (measure.c).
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
} Study;

// The user's options at a level, then `extra`.
Options study_options(const Study *study, const char *level, const Strings *extra);
// Builds the plain and the annotated executable from one run of hunch's passes.
void study_build_level(Study *study, Variant *level);
void study_build_experiment(Study *study, Variant *experiment, const Strings *flags);
const char *study_build_counting(Study *study, const char *profile_path);

void study_measure_levels(Study *study);
void study_measure_scores(Study *study);

#endif
