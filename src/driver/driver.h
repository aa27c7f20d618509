// The command line and the subcommands.
#ifndef HUNCH_DRIVER_H
#define HUNCH_DRIVER_H

#include "link/link.h"
#include "options/options.h"
#include "wcet/wcet_task.h"

// Answers --version, --help and the like. Returns false if `argument` is no such question. `next` may be NULL.
bool answer_query(const Strings *words, size_t question);

// Sets the heap up for compiling. Call it before there are threads.
void heap_prepare(void);

// ---- Subcommands. Each gets the arguments after its own word, and returns the exit status.

int command_compile(int count, char **arguments);
int command_run(int count, char **arguments);
int command_profile(int count, char **arguments);
int command_bench(int count, char **arguments);
int command_report(int count, char **arguments);
int command_explore(int count, char **arguments);
int command_wcet(int count, char **arguments);
int command_train(int count, char **arguments);
int command_forest(int count, char **arguments);
int command_eval(int count, char **arguments);

#endif
