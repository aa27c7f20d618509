// The values of the tuning constants. They hold for the whole process, as GCC's do.
#include "support/parameters.h"

#include <stdlib.h>
#include <string.h>

typedef struct Definition {
    const char *name;
    double usual, largest;
    const char *unit, *reason;
    bool is_whole;
} Definition;

#define X(name, spelling, usual, ...) {spelling, usual, __VA_ARGS__, _Generic(usual, int : true, default : false)},
static const Definition DEFINITIONS[] = {TUNING_PARAMETERS(X)};
#undef X
#define X(name, spelling, usual, ...) usual,
static double values[] = {TUNING_PARAMETERS(X)};
#undef X

double real_parameter(Parameter parameter) { return values[parameter]; }

bool parameter_set(const char *assignment) {
    size_t length = strcspn(assignment, "=");
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++) {
        const Definition *definition = &DEFINITIONS[parameter];
        if (strlen(definition->name) != length || !starts_with(assignment, definition->name))
            continue;
        const char *text = assignment + length + (assignment[length] != '\0');
        char *end;
        double value = strtod(text, &end);
        if (end == text || *end || !(value >= 0 && value <= definition->largest) ||
            (definition->is_whole && value != (uint32_t)value))
            fail_usage("'--param %s' is not valid; '%s' takes a %snumber from 0 to %.10g", assignment, definition->name,
                       definition->is_whole ? "whole " : "", definition->largest);
        values[parameter] = value;
        return true;
    }
    return false;
}

void parameters_reset(void) {
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        values[parameter] = DEFINITIONS[parameter].usual;
}

void parameters_print(FILE *stream) {
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; parameter++)
        fprintf(stream, "%-24s %7.10g %-13s %s\n", DEFINITIONS[parameter].name, values[parameter],
                DEFINITIONS[parameter].unit, DEFINITIONS[parameter].reason);
}
