// Executes the IR, and stops at what C leaves undefined. docs/interpreter.md says what is checked.
#ifndef HUNCH_INTERPRET_H
#define HUNCH_INTERPRET_H

#include "ir/ir.h"

typedef struct InterpretOptions {
    Strings arguments;    // of main, from the program's name on
    Strings linker_words; // -L, -l and shared libraries
    bool counts, traces;  // both go to standard error
} InterpretOptions;

// Runs a verified module in this process, and exits as it does. Needs the stack of run_on_deep_stack.
_Noreturn void interpret_program(const Module *module, const InterpretOptions *options);

#endif
