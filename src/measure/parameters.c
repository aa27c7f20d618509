// Lists and scans of values, which stand for {NAME} in commands and arguments.
#include "measure/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMBINATIONS = 10000, MOST_DIGITS = 15 };

// A backslash keeps a comma, or another backslash, in the value.
BenchParameter parameter_list(Arena *arena, const char *name, const char *values) {
    BenchParameter parameter = {.name = name};
    char *output = arena_allocate(arena, strlen(values) + 1);
    PUSH(arena, parameter.values, output);
    for (; *values; values++, output++) {
        if (*values == ',')
            PUSH(arena, parameter.values, output + 1);
        else if (*values == '\\' && (values[1] == ',' || values[1] == '\\'))
            *output = *++values;
        else
            *output = *values;
    }
    return parameter;
}

static double read_decimal(const char *text, int *decimals) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || text[strspn(text, "+-.0123456789")] || strlen(text) > MOST_DIGITS)
        fail_usage("--parameter-scan needs decimal numbers of up to %d digits, not '%s'", MOST_DIGITS, text);
    const char *point = strchr(text, '.');
    *decimals = MAXIMUM(*decimals, point ? (int)strlen(point + 1) : 0);
    return number;
}

// Counts in units of the last decimal place, so that 0.3 + 2 * 0.2 reaches 0.7.
BenchParameter parameter_scan(Arena *arena, const char *name, const char *first, const char *last, const char *step) {
    int decimals = 0;
    double from = read_decimal(first, &decimals), by = read_decimal(step ? step : "1", &decimals);
    int shown = decimals;
    double to = read_decimal(last, &decimals), scale = pow(10, decimals);
    if (!step && decimals)
        fail_usage("a --parameter-scan over fractions needs --parameter-step-size");
    if (by <= 0 || to < from)
        fail_usage("the --parameter-scan of '%s' must rise from %s to %s, by a step above 0", name, first, last);
    double steps = floor((round(to * scale) - round(from * scale)) / round(by * scale));
    if (steps >= MOST_COMBINATIONS)
        fail_usage("the --parameter-scan of '%s' has more than %d values", name, MOST_COMBINATIONS);
    BenchParameter parameter = {.name = name};
    for (int i = 0; i <= (int)steps; i++)
        PUSH(arena, parameter.values,
             arena_format(arena, "%.*f", shown, (round(from * scale) + i * round(by * scale)) / scale));
    return parameter;
}

// The first parameter changes fastest.
Combinations parameter_combinations(Arena *arena, BenchParameters parameters) {
    size_t total = 1;
    for (size_t i = 0; i < parameters.count; i++) {
        if ((total *= parameters.items[i].values.count) > MOST_COMBINATIONS)
            fail_usage("the parameters have more than %d combinations", MOST_COMBINATIONS);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!strcmp(parameters.items[earlier].name, parameters.items[i].name))
                fail_usage("two parameters are named '%s'", parameters.items[i].name);
    }
    Combinations combinations = {0};
    for (size_t number = 0; number < total; number++) {
        ParameterValues bindings = {0};
        for (size_t i = 0, rest = number; i < parameters.count; i++) {
            const BenchParameter *parameter = &parameters.items[i];
            PUSH(arena, bindings,
                 ((ParameterValue){parameter->name, parameter->values.items[rest % parameter->values.count]}));
            rest /= parameter->values.count;
        }
        PUSH(arena, combinations, bindings);
    }
    return combinations;
}

const char *bind_parameters(Arena *arena, const char *text, ParameterValues bindings) {
    for (size_t i = 0; i < bindings.count; i++)
        text = replace_all(arena, text, arena_format(arena, "{%s}", bindings.items[i].name), bindings.items[i].value);
    return text;
}

const char *bound_name(Arena *arena, const char *name, ParameterValues bindings) {
    const char *hidden = "";
    for (size_t i = 0; i < bindings.count; i++)
        if (!strstr(name, arena_format(arena, "{%s}", bindings.items[i].name)))
            hidden = arena_format(arena, "%s%s%s=%s", hidden, *hidden ? ", " : "", bindings.items[i].name,
                                  bindings.items[i].value);
    name = bind_parameters(arena, name, bindings);
    return *hidden ? arena_format(arena, "%s (%s)", name, hidden) : name;
}
