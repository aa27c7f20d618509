// Reads a subcommand's own options, which come mixed with the compiler's.
#ifndef HUNCH_DRIVER_ARGUMENTS_H
#define HUNCH_DRIVER_ARGUMENTS_H

#include "hunch/measure.h"

typedef struct Arguments {
    char **next, **end;
    const char *name, *value; // the option that was last matched
} Arguments;

// Each of these consumes the next word only if it matches.
bool take_flag(Arguments *arguments, const char *name);
bool take_value(Arguments *arguments, const char *name); // "--name value" or "--name=value"
bool take_protocol_option(Arguments *arguments, Protocol *protocol);
// The value that was last matched. Fails unless it is a number in this range.
double number_between(const Arguments *arguments, double lowest, double highest);

#endif
