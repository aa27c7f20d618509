// Measuring programs: single runs, paired comparisons, their statistics, and whole benchmarks.
#ifndef HUNCH_MEASURE_H
#define HUNCH_MEASURE_H

#include "support/document.h"
#include "support/elf_file.h"
#include "support/table.h"

// ---- Commands as users write them (words.c)

// Splits at white space, with the quotes and backslashes of a POSIX shell. Nothing is expanded.
Strings words_split(Arena *arena, const char *text);
// The same for a command to run. It fails on what only a shell could carry out; `place` says where the text stood.
Strings words_of_command(Arena *arena, const char *place, const char *text);
bool words_equal(Strings left, Strings right);
void words_append(Arena *arena, Strings *to, Strings words);
const char *replace_all(Arena *arena, const char *text, const char *name, const char *value);

// ---- The user's files (files.c)

// Fails if `output` is a source file, or a file that one of the words names from `directory`. Either may be NULL.
void refuse_to_overwrite(const char *output, const char *directory, Strings words);
// Fails unless every output that is not NULL can be written, and no two are one file.
void check_outputs(const char *const *paths, size_t count);
// A path from which every run can read the whole input, even if that comes from a pipe. NULL stays NULL.
const char *repeatable_input(Arena *arena, const char *path);
uint64_t hash_file(const char *path);
const char *path_resolved(Arena *arena, const char *path); // absolute and without links, though its end may not exist
const char *find_program(Arena *arena, const char *name);  // as exec would; the name itself if there is none

// ---- One run (run.c, counters.c)

typedef enum Counter {
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_BRANCH_MISSES,
    COUNTER_TASK_CLOCK,
    COUNTER_PAGE_FAULTS,
    COUNTER_COUNT
} Counter;
extern const char *const COUNTER_NAMES[COUNTER_COUNT];

typedef struct Command {
    Strings arguments;
    const char *directory;                // NULL stays where we are
    const char *input_path;               // NULL is empty input
    const char *output_path, *error_path; // NULL discards the stream
    double timeout;                       // in seconds; 0 is none
    Strings environment;                  // NAME=VALUE additions
    bool shows_output;                    // both streams are ours, whatever the paths say
} Command;

typedef struct Run {
    int start_error;             // errno, if the program could not start
    int status;                  // the exit status
    int signal;                  // the fatal signal, or 0
    bool timed_out, filled_disk; // why it was stopped
    double seconds, cpu_seconds, peak_bytes, system_seconds;
    double counters[COUNTER_COUNT]; // NAN for what was not counted
} Run;

// Runs a command, and times it. With `counted`, which only one thread may ask for, PAPI's events count it too.
Run command_measure(const Command *command, bool counted);
// Runs the commands at once, all on one core. Only their processor times mean anything.
void commands_measure_together(const Command *commands, size_t count, Run *runs);
// Why the run failed, or NULL.
const char *run_failure(Arena *arena, const Command *command, const Run *run);
// A child starts as a copy of this process, so the kernel reports no peak below this.
double peak_bytes_floor(void);

void counters_initialize(void);
double counters_clock(void);
typedef struct CounterSet {
    int events;
    bool has[COUNTER_COUNT];
} CounterSet;
CounterSet counters_start(int process);
void counters_stop(CounterSet *set, double values[COUNTER_COUNT]);

// ---- What surrounds the runs of a command (fixture.c)

// Setup and cleanup come before and after all the runs, prepare and conclude before and after each.
typedef enum Hook { HOOK_SETUP, HOOK_PREPARE, HOOK_CONCLUDE, HOOK_CLEANUP, HOOK_COUNT } Hook;
extern const char *const HOOK_OPTIONS[HOOK_COUNT];

typedef struct ParameterValue {
    const char *name, *value;
} ParameterValue;
typedef VECTOR(ParameterValue) ParameterValues;

typedef struct Fixture {
    Strings hooks[HOOK_COUNT]; // the words of each; none if there is no such hook
    Strings environment;
    ParameterValues parameters;
} Fixture;

