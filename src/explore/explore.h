// The explorer: watches one file go through the compiler, and gathers what src/runtime/explore.js shows.
#ifndef HUNCH_EXPLORE_H
#define HUNCH_EXPLORE_H

#include "front/front.h"
#include "predict/predict.h"

#include <cjson/cJSON.h>

struct Options;
void explore_file(const struct Options *given); // their one input, into the page that is their output

typedef struct Explorer Explorer;

// `job` is the front end's finished run, whose module is to be watched. From here on that module collects remarks.
Explorer *explorer_create(Arena *arena, const FrontJob *job, const PredictOptions *predict);
void explorer_add_tokens(Explorer *explorer, const FrontJob *job); // of a FRONT_TOKENS run
void explorer_add_tree(Explorer *explorer, const FrontJob *job);   // of a FRONT_AST run
// Records the module as it is now. It has the shape of Options.after_pass, with the explorer as `data`.
void explorer_add_stage(Module *module, const char *pass, void *data);
// The assembly must have line directives, as with -g.
void explorer_add_assembly(Explorer *explorer, const char *assembly);
// Lays the pictures out with Graphviz, and hands over the document.
cJSON *explorer_finish(Explorer *explorer);

#endif
