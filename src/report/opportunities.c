// Ranks missed optimizations and wrong predictions by the time that they could win, and says what to change.
#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EVENT_SECONDS 5e-9 // generous for one call or one badly laid out branch; it only caps a measured time
#define LEAST_ERROR 0.25   // of a prediction that counts as wrong, if it also favours the wrong side
#define EVEN_BIAS 0.65     // a branch with less than this on its likelier side gains nothing from any layout
#define EXPECTED_BIAS 0.8  // __builtin_expect claims 90%, which below this is as wrong as the prediction
#define LEAST_SHARE 2e-3   // of the run
enum { MOST_OPPORTUNITIES = 200, FEWEST_SAMPLES = 8 };

static const struct {
    const char *reason, *advice;
} ADVICE[] = {
    {"control flow in the loop", "Move early exits out of the loop, and write conditions as selections."},
    {"unknown trip count", "Count with a local variable up to a limit that is known before the loop."},
    {"call in the loop", "Move the call out of the loop, or have it inlined."},
    {"volatile access", "Copy the volatile object to a local variable outside the loop."},
    {"iterations depend on each other",
     "Split off what carries a value between iterations; a floating-point sum needs -ffast-math."},
    {"irregular access", "Walk arrays with a stride of one, and keep each field in its own array."},
    {"not profitable", "Compile with -O3, or mark the function __attribute__((hot))."},
    {"unsupported type or too few trips",
     "Mark the function __attribute__((hot)), or compile with -O3 or -march=native."},
    {"unsupported operation", "Compile with -march=native, which has more vector instructions."},
    {"function too large", "Split the function."},
    {"marked noinline", "Take the noinline attribute off the callee, if nothing depends on it."},
    {"recursive call", "Turn the recursion into a loop."},
    {"inlining is off", "Compile with -O2, and without --inline=none."},
};

// The reasons that --inline-at overrules.
static const char *const CHOICES[] = {"forest's vote",         "callee too large",      "caller too large",
                                      "module grown too much", "stack frame too large", "left to GCC",
                                      "random choice"};

static const char *advise(Report *report, const Remark *missed, const char **trial) {
    const Scope *scope = report_scope_at(report, missed->location);
    if (!strcmp(missed->reason, "accesses may overlap") && scope) {
        *trial = arena_format(report->arena, "--restrict-in=%s", scope->function->label);
        return arena_format(report->arena, "If the pointer parameters of '%s' never overlap, declare them restrict.",
                            scope->function->label);
    }
    for (size_t i = 0; i < COUNT_OF(ADVICE); i++)
        if (!strcmp(missed->reason, ADVICE[i].reason))
            return ADVICE[i].advice;
    if (strcmp(missed->pass, "inline") != 0)
        return "Simplify the loop's body, or compile with -O3.";
    const char *site = report_site_name(report, missed->location);
    const CallRecord *call = map_get(&report->call_sites, site);
    for (size_t i = 0; call && i < COUNT_OF(CHOICES); i++) {
        if (!strcmp(missed->reason, CHOICES[i])) {
            *trial = arena_format(report->arena, "--inline-at=%s", report->focus->copy ? path_base_name(site) : site);
            return arena_format(report->arena, "Inline '%s' here, with %s.", call->callee_name, *trial);
        }
    }
    return arena_format(report->arena,
                        "Remove the obstacle (%s), or move the callee's common case into a small function.",
                        missed->reason);
}

static void add_opportunity(Report *report, Opportunity opportunity) {
    opportunity.order = report->opportunities.count;
    const Scope *scope = report_scope_at(report, opportunity.location);
    const CallRecord *call = map_get(&report->call_sites, report_site_name(report, opportunity.location));
    uint32_t samples = (scope ? scope->samples : 0) + (call && call->callee ? call->callee->samples : 0);
    if (samples >= FEWEST_SAMPLES && opportunity.seconds > LEAST_SHARE * report->focus->seconds)
        PUSH(report->arena, report->opportunities, opportunity);
}

static double missed_seconds(Report *report, const Remark *missed) {
    const Scope *scope = report_scope_at(report, missed->location);
    if (scope && scope->walks_list && !strcmp(missed->pass, "vectorize")) // no change to flags or body can help
        return 0;
    if (!scope || strcmp(missed->pass, "inline") != 0)
        return scope ? scope->seconds : 0;
    const CallRecord *call = map_get(&report->call_sites, report_site_name(report, missed->location));
    if (!call)
        return 0;
    double in_callee = call->callee ? call->callee->seconds * call->count / call->callee->calls : 0;
    return fmin(scope->seconds + in_callee, call->count * EVENT_SECONDS);
}

static void add_wrong_prediction(Report *report, const BranchRecord *branch) {
    double error = fabs(branch->predicted - branch->measured), bias = fmax(branch->measured, 1 - branch->measured);
    const Scope *scope = report_scope_at(report, branch->location);
    if (!scope || !(error >= LEAST_ERROR) || bias < EVEN_BIAS || (branch->predicted > 0.5) == (branch->measured > 0.5))
        return;
    add_opportunity(
        report,
        (Opportunity){
            .location = branch->location,
            .pass = "predict",
            .problem = arena_format(report->arena, "predicted true %.0f%% of the time, measured %.0f%% of %.0f%s%s",
                                    100 * branch->predicted, 100 * branch->measured, branch->count,
                                    *branch->context ? " in " : "", branch->context),
            .advice = bias < EXPECTED_BIAS
                          ? "Compile with -fprofile-use."
                          : arena_format(report->arena,
                                         "Write __builtin_expect(!!(condition), %d), or compile with -fprofile-use.",
                                         branch->measured > 0.5),
            .seconds = error * fmin(scope->seconds, branch->count * EVENT_SECONDS)});
}

static int largest_first(const void *left, const void *right) {
    const Opportunity *a = left, *b = right;
    return a->seconds != b->seconds ? (a->seconds < b->seconds) - (a->seconds > b->seconds)
                                    : (a->order > b->order) - (a->order < b->order);
}

// Time is known by line, so a line's loops count once; each call has its own count.
static const char *opportunity_key(Report *report, const Remark *missed) {
    if (!strcmp(missed->pass, "inline"))
        return report_site_name(report, missed->location);
    return arena_format(report->arena, "%s %s:%u", missed->pass, missed->location.file, missed->location.line);
}

void report_rank_opportunities(Report *report) {
    const Remarks *remarks = &report->focus->remarks;
    Map seen = {0}; // inlined copies share their time, so one stands for all
    for (size_t i = 0; i < remarks->all.count; i++) {
        const Remark *next = &remarks->all.items[i];
        if (next->kind != REMARK_MISSED || !strcmp(next->reason, "not an innermost loop")) // its inner loops speak
            continue;
        const char *key = opportunity_key(report, next);
        Opportunity opportunity = {next->location, next->pass, next->message, .seconds = missed_seconds(report, next)};
        if (!map_get(&seen, key) && opportunity.seconds > 0) {
            opportunity.advice = advise(report, next, &opportunity.trial);
            add_opportunity(report, opportunity);
        }
        map_put(report->arena, &seen, key, report);
    }
    for (size_t i = 0; i < report->branches.count; i++)
        add_wrong_prediction(report, &report->branches.items[i]);
    if (report->opportunities.count)
        qsort(report->opportunities.items, report->opportunities.count, sizeof(Opportunity), largest_first);
    report->opportunities.count = MINIMUM(report->opportunities.count, MOST_OPPORTUNITIES);
}
