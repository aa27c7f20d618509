// Work that may fail runs in a child process, so that the host keeps its life, its signal handlers and its memory.
#ifndef HUNCH_LIBRARY_JOB_H
#define HUNCH_LIBRARY_JOB_H

#include "hunch/library.h"
#include "ir/ir.h"

typedef struct Job {
    void (*work)(const struct Job *job, Text *output); // it may call `fail`, and need free nothing
    const char *name, *text;
    const char *const *options;
    Module *module; // the child tidies and verifies its own copy first
} Job;

hunch_status job_make_bytes(hunch_context *context, Job job, hunch_bytes *result);
// For a job that prints the text form.
hunch_status job_make_module(hunch_context *context, Job job, hunch_module **result);
void job_verify(Module *module);

#endif
