// What hunch train and hunch eval share: taking options out of a command line, and reading samples.
#ifndef HUNCH_DRIVER_TRAIN_H
#define HUNCH_DRIVER_TRAIN_H

#include "hunch/driver.h"
#include "hunch/samples.h"

typedef struct CommandLine {
    Arena *arena;
    Strings words; // what has not been taken yet
} CommandLine;

CommandLine command_line(Arena *arena, int count, char **arguments);
bool line_take_flag(CommandLine *line, const char *name);
// Both take every "NAME=VALUE" and "NAME VALUE". The last value wins.
Strings line_take_values(CommandLine *line, const char *name);
const char *line_take_value(CommandLine *line, const char *name, const char *fallback);
double line_take_number(CommandLine *line, const char *name, double fallback, double least, double most);
// The position of the value among `choices`, which are separated by '|'. The first is the default.
size_t line_take_choice(CommandLine *line, const char *name, const char *choices);

// A directory stands for the *.samples files in it. A word that starts with '-' is an unknown option.
Corpus read_corpus(Arena *arena, const Strings *paths);
Strings list_directory(Arena *arena, const char *path); // sorted paths

int train_collect(CommandLine *line);

#endif
