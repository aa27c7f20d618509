// Compiling for the worst case, and what `hunch wcet` does with a program. wcet.h has the analysis itself.
#ifndef HUNCH_WCET_TASK_H
#define HUNCH_WCET_TASK_H

#include "link/link.h"

// ---- Compiling under --objective=wcet (build.c)

void configure_for_wcet(Options *options); // before options_settle
void inline_for_wcet(Module *module, const Options *options);

// ---- A whole task (task.c)

typedef struct WcetRequest {
    const Options *options;
    bool observes, single_steps, shows_whole_path;
    const char *json, *output; // either may be NULL
    double deadline;           // in cycles, or 0
    const char *code_base;     // that a labelled program is part of, or NULL
    bool skips_optimum;
} WcetRequest;

int wcet_analyse(const WcetRequest *request); // the exit status
void wcet_label(const WcetRequest *request);
void wcet_export_forests(const WcetRequest *request);

#endif
