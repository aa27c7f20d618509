// Decides call sites by the forest's vote and, if asked, checks the decisions by analysing again.
#include "inline/inline.h"
#include "remarks/remarks.h"
#include "support/parameters.h"
#include "wcet/wcet_inline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OFF_PATH_CALLS 0.25 // the worst path moves as it gets shorter
#define LEAST_ROOM 1.5      // times the program, for the one choice that is always built
enum { GROWTH_ATTEMPTS = 4 };

typedef struct SiteCandidate {
    size_t site;
    const float *features;
    double votes[QUESTION_COUNT];
    const char *reason;
    bool is_settled; // by the command line
} SiteCandidate;

typedef struct Policy {
    Study *study;
    CodeMemory memory;
    const Forest *const *forests;
    SiteCandidate *candidates; // by the WCET of the callee, largest first
    size_t count;
    bool *chosen;
    double cycles; // with what is chosen
    int trials;
    bool reanalyses;
    const double *other_limits; // the bounds of the other entries with nothing inlined
    double reserve;             // of the allowance, for the layout
} Policy;

const char *forest_path(Arena *arena, const char *directory, CodeMemory memory, ForestQuestion question) {
    return arena_format(arena, "%s/wcet-%s%s.json", directory, MEMORY_NAMES[memory],
                        question == QUESTION_HARMLESS ? "-harmless" : "");
}

static int compare_candidates(const void *left, const void *right) {
    const SiteCandidate *a = left, *b = right;
    float first = a->features[WCET_FEATURE_CALLEE_CYCLES], second = b->features[WCET_FEATURE_CALLEE_CYCLES];
    return first != second ? (first < second) - (first > second) : (a->site > b->site) - (a->site < b->site);
}

static bool is_named(Arena *arena, const Strings *places, Location location) {
    for (size_t i = 0; i < places->count && location.file; i++)
        if (!strcmp(places->items[i], arena_format(arena, "%s:%u:%u", location.file, location.line, location.column)))
            return true;
    return false;
}

static bool settle(Policy *policy, SiteCandidate *candidate) {
    const Study *study = policy->study;
    Location location = study->sites.items[candidate->site]->location;
    bool is_forbidden = is_named(study->arena, &study->forbidden, location);
    candidate->is_settled = is_forbidden || is_named(study->arena, &study->forced, location);
    if (candidate->is_settled) {
        policy->chosen[candidate->site] = !is_forbidden;
        candidate->reason = "named on the command line";
    }
    return candidate->is_settled;
}

// In cycles: the call's overhead, and shares of what known arguments simplify, fitted to the training labels.
static double expected_gain(const Study *study, const SiteCandidate *candidate) {
    const float *features = candidate->features;
    double off_path = OFF_PATH_CALLS * (1 + 4 * features[WCET_FEATURE_IN_LOOP]) *
                      (10.0 + study->sites.items[candidate->site]->operand_count);
    double percent = features[WCET_FEATURE_OVERHEAD_PERCENT] + 0.3 * features[WCET_FEATURE_FOLDED_PERCENT] +
                     0.1 * features[WCET_FEATURE_DECIDED_PERCENT];
    double on_path = features[WCET_FEATURE_CALL_COUNT] * features[WCET_FEATURE_ADDRESSES];
    if (features[WCET_FEATURE_CALLER_PERCENT] > 0)
        on_path += percent * features[WCET_FEATURE_CALLER_CYCLES] / features[WCET_FEATURE_CALLER_PERCENT];
    return (on_path + off_path) * (0.5 + candidate->votes[QUESTION_GAIN]);
}

// The choice must be built once, to be held against no inlining, so it grows no further than the allowance covers.
static void limit_growth(const Policy *policy, const double *gains) {
    Study *study = policy->study;
    for (int attempt = 0; attempt < GROWTH_ATTEMPTS; attempt++) {
        bool *trial = arena_copy(study->arena, policy->chosen, policy->count);
        select_sites(study, gains, study->most_growth, trial);
        double base = module_work(study->module), work = study_work(study, trial);
        double room = fmax(study->allowance, LEAST_ROOM * base);
        if (work <= room)
            return;
        study->most_growth = 1 + (selection_growth(study, trial) - 1) * 0.95 * (room - base) / (work - base);
    }
}

