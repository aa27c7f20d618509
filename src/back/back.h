// The back end: IR to x86-64 through libgccjit, and from there to objects and programs.
#ifndef HUNCH_BACK_H
#define HUNCH_BACK_H

#include "machine/machine.h"
#include "target/target.h"

// An `extended_asm` whose text starts with this may end again later, as setjmp may return.
#define RETURNS_TWICE_PREFIX "# hunch-setjmp"

// It knows where the start files and libgcc are. It compiles nothing for us.
#define BACK_LINK_DRIVER HUNCH_GCC_DRIVER

typedef enum CodeModel { CODE_PIE, CODE_PIC, CODE_FIXED } CodeModel;

typedef struct BackOptions {
    int level;                // 0 to 3
    bool for_size, for_speed; // the latter from -O2 on, unless the aim is size or the worst case
    bool debug, wraps, strict_aliasing, no_builtins;
    bool gives_hints;     // pass predicted probabilities on to GCC
    bool backend_inlines; // leave GCC's own inliner on
    bool gives_counts;    // of a profile, in place of hints
    bool pads_loops;      // so GCC need not, but must say how long each instruction is
    CodeModel code_model;
    Strings flags;             // further options for GCC; only a symbol's own come after them
    Text *stack_usage;         // if not NULL, gets a line for each function, as in GCC's .su files
    const char *coverage_stem; // if not NULL, the code counts its arcs for gcov, in files whose names start so
} BackOptions;

// ---- Rewriting what libgccjit cannot say (legalize/). Each takes a tidy function and leaves it tidy.

void choose_tier(Function *function, const BackOptions *options);
void choose_hints(Function *function, const BackOptions *options);
void add_barriers(Function *function, const BackOptions *options);
void wrap_negations(Function *function, const BackOptions *options);
void find_checked_arithmetic(Function *function, const BackOptions *options);
void call_builtins(Function *function, const BackOptions *options);
void forward_to_copies(Function *function, const BackOptions *options);
void cut_clears(Function *function, const BackOptions *options);
void cut_dead_ends(Function *function, const BackOptions *options);
void check_registers(Function *function, const BackOptions *options);
void expand_soft_floats(Function *function, const BackOptions *options);
void expand_builtin_jumps(Function *function, const BackOptions *options);
void save_counts_at_exec(Function *function, const BackOptions *options);
void split_word_pairs(Function *function, const BackOptions *options);
void convert_in_libgcc(Function *function, const BackOptions *options);
void cut_wide_switches(Function *function, const BackOptions *options);
void expand_intrinsics(Function *function, const BackOptions *options);
void expand_vector_comparisons(Function *function, const BackOptions *options);
void expand_volatile_accesses(Function *function, const BackOptions *options);
void expand_asm_gotos(Function *function, const BackOptions *options);
void hide_uncertain_addresses(Function *function, const BackOptions *options);
void require_tail_calls(Function *function, const BackOptions *options);
void expand_variadics(Function *function, const BackOptions *options);
void expand_stack_operations(Function *function, const BackOptions *options);
void share_slots(Function *function, const BackOptions *options);
void expand_marks(Function *function, const BackOptions *options);
void cut_long_blocks(Function *function, const BackOptions *options);

// ---- From legal IR to assembly text (compile.c), with the passes on machine code between the two steps

typedef struct Compilation Compilation;

// GCC runs in child processes, so this can be called any number of times.
// The text of an `asm` instruction is an extended-asm template: `%%` is a percent sign.
Compilation *back_compile(Module *module, const BackOptions *options, MachineFile *machine);
// Appends the assembly: the file-scope asm, the code, its debug information and the data. It frees `compilation`.
void back_finish(Compilation *compilation, Text *assembly);
void back_check_flags(Module *module, const BackOptions *options); // runs GCC only for its complaints

// ---- The system's tools (tools.c)

void back_assemble(const Text *assembly, const Strings *flags, const char *object_path);
// `arguments` are files and options for the system's link driver, in order.
void back_link(const Strings *arguments, const char *output_path);

#endif