// Runs a hook in the command's directory and environment. Returns why it failed, or NULL.
const char *fixture_run(Arena *arena, const Fixture *fixture, Hook hook, const Command *command);
// Around a command that runs only once: setup and prepare, then conclude and cleanup.
const char *fixture_enter(Arena *arena, const Fixture *fixture, const Command *command);
const char *fixture_leave(Arena *arena, const Fixture *fixture, const Command *command);

// ---- Parameters (parameters.c)

typedef struct BenchParameter {
    const char *name;
    Strings values;
} BenchParameter;
typedef VECTOR(BenchParameter) BenchParameters;
typedef VECTOR(ParameterValues) Combinations;

BenchParameter parameter_list(Arena *arena, const char *name, const char *values); // separated by commas
BenchParameter parameter_scan(Arena *arena, const char *name, const char *first, const char *last, const char *step);
Combinations parameter_combinations(Arena *arena, BenchParameters parameters); // without parameters, one that is empty
const char *bind_parameters(Arena *arena, const char *text, ParameterValues bindings); // replaces each {NAME}
const char *bound_name(Arena *arena, const char *name,
                       ParameterValues bindings); // and appends those that it does not show

// ---- Simulation (simulate.c)

typedef struct FunctionCount {
    const char *name;
    double instructions;
} FunctionCount;

typedef struct Simulation {
    double instructions, branches, branch_misses, cache_misses;
    VECTOR(FunctionCount *) functions;
    Map by_name;
} Simulation;

// Repeatable counts from Valgrind's Cachegrind, with fixed cache sizes. False if Valgrind failed.
bool command_simulate(Arena *arena, const Command *command, bool ignores_failure, Simulation *simulation);

typedef struct FunctionChange {
    const char *name;
    double instructions, reference;
} FunctionChange;
typedef VECTOR(FunctionChange) FunctionChanges;

// The functions whose counts differ, from the one that adds most to the one that saves most.
FunctionChanges compare_functions(Arena *arena, const Simulation *own, const Simulation *reference);

// ---- Statistics (statistics.c)

typedef struct Ratio {
    double estimate, low, high; // with a 95% interval
} Ratio;

typedef enum SpeedVerdict { VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER } SpeedVerdict;
enum { FEWEST_PAIRS = 6 }; // fewer admit no 95% rank interval

double median_of(const double *values, size_t count);
typedef struct Spread {
    double mean, deviation, least, most; // the deviation is the sample's, so NAN for one value
} Spread;
Spread spread_of(const double *values, size_t count);
// How many values lie more than 3.5 robust standard deviations, and 5%, from the median.
size_t outlier_count(const double *values, size_t count);
// The Hodges-Lehmann estimate of values[i] / references[i], with Wilcoxon's signed-rank interval.
Ratio paired_ratio(const double *values, const double *references, size_t count);
// Pair i ran in layout i % layouts. Each layout gives one estimate, and the interval is Student's over those.
Ratio layout_ratio(const double *values, const double *references, size_t count, size_t layouts);
// The interval covers the error of measurement, not the choice of programs.
Ratio ratio_geometric_mean(const Ratio *ratios, size_t count);
SpeedVerdict ratio_verdict(Ratio ratio);
const char *verdict_name(SpeedVerdict verdict);

// ---- Paired comparison (compare.c)

enum { MOST_ROUNDS = 2000, MOST_LAYOUTS = 64 };

typedef struct Protocol {
    size_t warm_up, fewest_rounds, most_rounds;
    size_t required_rounds; // are run even if the budget is spent
    size_t layouts;         // above 1, round r runs each contender's layout r % layouts
    double precision;       // stop when every interval is within this fraction of its estimate
    double budget;          // or after this many seconds, unless the number of rounds is fixed
    bool uses_cpu_time, ignores_output;
    bool tolerates_output, ignores_failure; // other output, or an exit status that is not 0, is only noted
    bool shows_output;
    const char *output_path; // where standard output goes uncompared, or NULL
    bool is_time_sliced;     // a round's runs share one core, and take turns every few milliseconds
    uint64_t seed;
} Protocol;
extern const Protocol DEFAULT_PROTOCOL;

