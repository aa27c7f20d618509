// The option reader of the subcommands.
#include "arguments.h"

#include <stdlib.h>
#include <string.h>

bool take_flag(Arguments *arguments, const char *name) {
    bool matches = !strcmp(*arguments->next, name);
    arguments->next += matches;
    return matches;
}

bool take_value(Arguments *arguments, const char *name) {
    const char *word = *arguments->next;
    size_t length = strlen(name);
    if (!starts_with(word, name) || (word[length] && word[length] != '='))
        return false;
    if (++arguments->next == arguments->end && !word[length])
        fail_usage("%s needs a value", name);
    arguments->name = name;
    arguments->value = word[length] ? word + length + 1 : *arguments->next++;
    return true;
}

double number_between(const Arguments *arguments, double lowest, double highest) {
    char *end;
    double number = strtod(arguments->value, &end);
    if (end == arguments->value || *end || !(number >= lowest && number <= highest))
        fail_usage("%s needs a number from %g to %g, not '%s'", arguments->name, lowest, highest, arguments->value);
    return number;
}

bool take_protocol_option(Arguments *arguments, Protocol *protocol) {
    if (take_value(arguments, "--precision"))
        protocol->precision = number_between(arguments, 0.01, 100) / 100;
    else if (take_value(arguments, "--budget"))
        protocol->budget = number_between(arguments, 0.001, 1e6);
    else if (take_value(arguments, "--rounds"))
        protocol->fewest_rounds = protocol->most_rounds = (size_t)number_between(arguments, FEWEST_PAIRS, 2000);
    else if (take_value(arguments, "--warm-up"))
        protocol->warm_up = (size_t)number_between(arguments, 1, 1e6);
    else if (take_value(arguments, "--seed"))
        protocol->seed = (uint64_t)number_between(arguments, 0, 1e15);
    else if (take_flag(arguments, "--cpu-time"))
        protocol->uses_cpu_time = true;
    else if (take_flag(arguments, "--time-sliced"))
        protocol->is_time_sliced = protocol->uses_cpu_time = true;
    else if (take_flag(arguments, "--ignore-output"))
        protocol->ignores_output = true;
    else
        return false;
    return true;
}
