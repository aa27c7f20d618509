// GCC's own DWARF, which is still lines of data in its assembly.
#ifndef HUNCH_BACK_GCC_DWARF_H
#define HUNCH_BACK_GCC_DWARF_H

#include "machine/machine.h"

// A DWARF expression: `count` lines of data.
typedef struct GccExpression {
    const MachineLine *first;
    uint32_t count;
} GccExpression;

typedef struct GccVariable {
    const char *name;
    GccExpression location;
} GccVariable;
typedef VECTOR(GccVariable) GccVariables;

GccVariables read_gcc_variables(Arena *arena, const MachineFile *machine); // and parameters, of every part

#endif
