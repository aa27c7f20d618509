// The compiler's command line, which the subcommands and the library take too.
#ifndef HUNCH_OPTIONS_H
#define HUNCH_OPTIONS_H

#include "pipeline/pipeline.h"

// Parses the compiler's options, and fills in the defaults of the -O level. A subcommand takes its own out first.
Options options_parse(Arena *arena, const Strings *arguments);

#endif
