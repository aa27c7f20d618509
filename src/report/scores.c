// What each optimization is worth: the focus level is built without it, and timed. The budget may not reach them all,
// so those that are likely to matter most come first.
#include "study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DECISION_PRIOR 5.0
#define UNSEEN_SHARE 0.1  // of the run, for a pass that left no remark where time is spent
#define GLARING_RATIO 5.0 // an effect this large shows in a few rounds, each of which is dear
enum { GLARING_ROUNDS = 3 };

// The prior says how much a pass tends to give, beside the others, where it applies.
static const struct {
    const char *name, *flags, *pass;
    double prior;
} PASS_EXPERIMENTS[] = {
    {"inlining", "--inline=none", "inline", INFINITY},
    {"vectorization", "-Xbackend -fno-tree-vectorize", "vectorize", 20},
    {"hot loops and cold functions", "--disable-pass=heat", "heat", 15},
    {"branch prediction", "--predict=backend", "predict", 15},
    {"unrolling", "--disable-pass=unroll -Xbackend --param=max-completely-peel-times=0", "unroll", 5},
    {"specialising", "--disable-pass=specialise", "specialise", 5},
    {"switch dispatch", "--disable-pass=switches", "switches", 5},
    {"splitting early exits", "--disable-pass=split", "split", 4},
    {"guessing the targets of calls", "--disable-pass=targets", "targets", 4},
    {"inlining recursion", "--disable-pass=recursion", "recursion", 4},
    {"simplifying library calls", "--disable-pass=library", "library", 3},
    {"comparing first bytes in place", "--disable-pass=strings", "strings", 3},
    {"promotion to SSA", "--disable-pass=promote", "promote", 3},
    {"splitting struct copies", "--disable-pass=copies", "copies", 2},
    {"joining byte stores", "--disable-pass=stores", "stores", 2},
    {"joining range tests", "--disable-pass=ranges", "ranges", 2},
    {"prediction in context", "--disable-pass=predict-context", "predict-context", 2},
    {"constant folding", "--disable-pass=constants", "constants", 1},
    {"dead-code removal", "--disable-pass=dead-code", "dead-code", 1},
    {"CFG simplification", "--disable-pass=cfg", "cfg", 1},
    {"value numbering", "--disable-pass=values", "values", 1},
};

// Of what is loaded, without the build's identifier, which covers the line table too.
static uint64_t hash_code(const char *executable) {
    Arena scratch = {0};
    ElfFile file;
    if (!elf_read(&scratch, executable, &file))
        fail("cannot read the executable '%s'", executable);
    uint64_t hashes[2] = {0};
    for (const Elf64_Shdr *section = file.sections; section < file.sections + file.section_count; section++) {
        if (section->sh_type == SHT_PROGBITS && (section->sh_flags & SHF_ALLOC)) {
            hashes[1] = hash_bytes(file.bytes + section->sh_offset, section->sh_size);
            hashes[0] = hash_bytes(hashes, sizeof hashes);
        }
    }
    arena_free(&scratch);
    return hashes[0];
}

static double share_at(Report *report, Location location) {
    const Scope *scope = report_scope_at(report, location);
    return fmax(scope ? scope->seconds / report->focus->seconds : 0, UNSEEN_SHARE);
}

// Of the run, in the hottest place where the pass did something.
static double share_of_pass(Report *report, const char *pass) {
    double share = UNSEEN_SHARE;
    for (size_t i = 0; i < report->focus->remarks.all.count; i++) {
        const Remark *next = &report->focus->remarks.all.items[i];
        if (next->kind == REMARK_PASSED && !strcmp(next->pass, pass))
            share = fmax(share, share_at(report, next->location));
    }
    return share;
}

static void plan_score(Experiment *study, const char *name, const char *shown_flags, Strings flags, double promise) {
    Report *report = &study->report;
    Variant *experiment = NEW(report->arena, Variant);
    *experiment = (Variant){.name = name, .flags = shown_flags, .id = report->levels.count + report->experiments.count};
    PUSH(report->arena, report->experiments, experiment);
    PUSH(report->arena, study->scores, ((PlannedScore){experiment, flags, promise}));
}

static int most_called_first(const void *left, const void *right) {
    const CallRecord *a = *(CallRecord *const *)left, *b = *(CallRecord *const *)right;
    if (a->count != b->count)
        return (a->count < b->count) - (a->count > b->count);
    int order = strcmp(a->location.file, b->location.file);
    order = order ? order : (a->location.line > b->location.line) - (a->location.line < b->location.line);
    return order ? order : (a->location.column > b->location.column) - (a->location.column < b->location.column);
}

// Takes back, one at a time, the inlining of the calls that run most often.
static void add_decision_experiments(Experiment *study) {
    Report *report = &study->report;
    Map inlined = {0};
    for (size_t i = 0; i < report->focus->remarks.all.count; i++) {
        const Remark *next = &report->focus->remarks.all.items[i];
        if (next->kind == REMARK_PASSED && !strcmp(next->pass, "inline"))
            map_put(report->arena, &inlined, report_site_name(report, next->location), report);
    }
    if (report->calls.count)
        qsort(report->calls.items, report->calls.count, sizeof(CallRecord *), most_called_first);
    for (size_t i = 0, added = 0; i < report->calls.count && added < study->request.decisions; i++) {
        const CallRecord *call = report->calls.items[i];
        const char *site = report_site_name(report, call->location);
        if (!map_get(&inlined, site))
            continue;
        const char *flag =
            arena_format(report->arena, "--no-inline-at=%s", report->focus->copy ? path_base_name(site) : site);
        plan_score(study,
                   arena_format(report->arena, "inlining '%s' at line %u", call->callee_name, call->location.line),
                   flag, (Strings){arena_copy(report->arena, &flag, sizeof flag), 1, 1},
                   DECISION_PRIOR * share_at(report, call->location));
        added++;
    }
}

