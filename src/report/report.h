// The report: remarks and predictions, joined to measured time. docs/report.md gives the meaning.
#ifndef HUNCH_REPORT_H
#define HUNCH_REPORT_H

#include "measure/measure.h"
#include "profile/profile.h"
#include "remarks/remarks.h"

#undef MeasuredRegion // wcet.h gives up the name

enum { MOST_VARIANTS = 64, LAST_LINE = 1 << 22 }; // #line can name any number

typedef struct Scope Scope;

typedef struct SourceFile {
    const char *name;
    size_t id;
    Strings pieces;         // by line, for a file that #line names: its text, as the amalgamation has it
    VECTOR(Scope *) scopes; // by line: the innermost, or NULL
} SourceFile;

// A function or a loop as the source has it, so the same at every level.
struct Scope {
    const char *label;
    SourceFile *file;
    uint32_t line;
    size_t id;
    Scope *parent, *function; // a function has no parent, and is its own function
    bool is_sampled;          // of a function: at any level
    double seconds;           // at the focus level, with inner loops and without callees
    double calls;             // of a function: direct ones, in one run
    uint32_t samples;         // behind `seconds`
    uint32_t last_line;
    bool walks_list; // of a loop: each trip loads where the next one goes
};

// The lines between a region's two marks, where both stand in one function.
typedef struct MarkedSpan {
    const char *label;
    const Scope *function;
    uint32_t first_line, last_line;
} MarkedSpan;

// A function calls another, or takes its address.
typedef struct FunctionUse {
    const Scope *user;
    uint32_t line;
    const char *name;
    bool is_defined; // in the user's own module
} FunctionUse;

// The tree is the program, its marked regions, then functions and their outer loops.
typedef struct MeasuredRegion {
    const char *label;
    size_t id;
    struct MeasuredRegion *parent;
    const Scope *scope;
    bool is_marked, is_library; // the last is time in shared libraries, under the code that called them
    uint32_t own_samples[MOST_VARIANTS], samples[MOST_VARIANTS]; // by variant; without and with its children
} MeasuredRegion;

// One build of the program: a level, or the focus level with one thing changed.
typedef struct Variant {
    const char *name, *flags;
    size_t id;
    const char *plain, *annotated; // executables; only a level has a plain one
    Remarks remarks;
    const char *failure;
    bool has_same_code;    // as the focus level, so not run
    Ratio ratio, overhead; // over the focus level; annotated over plain
    double seconds;        // the median processor time
    const char *copy;      // of a project, in which it was built
} Variant;

typedef struct LineTime {
    size_t level;
    const SourceFile *file;
    uint32_t line, samples;
} LineTime;

// One copy of a branch at the focus level. Probabilities are of the condition as it is written.
typedef struct BranchRecord {
    Location location;
    const char *context;
    double predicted, measured, count; // predicted is NAN without a prediction, measured if the branch never ran
} BranchRecord;

typedef struct CallRecord {
    Location location;
    const char *callee_name;
    const Scope *callee;
    double count;
} CallRecord;

// A missed optimization or a wrong prediction.
typedef struct Opportunity {
    Location location;
    const char *pass, *problem, *advice;
    double seconds;
    size_t order;
    const char *trial; // a flag that does as the advice says, or NULL
} Opportunity;

typedef struct Report {
    Arena *arena;
    const char *title;
    VECTOR(Variant *) levels, experiments;
    Variant *focus;
    VECTOR(SourceFile *) files;
    VECTOR(Scope *) scopes;
    VECTOR(MeasuredRegion *) regions; // a parent comes before its children, so the root is first
    VECTOR(LineTime *) lines;
    VECTOR(BranchRecord) branches;
    VECTOR(CallRecord *) calls;
    VECTOR(Opportunity) opportunities; // the largest first
    Strings findings, warnings;
    Map file_names, function_keys, region_keys, line_keys, call_sites;
    VECTOR(Variant *) trials; // changes that the user could make, each named by its advice; the best first
    Strings copies;           // of a project; its files go by their paths within these
    const char *directory;    // where relative paths start for now, if not here
    VECTOR(MarkedSpan) spans;
    VECTOR(FunctionUse) uses;
} Report;

// ---- The source's structure (outline.c)

SourceFile *report_file(Report *report, const char *name);                           // one for all spellings of a path
Scope *report_scope_at(Report *report, Location location);                           // NULL outside every function
const char *report_site_name(Report *report, Location location);                     // "file:line:column"
void report_add_outline(Report *report, const Module *module);                       // fresh from the front end
void report_add_calls(Report *report, const Module *module, const Profile *profile); // before inlining
void report_add_branches(Report *report, const Module *module, const Profile *profile); // after it

// ---- What the code refers to (uses.c)

void report_add_uses(Report *report, const Function *function, const Scope *scope); // and its marks
void report_find_list_walks(Report *report, const Function *function);              // in SSA form
const char *report_library_label(Report *report, const Scope *function, uint32_t line);

// ---- Source text (source.c)

// Keeps the lines that the file's #line directives give to other files.
void report_add_amalgamation(Report *report, const char *path);
const char *report_file_text(const Report *report, const SourceFile *file); // NULL if there is none

// ---- Samples (samples.c)

void report_prepare_samples(Report *report, const Variant *variant);         // before its annotated executable runs
uint32_t report_count_samples(const Report *report, const Variant *variant); // so far
void report_read_samples(Report *report, const Variant *variant);
// The variant's time, shared out by samples.
double report_seconds(const Report *report, const Variant *variant, uint32_t samples);

// ---- Conclusions (opportunities.c, findings.c)

void report_rank_opportunities(Report *report);
void report_draw_findings(Report *report); // and sorts the experiments, the most valuable first
bool report_trial_helps(const Variant *trial);
const char *report_trial_text(const Variant *trial);
const char *report_score_text(const Variant *experiment);
const char *report_ratio_text(const Report *report, Ratio ratio);
const char *report_overhead_text(const Report *report, const Variant *level);

// ---- Outputs (summary.c, page.c, caliper.c)

void report_print_summary(const Report *report);
cJSON *report_document(Report *report);
void report_write_caliper(Report *report, const Variant *level, const char *path);

// ---- A whole report (study.c)

struct Options;
typedef struct ReportRequest {
    Command command; // how to run the program, without its name
    Protocol protocol;
    const char *levels;         // such as "0,2,s"; or NULL
    size_t decisions;           // how many call sites to score
    uint32_t samples;           // how many to collect from each executable
    const char *json, *caliper; // further outputs, or NULL
    bool skips_scores, skips_advice;
    double budget;          // in seconds, for everything but a project's builds; may be infinite
    const Project *project; // or NULL
    Strings run;            // the project's command
} ReportRequest;

// Builds and measures the program, prints the summary, and writes the page if the options name an output.
void report_program(const ReportRequest *request, const struct Options *options);

#endif
