// GCC's own DWARF, which is still lines of data in its assembly.
#ifndef HUNCH_BACK_GCC_DWARF_H
#define HUNCH_BACK_GCC_DWARF_H

#include "machine/machine.h"

// Each operation is a line, and so is each of its operands.
typedef struct GccExpression {
    const MachineLine **lines;
    size_t count;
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

typedef struct GccArgument {
    GccExpression place, value; // the latter as the caller's frame still has it during the call
} GccArgument;

typedef struct GccCall {
    const MachineSymbol *return_label;
    GccExpression target; // of a call through a pointer
    VECTOR(GccArgument) arguments;
} GccCall;

typedef struct GccDwarf {
    GccVariables variables; // and parameters
    VECTOR(GccCall) calls;
} GccDwarf;

GccDwarf read_gcc_dwarf(Arena *arena, const MachineFile *machine); // of every part

#endif
