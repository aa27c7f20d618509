// What the files that settle the options share.
#ifndef HUNCH_PIPELINE_SETTINGS_H
#define HUNCH_PIPELINE_SETTINGS_H

#include "pipeline/pipeline.h"

// Has GCC check the -m flags and the warnings, unless all are familiar. With -m flags, returns what `gcc -dM` prints
// for them; otherwise NULL.
const char *consult_gcc(const Options *options);
void define_implied_macros(Options *options);

#endif
