// The command line, the pipeline, and the subcommands.
#ifndef HUNCH_DRIVER_H
#define HUNCH_DRIVER_H

#include "hunch/back.h"
#include "hunch/document.h"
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

typedef struct AddedPass {
    const char *after, *name; // the name is exec:COMMAND
} AddedPass;
#define EXTERNAL_PASS_PREFIX "exec:"

typedef struct Options {
    Arena *arena;
    Strings words; // as they were given
    bool names_level;
    Goal goal;
    VECTOR(Input) inputs;
    const char *output;
    const char *emit; // the value of --emit=
    FrontOptions front;
    DependencyOptions dependencies;
    PredictOptions predict;
    InlineOptions inlining;
    BackOptions back;
    bool for_wcet;      // --objective=wcet
    const char *memory; // "scratchpad" or "flash"
    const char *entry, *machine_path;
    bool skips_reanalysis, wants_large_gains_only;
    const char *models;         // a directory
    const char *profile_output; // the file of -fprofile-generate, or NULL
    bool whole_program, is_shared, is_verbose, lists_macros;
    Strings assembler_flags;
    const char *passes, *dump_after;
    Strings disabled_passes;
    VECTOR(AddedPass) added_passes;
    bool times_passes, verifies;
    void (*after_pass)(Module *module, const char *pass, void *data); // lets a subcommand watch the pipeline
    void *after_pass_data;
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

void pipeline_print_passes(void);
void pipeline_describe_passes(cJSON *purposes); // adds a member for each name
bool is_pass_disabled(const Options *options, const char *name);

// ---- Passes that are other programs (external_pass.c)

void run_external_pass(Module *module, const char *command);
// Replaces the contents of `module`, and verifies them. A fault is the user's, and is told in the JSON's own names.
void read_json_module(Module *module, const char *path, const char *text);

// ---- Compiling (compile.c)

Module *load_module(const Options *options, Input input);
// All C and IR inputs as one module, fresh from the front end.
bool wants_remarks(const Options *options);
void refuse_to_overwrite_input(const Options *options, const char *path); // `path` may be NULL
Module *load_program(const Options *options);
// Assembles, and links with the linker inputs and any runtime that the options need.
void link_assembly(const Options *options, const Text *assembly, const char *output_path);

// Runs the pipeline and the back end, and writes the remarks that were asked for beside `output_path`.
void compile_module(Module *module, const Options *options, const char *output_path, Text *assembly);
Module *read_module(const char *path, const char *text); // parses and verifies IR
void translate_input(const Options *options, Input input, const char *output_path, Text *assembly);
const char *assemble_to_temporary(const Options *options, const Text *assembly);
// Compiles a file of src/runtime, and adds its object to the linker's arguments.
void link_runtime(const Options *options, const char *name, Strings *arguments);
// Compiles and links all the inputs (link.c).
void build_program(const Options *options, const char *output_path);

// ---- Dependency files (dependencies.c) and queries (queries.c)

void add_make_word(Text *output, const char *word);
void write_dependencies(const Options *options, const FrontJob *job, Text *standard_output);
// Answers --version, --help and the like. Returns false if `argument` is no such question. `next` may be NULL.
bool answer_query(const char *argument, const char *next);
void add_native_flags(Arena *arena, const char *flag, Strings *flags); // what -march=native stands for

// ---- Link-time optimization (lto.c)

void embed_module(const Module *module, const Options *options, Text *assembly);
// Replaces the objects that carry IR, among `arguments`, by one object compiled from them all.
void optimize_at_link(const Options *options, Strings *arguments, const char *output_path);

// ---- Subcommands. Each gets the arguments after its own word, and returns the exit status.

int command_compile(int count, char **arguments);
int command_run(int count, char **arguments);
int command_bench(int count, char **arguments);
int command_report(int count, char **arguments);
int command_explore(int count, char **arguments);
int command_wcet(int count, char **arguments);
int command_train(int count, char **arguments);
int command_forest(int count, char **arguments);
int command_eval(int count, char **arguments);

// The "inline" pass under --objective=wcet (src/driver/wcet*.c).
void configure_for_wcet(Options *options);
void inline_for_wcet(Module *module, const Options *options);

#endif
