// Takes a subcommand's own options out of its command line, where they come mixed with the compiler's.
#ifndef HUNCH_DRIVER_ARGUMENTS_H
#define HUNCH_DRIVER_ARGUMENTS_H

#include "driver/driver.h"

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
// --project with --build and --run, or a compile_commands.json. Gives the words of each run; none without a project.
struct Project;
typedef VECTOR(Strings) Runs;
Runs line_take_project(CommandLine *line, struct Project *project);
#define PROJECT_HELP                                                                                                   \
    "A whole project, in place of the files (commands are split into words, and no shell sees them):\n"                \
    "  --project DIR          is copied for each build, and never touched\n"                                           \
    "  --build COMMAND        runs in the copy with CC and CFLAGS set; may be repeated. {CC} and {CFLAGS} stand for "  \
    "them\n"                                                                                                           \
    "  --run COMMAND          the workload, which runs there too\n"                                                    \
    "  compile_commands.json  its files are linked into one program, with any -l; --main FILE picks among several\n"
// What is left, as the compiler's options. `first`, unless it is NULL, comes before them.
Options line_options(const CommandLine *line, const char *first);

#endif
