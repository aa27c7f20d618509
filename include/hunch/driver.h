// The command line, the pipeline, and the subcommands.
#ifndef HUNCH_DRIVER_H
#define HUNCH_DRIVER_H

#include "hunch/back.h"
#include "hunch/front.h"
#include "hunch/inline.h"
#include "hunch/predict.h"

typedef enum Goal { GOAL_LINK, GOAL_OBJECT, GOAL_ASSEMBLY, GOAL_CHECK, GOAL_PREPROCESS } Goal;
typedef enum InputKind {
    INPUT_C,
    INPUT_PREPROCESSED,
    INPUT_IR,
    INPUT_ASSEMBLY,
    INPUT_ASSEMBLY_WITH_MACROS,
    INPUT_LINKER
} InputKind;

typedef struct Input {
    const char *text; // a path or, for INPUT_LINKER, perhaps an option whose position matters
    InputKind kind;
} Input;

typedef struct DependencyOptions {
    bool wanted, instead_of_output, skips_system_headers, adds_phony_targets;
    const char *path;
    Strings targets;
} DependencyOptions;

typedef struct Options {
    Arena *arena;
    Goal goal;
    VECTOR(Input) inputs;
    const char *output;
    const char *emit; // the value of --emit=
    FrontOptions front;
    DependencyOptions dependencies;
    PredictOptions predict;
    InlineOptions inlining;
    BackOptions back;
    bool for_wcet;              // --objective=wcet
    const char *memory;         // "scratchpad" or "flash"
    const char *models;         // a directory
    const char *profile_output; // the file of -fprofile-generate, or NULL
    bool whole_program, is_shared, is_verbose;
    Strings assembler_flags;
    const char *passes, *dump_after;
    Strings disabled_passes;
    bool times_passes, verifies;
    const char *remarks_path, *remark_patterns[3]; // patterns go by RemarkKind
    bool saves_remarks_as_yaml;
    const char *yaml_path;
    Strings program_arguments; // what follows "--"
} Options;

// Parses the compiler's options, and fills in the defaults of the -O level. A subcommand takes its own out first.
Options options_parse(Arena *arena, const Strings *arguments);

// ---- The pipeline (pipeline.c). In order: required-inline, promote, constants, cfg, values, dead-code, dead-symbols,
// sites, probes, predict, inline, predict-context, counters and the passes that follow heat.

void pipeline_run(Module *module, const Options *options);
// Runs the passes from `first` (NULL: the start) up to, not including, `stop` (NULL: to the end).
void pipeline_run_part(Module *module, const Options *options, const char *first, const char *stop);

// ---- Compiling (compile.c)

Module *load_module(const Options *options, Input input);
// All C and IR inputs as one module, fresh from the front end.
Module *load_program(const Options *options);
// Assembles, and links with the linker inputs and any runtime that the options need.
void link_assembly(const Options *options, const Text *assembly, const char *output_path);

// ---- Subcommands. Each gets the arguments after its own word, and returns the exit status.

int command_compile(int count, char **arguments);
int command_run(int count, char **arguments);
int command_bench(int count, char **arguments);
int command_wcet(int count, char **arguments);
int command_train(int count, char **arguments);
int command_eval(int count, char **arguments);

// The "inline" pass under --objective=wcet (src/driver/wcet*.c).
void inline_for_wcet(Module *module, const Options *options);

#endif
