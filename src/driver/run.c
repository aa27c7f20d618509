// hunch run: compiles a program and runs it.
#include "hunch/driver.h"

#include <string.h>

static const char HELP[] = "Usage: hunch run [compiler options] FILE... [-- ARGUMENTS]\n\n"
                           "Compiles the program, runs it, and exits with its status.\n\n"
                           "Example: hunch run -O2 sieve.c -- 1000\n";

int command_run(int count, char **arguments) {
    static Arena arena;
    if (count && !strcmp(arguments[0], "--help"))
        return fputs(HELP, stdout) < 0;
    Options options = options_parse(&arena, &(Strings){(const char **)arguments, (size_t)count, (size_t)count});
    if (!options.inputs.count)
        fail_usage("no input files; see 'hunch run --help'");
    Process process = {0};
    PUSH(&arena, process.arguments, temporary_path(&arena, ""));
    build_program(&options, process.arguments.items[0]);
    for (size_t i = 0; i < options.program_arguments.count; i++)
        PUSH(&arena, process.arguments, options.program_arguments.items[i]);
    return process_run(&process);
}