typedef struct Contender {
    Command command;
    const char *failure; // why it is not ranked; one that is set beforehand is never run
    VECTOR(Run) runs;    // one for each round
    VECTOR(double) seconds;
    Ratio ratio; // over the reference
    Fixture fixture;
    VECTOR(Command) layouts; // the same program linked in other ways; layout 0 is `command`
    bool prints_otherwise;
    bool ran_alone; // all its runs in a row, because its setup is not the others'
} Contender;

// The interval is NAN if there are too few runs for one.
Ratio contender_ratio(const Contender *contender, const Contender *reference, const Protocol *protocol);

// Runs every contender once a round, in random order. All must print what the reference prints. Returns whether
// the intervals became as tight as was asked. `label` names the progress bar.
bool compare_paired(Arena *arena, Contender *contenders, size_t count, size_t reference, const Protocol *protocol,
                    const char *label);
// Draws a bar if standard error is a terminal. A NULL label clears it.
void progress_show(const char *label, double fraction);

// ---- Projects that build themselves (project.c, copy.c, witness.c, compile_commands.c)

// In a step, {CC} and {CFLAGS} stand for the compiler and its flags, which are in the environment too. {DIR} is the
// copy.
typedef struct BuildStep {
    Strings words;
    const char *directory; // NULL is the copy
} BuildStep;

typedef struct Project {
    const char *directory; // is copied for each build; NULL starts with an empty one
    VECTOR(BuildStep) steps;
    Strings inputs; // files that it is known to read, outside the directory
} Project;

typedef struct ProjectBuild {
    const char *copy, *log_path; // absolute
    Strings compiler;            // and its flags
    Run total;                   // of the steps
    const char *witness;         // if not NULL, it is given as CC; see witness_create
} ProjectBuild;

// The program is {DIR}/program. If several files have a `main`, `main_file` says which.
Project project_from_commands(Arena *arena, const char *path, const char *main_file, Strings link_flags);
const char *project_build(Arena *arena, const Project *project, ProjectBuild *build); // why it failed, or NULL
Command project_command(Arena *arena, const Project *project, const char *copy, Strings words);
// The program and the project's shared libraries. If the program is a script or not the project's, all its executables.
Strings project_binaries(Arena *arena, const char *copy, const char *program);
void show_last_lines(const char *log_path);
// Copies a tree so that no symbolic link in the copy leads to the user's files. Returns why it failed, or NULL.
const char *copy_tree(Arena *arena, const char *original, const char *copy, const char *log_path);
// A stand-in for the compiler, made in `directory`, which notes each command line and passes it on.
const char *witness_create(Arena *arena, const char *directory, const char *compiler);
// How the noted compilations departed from `compiler`, which has its flags, or NULL.
const char *witness_complaint(Arena *arena, const char *witness, Strings compiler);

// ---- Code layouts (layouts.c)

// A flag for any C compiler's link, which moves the program's code by a distance that the seed and layout choose.
const char *layout_flag(Arena *arena, uint64_t seed, size_t layout);
const char *layout_path(Arena *arena, const char *path, size_t layout); // of an executable or a copy; NULL stays NULL

// ---- Benchmarks: programs times configurations (suite.c, benchmark.c, results.c, exports.c, hyperfine.c)

typedef struct Workload {
    const char *name;
    Strings sources, flags, link_flags, arguments, training_arguments;
    const char *input_path, *directory;
    const char *build_directory; // where relative sources and flags start; NULL is the current directory
    Project project;             // if it has steps, it stands for the sources, and the arguments start with the program
    Fixture fixture;
} Workload;

typedef enum Role { ROLE_BUILT, ROLE_CONTROL, ROLE_BASELINE, ROLE_GIVEN } Role; // a given one's command is what runs

typedef struct Configuration {
    const char *name;
    Strings command; // the compiler and its flags; a bare -fprofile-use asks for a training run
    Role role;
    size_t twin;     // for a control or a baseline: the configuration that it stands against
    Fixture fixture; // of a given one
} Configuration;

typedef struct Build {
    const char *executable;
    double code_bytes, compile_seconds, compiler_peak_bytes; // NAN if not measured
    bool is_simulated;
    Simulation simulation;
    const char *copy;  // of a project
    uint64_t digest;   // of what was built; 0 if that is not known
    const char *doubt; // why it may not be what its name says, or NULL
} Build;

