// The parts of `hunch report`: its command line (report.c), its builds (report_build.c) and its runs
// (report_measure.c).
#ifndef HUNCH_DRIVER_REPORT_H
#define HUNCH_DRIVER_REPORT_H

#include "hunch/driver.h"
#include "hunch/report.h"

typedef struct Study {
    Report report;
    Strings words;   // the compiler's options and files
    Command command; // how to run the program, without its name
    Protocol protocol;
    size_t decisions; // how many call sites to score
    uint32_t samples; // how many to collect from each executable
    Strings runtime;  // the linker's arguments for an annotated executable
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