static void vote(Policy *policy) {
    Study *study = policy->study;
    const float *features = study_survey(study, policy->memory);
    for (size_t i = 0; i < policy->count; i++) {
        const float *own = features + i * WCET_SCHEMA.count;
        policy->candidates[i] = (SiteCandidate){.site = i, .features = own, .reason = "forest voted against"};
        for (ForestQuestion question = 0; question < QUESTION_COUNT && policy->forests[question]; question++)
            policy->candidates[i].votes[question] = forest_vote(policy->forests[question], own);
    }
    qsort(policy->candidates, policy->count, sizeof *policy->candidates, compare_candidates);
    double *gains = NEW_ARRAY(study->arena, double, policy->count);
    double *all_gains = NEW_ARRAY(study->arena, double, policy->count);
    for (SiteCandidate *candidate = policy->candidates; candidate < policy->candidates + policy->count; candidate++) {
        all_gains[candidate->site] = settle(policy, candidate) ? 0 : expected_gain(study, candidate);
        if (is_majority(candidate->votes[QUESTION_GAIN]) || is_majority(candidate->votes[QUESTION_HARMLESS]))
            gains[candidate->site] = all_gains[candidate->site];
    }
    if (policy->reanalyses)
        limit_growth(policy, gains);
    // The code must fit, even if that takes a site that the forests voted against.
    bool *overruled = arena_copy(study->arena, policy->chosen, policy->count);
    double base_bytes = features[WCET_FEATURE_TASK_BYTES];
    if (!select_within_budget(study, gains, base_bytes, policy->chosen) &&
        select_within_budget(study, all_gains, base_bytes, overruled))
        memcpy(policy->chosen, overruled, policy->count);
    for (SiteCandidate *candidate = policy->candidates; candidate < policy->candidates + policy->count; candidate++) {
        if (gains[candidate->site] > 0)
            candidate->reason = policy->chosen[candidate->site] ? "forest voted for" : "code growth limit";
        else if (policy->chosen[candidate->site] && !candidate->is_settled)
            candidate->reason = "made the code fit";
    }
}

static double bound_within_limit(const Policy *policy, Trial trial) {
    const Study *study = policy->study;
    bool is_allowed = study->code_limit <= 0 || trial.code_bytes <= study->code_limit;
    for (size_t i = 0; i + 1 < study->entries.count && policy->other_limits; i++)
        is_allowed &= trial.other_cycles[i] <= policy->other_limits[i];
    return is_allowed ? trial.cycles[policy->memory] : INFINITY;
}

// Takes the other choice if it lowers the bound.
static void consider(Policy *policy, bool *other) {
    for (size_t i = 0; i < policy->count; i++)
        if (policy->candidates[i].is_settled)
            other[policy->candidates[i].site] = policy->chosen[policy->candidates[i].site];
    if (!memcmp(other, policy->chosen, policy->count) ||
        selection_growth(policy->study, other) > policy->study->most_growth)
        return;
    policy->trials++; // even finding out what a build would take is work
    double work = study_work(policy->study, other);
    if (work > 0 && !study_affords(policy->study, work + policy->reserve))
        return;
    double cycles = bound_within_limit(policy, study_try(policy->study, other));
    if (cycles >= policy->cycles)
        return;
    policy->cycles = cycles;
    for (size_t i = 0; i < policy->count; i++) {
        SiteCandidate *candidate = &policy->candidates[i];
        if (other[candidate->site] != policy->chosen[candidate->site])
            candidate->reason = other[candidate->site] ? "lowered the bound" : "raised the bound";
    }
    memcpy(policy->chosen, other, policy->count);
}

// Whole choices first: nothing, and every call on the worst path. Then all calls of one callee at a time are turned
// the other way, the costliest callee first.
static void reanalyse(Policy *policy) {
    Study *study = policy->study;
    bool *other = NEW_ARRAY(study->arena, bool, policy->count);
    Trial reference = study_try(study, other);
    // No task may pay for the first one's gain, unless it must for the code to fit.
    policy->other_limits = isfinite(bound_within_limit(policy, reference)) ? reference.other_cycles : NULL;
    double work = module_work(study->module), layout = (policy->memory == MEMORY_FLASH ? 3 : 2) * work;
    policy->cycles = bound_within_limit(policy, study_try(study, policy->chosen));
    policy->reserve = study_affords(study, layout) ? layout : 0;
    consider(policy, other);
    for (size_t i = 0; i < policy->count; i++)
        other[policy->candidates[i].site] =
            policy->chosen[policy->candidates[i].site] || policy->candidates[i].features[WCET_FEATURE_CALL_COUNT] > 0;
    consider(policy, other);
    bool *is_tried = NEW_ARRAY(study->arena, bool, study->module->symbols.count);
    for (size_t i = 0; i < policy->count && policy->trials < (int)whole_parameter(PARAM_WCET_TRIALS); i++) {
        if (!study_affords(study, policy->reserve + work / 2))
            return;
        size_t site = policy->candidates[i].site;
        const Symbol *callee = ir_direct_callee(study->sites.items[site]);
        if (is_tried[callee->id])
            continue;
        is_tried[callee->id] = true;
        for (size_t index = 0; index < policy->count; index++)
            other[index] =
                ir_direct_callee(study->sites.items[index]) == callee ? !policy->chosen[site] : policy->chosen[index];
        consider(policy, other);
    }
}