typedef struct Outcome {
    Build *builds;         // by configuration
    Contender *contenders; // likewise
    bool is_precise;
} Outcome;

typedef struct Benchmark {
    Arena *arena;
    VECTOR(Workload) workloads;
    VECTOR(Configuration) configurations;
    const char *reference_name; // NULL is the first configuration
    Protocol protocol;
    double timeout;
    double tolerance; // a slowdown against the baseline up to this fraction is no regression
    size_t jobs;      // more than 1 leaves compile time unmeasured
    bool has_control, simulates;
    const char *baseline_path; // a directory that benchmark_save_baseline wrote, or NULL
    size_t reference;
    Outcome *outcomes; // by workload
    double peak_floor;
    size_t time_unit; // of means and ranges, as a position in TIME_UNITS
} Benchmark;

#define TIME_UNITS "millisecond|second|microsecond"

// Adds a configuration. A NULL compiler is hunch.
void benchmark_add_configuration(Benchmark *benchmark, const char *name, const char *compiler, Strings flags);
void benchmark_read_suite(Benchmark *benchmark, const char *path);
void benchmark_run(Benchmark *benchmark);
void benchmark_save_baseline(const Benchmark *benchmark, const char *directory);

typedef struct ConfigurationSummary {
    size_t programs; // how many were ranked; the means cover these
    Ratio time;
    double code, compile_time, compiler_memory; // geometric means over the reference, or NAN
} ConfigurationSummary;

bool benchmark_is_ranked(const Benchmark *benchmark, size_t workload, size_t configuration);
const char *benchmark_verdict(const Benchmark *benchmark, size_t workload, size_t index); // of the configuration
ConfigurationSummary benchmark_summary(const Benchmark *benchmark, size_t configuration);
double contender_counter(const Contender *contender, Counter counter); // the median, or NAN
double contender_peak_bytes(const Contender *contender);
double contender_system_seconds(const Contender *contender); // the mean, as is the next
double contender_user_seconds(const Contender *contender);
typedef struct TimeUnit {
    const char *symbol;
    double per_second;
    int decimals;
} TimeUnit;
TimeUnit benchmark_time_unit(const Benchmark *benchmark);
// Messages for what failed, for what is significantly slower than its baseline, and for doubtful measurements.
Strings benchmark_failures(const Benchmark *benchmark);
Strings benchmark_regressions(const Benchmark *benchmark);
Strings benchmark_warnings(const Benchmark *benchmark);
void benchmark_render(const Benchmark *benchmark, TableStyle style, Text *out);
void benchmark_write_json(const Benchmark *benchmark, const char *path);
void benchmark_write_csv(const Benchmark *benchmark, const char *path);
void benchmark_write_google_json(const Benchmark *benchmark, const char *path);
void benchmark_write_markdown(const Benchmark *benchmark, const char *path);
void benchmark_write_hyperfine_json(const Benchmark *benchmark, const char *path);
void benchmark_write_hyperfine_csv(const Benchmark *benchmark, const char *path);
void benchmark_write_hyperfine_markdown(const Benchmark *benchmark, const char *path);

// ---- A benchmark from start to end (request.c)

typedef struct BenchExport {
    const char *option;
    void (*write)(const Benchmark *benchmark, const char *path);
} BenchExport;
enum { BENCH_EXPORT_COUNT = 7 };
extern const BenchExport BENCH_EXPORTS[BENCH_EXPORT_COUNT];

typedef struct BenchRequest {
    Benchmark benchmark; // its settings
    const char *suite;   // a file, or NULL for `workload`
    Workload workload;
    Strings selection;                                      // of the suite's programs; empty for all
    Strings configurations;                                 // NAME=FLAGS for hunch
    Strings hunch_flags;                                    // for each of those
    Strings rivals;                                         // other compilers, with their flags
    const char *exports[BENCH_EXPORT_COUNT], *new_baseline; // outputs, or NULL
    Strings commands, command_names;                        // NAME=COMMAND or COMMAND, for what is already built
    Strings hooks[HOOK_COUNT];                              // one for all, or one for each command
    Strings environment;
    BenchParameters parameters;
} BenchRequest;

// Returns false if a build failed, misbehaved or has regressed.
bool benchmark_carry_out(BenchRequest *request);

#endif
