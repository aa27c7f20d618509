// The back end: IR to x86-64 through libgccjit, and from there to objects and programs.
#ifndef HUNCH_BACK_H
#define HUNCH_BACK_H

#include "hunch/ir.h"

// An `asm` whose text starts with this promises not to touch memory.
#define BACK_MARKER_PREFIX "# hunch-flow "
// An `asm` with this text is taken to overwrite the callee-saved registers.
#define BACK_SPILL_MARKER BACK_MARKER_PREFIX "spill"

// It knows where the start files and libgcc are. It compiles nothing for us.
#define BACK_LINK_DRIVER HUNCH_GCC_DRIVER

typedef enum CodeModel { CODE_PIE, CODE_PIC, CODE_FIXED } CodeModel;

typedef struct BackOptions {
    int level; // 0 to 3
    bool for_size, debug, wraps, strict_aliasing, no_builtins;
    bool gives_hints;     // pass probabilities on to GCC
    bool backend_inlines; // leave GCC's own inliner on
    bool follows_heat;    // optimize hot and cold functions differently

    bool copies_dispatch; // give each case of an interpreter its own indirect jump
    CodeModel code_model;
    Strings flags;             // further options for GCC; only a symbol's own come after them
    Text *stack_usage;         // if not NULL, gets a line for each function, as in GCC's .su files
    const char *coverage_stem; // if not NULL, the code counts its arcs for gcov, in files whose names start so
} BackOptions;

// Whether prologues are as usual, and described by unwinding directives. Otherwise BACK_SPILL_MARKER does nothing.
bool back_has_plain_frames(const BackOptions *options);
// Appends the module's assembly. GCC runs in child processes, so this can be called any number of times.
// The text of an `asm` instruction is an extended-asm template: `%%` is a percent sign.
void back_emit_assembly(Module *module, const BackOptions *options, Text *assembly);
void back_assemble(const Text *assembly, const Strings *flags, const char *object_path);
// `arguments` are files and options for the system's link driver, in order.
void back_link(const Strings *arguments, const char *output_path);

#endif