static void explain(const Policy *policy, const SiteCandidate *candidate) {
    Reason reasons[3];
    bool second_decides = policy->forests[QUESTION_HARMLESS] && !is_majority(candidate->votes[QUESTION_GAIN]);
    uint32_t count = forest_explain(policy->forests[second_decides ? QUESTION_HARMLESS : QUESTION_GAIN],
                                    candidate->features, reasons, COUNT_OF(reasons));
    Text text = {0};
    text_format(&text, "%.0f%% of the trees voted for a gain of 1%%", candidate->votes[QUESTION_GAIN] * 100);
    if (second_decides)
        text_format(&text, " and %.0f%% for no loss", candidate->votes[QUESTION_HARMLESS] * 100);
    for (uint32_t i = 0; i < count; i++)
        text_format(&text, "%s %s = %.3g", i ? "," : ", decided by", WCET_SCHEMA.names[reasons[i].feature],
                    candidate->features[reasons[i].feature]);
    const Instruction *call = policy->study->sites.items[candidate->site];
    bool is_chosen = policy->chosen[candidate->site];
    remark(call, is_chosen ? REMARK_PASSED : REMARK_MISSED, "inline", candidate->reason, "'%s' %s: %s; %s",
           ir_direct_callee(call)->source_name, is_chosen ? "inlined" : "not inlined", candidate->reason, text.data);
    text_free(&text);
}

static void explain_all(const Policy *policy) {
    const Study *study = policy->study;
    for (size_t i = 0; i < policy->count; i++)
        explain(policy, &policy->candidates[i]);
    CallGraph graph = build_call_graph(study->arena, study->module);
    for (size_t i = 0; i < study->refusals.count; i++) {
        const char *obstacle = study_obstacle(&graph, study->refusals.items[i]);
        remark(study->refusals.items[i], REMARK_MISSED, "inline", obstacle, "call not inlined: %s", obstacle);
    }
}

static void try_layout(Policy *policy, double *const *counts, bool (*arrange)(Module *, double *const *)) {
    Study *study = policy->study;
    Module *copy = ir_copy_module(study->module);
    bool has_changed = arrange(copy, counts);
    double cycles = has_changed ? bound_within_limit(policy, study_try_module(study, copy)) : policy->cycles;
    ir_free_module(copy);
    if (cycles < policy->cycles) {
        policy->cycles = cycles;
        arrange(study->module, counts);
    }
}

static void lay_out(Policy *policy) {
    Study *study = policy->study;
    double work = module_work(study->module);
    if (!study_affords(study, 2 * work))
        return;
    double **counts = study_block_counts(study, study->module, policy->memory);
    if (counts)
        try_layout(policy, counts, favour_worst_path);
    if (counts && policy->memory == MEMORY_FLASH && study_affords(study, work))
        try_layout(policy, counts, gather_worst_path);
}

void inline_by_forest(Study *study, CodeMemory memory, const Forest *const forests[QUESTION_COUNT], bool reanalyses) {
    size_t count = study->sites.count;
    Policy policy = {.study = study,
                     .memory = memory,
                     .forests = forests,
                     .candidates = NEW_ARRAY(study->arena, SiteCandidate, count + 1),
                     .count = count,
                     .reanalyses = reanalyses,
                     .chosen = NEW_ARRAY(study->arena, bool, count + 1)};
    study->wants[memory] = reanalyses; // otherwise trials only measure the code
    if (count)
        vote(&policy);
    if (reanalyses)
        reanalyse(&policy);
    if (study->module->remarks)
        explain_all(&policy);
    study_apply(study, study->module, policy.chosen);
    if (reanalyses)
        lay_out(&policy);
}