static int most_promising_first(const void *left, const void *right) {
    const PlannedScore *a = left, *b = right;
    return a->promise != b->promise ? (a->promise < b->promise) - (a->promise > b->promise)
                                    : (a->variant->id > b->variant->id) - (a->variant->id < b->variant->id);
}

// All are annotated, the reference too, so that the samples show in which region a change is felt.
static Contender time_score(Experiment *study, Variant *experiment, const Protocol *protocol) {
    Report *report = &study->report;
    const Variant *focus = report->focus;
    Contender pair[] = {{.command = study_command(study, focus, focus->copy ? focus->plain : focus->annotated)},
                        {.command = study_command(study, experiment, experiment->annotated)}};
    compare_paired(report->arena, pair, COUNT_OF(pair), 0, protocol, experiment->name);
    if (pair[0].failure)
        fail("at %s, the annotated program %s", focus->name, pair[0].failure);
    size_t rounds = pair[1].seconds.count;
    if (!pair[1].failure && rounds < FEWEST_PAIRS) // too few for ranks, so the interval is Student's
        pair[1].ratio = layout_ratio(pair[1].seconds.items, pair[0].seconds.items, rounds, rounds);
    return pair[1];
}

// One run shows what the rest will cost. The first score is measured whatever that is.
static Contender time_within_budget(Experiment *study, Variant *experiment, size_t position) {
    Protocol protocol = study_protocol(study, 1);
    if (!isfinite(study->request.budget))
        return time_score(study, experiment, &protocol);
    Command command = study_command(study, experiment, experiment->annotated);
    Run probe = command_measure(&command, false);
    const char *failure = run_failure(study->report.arena, &command, &probe);
    double focus = study->report.focus->seconds, left = study->deadline - monotonic_seconds();
    bool is_glaring = probe.cpu_seconds > GLARING_RATIO * focus;
    if (failure || (position && (probe.seconds + focus) * (is_glaring ? GLARING_ROUNDS : FEWEST_PAIRS) > left))
        return (Contender){.failure = failure ? failure : OVER_BUDGET};
    protocol.warm_up = 0;
    protocol.budget = fmax(left / (double)(study->scores.count - position), 1e-3);
    if (is_glaring) {
        Protocol brief = protocol;
        brief.required_rounds = GLARING_ROUNDS;
        Contender result = time_score(study, experiment, &brief);
        if (result.failure || ratio_verdict(result.ratio) == VERDICT_SLOWER)
            return result;
    }
    return time_score(study, experiment, &protocol);
}

static void measure_score(Experiment *study, size_t position) {
    Report *report = &study->report;
    PlannedScore *score = &study->scores.items[position];
    Variant *experiment = score->variant;
    if (position && study_affordable_runs(study, 1) < (size_t)2 * STUDY_FEWEST_RUNS)
        experiment->failure = OVER_BUDGET;
    else
        study_build_experiment(study, experiment, &score->flags);
    experiment->has_same_code = !experiment->failure && !experiment->copy &&
                                hash_code(experiment->annotated) == hash_code(report->focus->annotated);
    if (experiment->failure || experiment->has_same_code)
        return;
    report_prepare_samples(report, experiment);
    Contender result = time_within_budget(study, experiment, position);
    if ((experiment->failure = result.failure))
        return;
    experiment->ratio = result.ratio;
    experiment->seconds = study_processor_seconds(report->arena, &result);
    bool has_marks = false; // only the gaps between marks need these samples
    for (size_t i = 0; i < report->regions.count; i++)
        has_marks |= report->regions.items[i]->is_marked;
    if (has_marks && !experiment->copy && ratio_verdict(experiment->ratio) == VERDICT_SLOWER)
        study_collect_samples(study, experiment);
}

void study_measure_first_score(Experiment *study) {
    Report *report = &study->report;
    for (size_t i = 0; i < COUNT_OF(PASS_EXPERIMENTS); i++)
        plan_score(study, PASS_EXPERIMENTS[i].name, PASS_EXPERIMENTS[i].flags,
                   split_words(report->arena, PASS_EXPERIMENTS[i].flags),
                   PASS_EXPERIMENTS[i].prior * share_of_pass(report, PASS_EXPERIMENTS[i].pass));
    add_decision_experiments(study);
    qsort(study->scores.items, study->scores.count, sizeof *study->scores.items, most_promising_first);
    measure_score(study, 0);
}

void study_measure_other_scores(Experiment *study) {
    for (size_t position = 1; position < study->scores.count; position++) {
        progress_show("scoring", (double)position / (double)study->scores.count);
        measure_score(study, position);
    }
    progress_show(NULL, 0);
}
