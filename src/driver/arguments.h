// Takes a subcommand's own options out of its command line, where they come mixed with the compiler's.
#ifndef HUNCH_DRIVER_ARGUMENTS_H
#define HUNCH_DRIVER_ARGUMENTS_H

#include "hunch/driver.h"

typedef struct CommandLine {
    Arena *arena;
    Strings words;             // what has not been taken yet
    Strings program_arguments; // what follows "--"
} CommandLine;

CommandLine command_line(Arena *arena, int count, char **arguments);
bool line_take_flag(CommandLine *line, const char *name);
bool line_wants_help(CommandLine *line);
// These take every "NAME=VALUE" and "NAME VALUE". The last value wins.
Strings line_take_values(CommandLine *line, const char *name);
const char *line_take_value(CommandLine *line, const char *name, const char *fallback);
double line_take_number(CommandLine *line, const char *name, double fallback, double least, double most);
// The position of the value among `choices`, which are separated by '|'. The first is the default.
size_t line_take_choice(CommandLine *line, const char *name, const char *choices);
struct Protocol;
void line_take_protocol(CommandLine *line, struct Protocol *protocol);
// What is left, as the compiler's options. `first`, unless it is NULL, comes before them.
Options line_options(const CommandLine *line, const char *first);

#endif
