// From source to object: the compiler's settings, the table of passes, and the steps around it.
#ifndef HUNCH_PIPELINE_H
#define HUNCH_PIPELINE_H

#include "back/back.h"
#include "front/front.h"
#include "inline/inline.h"
#include "predict/predict.h"
#include "support/document.h"

typedef enum Goal { GOAL_LINK, GOAL_OBJECT, GOAL_ASSEMBLY, GOAL_CHECK, GOAL_PREPROCESS } Goal;
typedef enum InputKind {
    INPUT_C,
    INPUT_PREPROCESSED,
    INPUT_IR,
    INPUT_ASSEMBLY,
    INPUT_ASSEMBLY_WITH_MACROS,
    INPUT_HEADER, // is checked, and gives no code
    INPUT_LINKER
} InputKind;

typedef struct Input {
    const char *text; // a path or, for INPUT_LINKER, perhaps an option whose position matters
    InputKind kind;
} Input;

typedef struct DependencyOptions {
    bool wanted, instead_of_output, skips_system_headers, adds_phony_targets;
    bool appends; // to the file, as DEPENDENCIES_OUTPUT asks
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
    const char *models;            // a directory
    const char *profile_output;    // the file of -fprofile-generate, or NULL
    const char *profile_directory; // -fprofile-dir, or NULL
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

    // What was asked for, from which options_settle derives the fields above.
    const char *policy;        // the value of --inline=, or NULL
    const char *heat;          // the value of --heat=, or NULL
    const char *aliasing;      // -fstrict-aliasing or -fno-strict-aliasing, or NULL
    const char *debug_version; // -gdwarf-N, or NULL
    bool no_inline, no_interposition, is_reentrant, is_freestanding, has_small_offset_table;
    const struct Options *unsettled; // as they were before that

    bool forbids_lto, wants_fat_objects, writes_stack_usage, keeps_static_functions, keeps_inline_functions;
    bool records_switches;
    const char *side_prefix; // for the names of side files, where one command compiles and links; or NULL
    bool counts_arcs;        // for gcov
    const char *temporaries; // -save-temps: "cwd" or "obj", or NULL
    const char *kept_ir;     // the directory of --keep-ir, or NULL
    const char *journal;     // the directory of --journal, or NULL
    Strings entries;         // every --entry; `entry` is the first
    double code_budget;      // in bytes, for --objective=wcet; or 0
    Strings restricted;      // the functions of --restrict-in
    bool lists_passes, lists_parameters;
    void (*inliner)(Module *module, const struct Options *options);   // for the "inline" pass, if not the usual one
    void (*resolve_fact_names)(Module *const *modules, size_t count); // for --objective=wcet; NULL once that is done
    struct TrialBuilds *trial_builds;                                 // what hunch wcet has compiled so far, or NULL
} Options;

// ---- Settings (settings.c), flags for GCC (gcc_flags.c) and the macros that follow from both (macros.c)

Options options_create(Arena *arena); // as with no options, and not yet settled
// Fills in the defaults of the -O level, and defines the macros that the options imply. Call it once.
void options_settle(Options *options);
// Passes a -f, -m or -g flag that hunch has no setting for on to GCC, drops it, warns of it or refuses it.
void add_gcc_flag(Options *options, const char *flag);
void read_instrumentation_flags(Options *options, const Strings *flags); // of sanitizers and coverage
void add_native_flags(Arena *arena, const char *flag, Strings *flags);   // what -march=native stands for

// The options that these -specs flags add to a compilation with `words`.
Strings flags_from_specs(Arena *arena, const Strings *specs, const Strings *words);

// ---- The pipeline (table.c and passes.c)

void pipeline_run(Module *module, const Options *options); // up to the back end
// Runs the back end's rows and GCC, and appends the assembly. It leaves the module as libgccjit needs it.
void pipeline_generate(Module *given, const Options *options, Text *assembly);
// Runs those passes on machine code that --passes= names. `remarks` may be NULL.
void pipeline_rewrite_assembly(const Options *options, struct Remarks *remarks, Text *assembly);
// Runs the passes from `first` (NULL: the start) up to, not including, `stop` (NULL: to the end).
void pipeline_run_part(Module *module, const Options *options, const char *first, const char *stop);
void pipeline_print_passes(void);                                     // every row, with its condition
void pipeline_print_plan(const Options *options);                     // what these options would run
void pipeline_describe_passes(cJSON *purposes);                       // adds a member for each name
void pipeline_describe_plan(const Options *options, cJSON *purposes); // the same, for those that would run
bool is_pass_disabled(const Options *options, const char *name);
void check_disabled_pass(const char *name);
void report_time(const Options *options, const char *stage, double start); // for --time-passes

// ---- --keep-ir (kept_ir.c)

void pipeline_run_keeping_ir(Module *module, const Options *options);
const char *kept_ir_path(Arena *arena, const char *directory, uint64_t section);

// ---- --journal (journal.c). A file's entries have these endings, and the directory's is written last.

#define JOURNAL_FRESH ".fresh"
#define JOURNAL_BEFORE_INLINING ".early"
#define JOURNAL_FINAL ".final"
#define JOURNAL_REMARKS ".remarks"
#define JOURNAL_DIRECTORY ".directory"
void pipeline_run_with_journal(Module *module, const Options *options);
void finish_journal(const Module *module, const Options *options); // after the back end

// ---- Passes that are other programs (external_pass.c)

void run_external_pass(Module *module, const char *command);
// Replaces the contents of `module`, and verifies them. A fault is the user's, and is told in the JSON's own names.
void read_json_module(Module *module, const char *path, const char *text);

// ---- Compiling (compile.c) and printing instead (emit.c)

Module *load_module(const Options *options, Input input);
Module *load_program(const Options *options);            // all C and IR inputs as one module, fresh from the front end
Module *read_module(const char *path, const char *text); // parses and verifies IR
// Appends what the front end prints, or the dependencies that replace it.
void print_input(const Options *options, Input input, FrontOutput output, Text *printed);
void print_inputs(const Options *options); // for -E, -M and --emit
// Runs the pipeline and the back end, and writes the remarks that were asked for beside `output_path`.
void compile_module(Module *module, const Options *options, const char *output_path, Text *assembly);
void compile_assembly(const Options *options, const char *source, const char *output_path,
                      Text *assembly); // with --passes=
// Where a file goes that accompanies an output: beside it, or else under the source's name in the current directory.
const char *side_output(const Options *options, const char *source, const char *output_path, const char *extension);
bool wants_remarks(const Options *options);
void refuse_to_overwrite_input(const Options *options, const char *path); // `path` may be NULL

// ---- Code that hunch adds (runtime.c)

Options runtime_options(const Options *options);              // for a file of src/runtime; not yet settled
Module *with_runtime(Module *module, const Options *options); // a new module, or the same if it needs none

// ---- Dependency files (dependencies.c)

void add_make_word(Text *output, const char *word);
void write_dependencies(const Options *options, const FrontJob *job, Text *standard_output);

#endif
