// GCC's own DWARF, which is still lines of data in its assembly.
#ifndef HUNCH_BACK_GCC_DWARF_H
#define HUNCH_BACK_GCC_DWARF_H

#include "machine/machine.h"

typedef struct GccExpression {
    VECTOR(const MachineLine *) lines;
    uint64_t size; // in bytes
} GccExpression;

// Without a start and an end it holds throughout the function.
typedef struct GccLocation {
    MachineValue start, end;
    GccExpression expression;
} GccLocation;

typedef struct GccVariable {
    const char *name;
    VECTOR(GccLocation) locations;
    uint64_t origin; // the offset of the entry that has its name, in a copy that GCC made of a function
} GccVariable;
typedef VECTOR(GccVariable) GccVariables;

GccVariables read_gcc_variables(Arena *arena, const MachineFile *machine); // and parameters, of every part
const char *print_expression(Arena *arena, GccExpression expression);      // as directives

#endif
