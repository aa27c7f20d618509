// The runs of a report: exact counts once, the levels against each other, and then one change at a time.
#include "study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNTING_SLOWDOWN = 20 };
#define LEVEL_SHARE 0.15 // of the budget
#define SAMPLING_SHARE 0.1
#define LONGEST_TICK 0.01 // of a Linux kernel, in seconds

static const struct {
    const char *name, *flags;
} PASS_EXPERIMENTS[] = {
    {"inlining", "--inline=none"},
    {"branch prediction", "--predict=backend"},
    {"prediction in context", "--disable-pass=predict-context"},
    {"promotion to SSA", "--disable-pass=promote"},
    {"constant folding", "--disable-pass=constants"},
    {"dead-code removal", "--disable-pass=dead-code"},
    {"CFG simplification", "--disable-pass=cfg"},
    {"value numbering", "--disable-pass=values"},
    {"switch dispatch", "--disable-pass=switches"},
    {"specialising", "--disable-pass=specialise"},
    {"splitting early exits", "--disable-pass=split"},
    {"guessing the targets of calls", "--disable-pass=targets"},
    {"inlining recursion", "--disable-pass=recursion"},
    {"splitting struct copies", "--disable-pass=copies"},
    {"joining byte stores", "--disable-pass=stores"},
    {"joining range tests", "--disable-pass=ranges"},
    {"simplifying library calls", "--disable-pass=library"},
    {"comparing first bytes in place", "--disable-pass=strings"},
    {"hot loops and cold functions", "--disable-pass=heat"},
    {"vectorization", "-Xbackend -fno-tree-vectorize"},
    {"unrolling", "--disable-pass=unroll -Xbackend --param=max-completely-peel-times=0"},
};

static double allowance(const Experiment *study, double share) {
    return fmax(fmin(share * study->request.budget, study->deadline - monotonic_seconds()), 1e-3);
}

Protocol study_protocol(const Experiment *study, double share) {
    Protocol protocol = study->request.protocol;
    protocol.budget = allowance(study, share);
    return protocol;
}

size_t study_affordable_runs(const Experiment *study, double share) {
    return (size_t)fmin(allowance(study, share) / fmax(study->report.focus->seconds, 1e-3), 1e9);
}

Command study_command(const Experiment *study, const Variant *variant, const char *executable) {
    Command command = study->request.command;
    if (variant->copy) {
        Command own = project_command(study->report.arena, study->request.project, variant->copy, study->request.run);
        command.directory = own.directory;
        command.arguments = own.arguments;
        command.arguments.items[0] = executable;
        return command;
    }
    command.arguments = (Strings){0};
    PUSH(study->report.arena, command.arguments, executable);
    for (size_t i = 0; i < study->request.command.arguments.count; i++)
        PUSH(study->report.arena, command.arguments, study->request.command.arguments.items[i]);
    return command;
}

static void count_branches(Experiment *study) {
    Arena *arena = study->report.arena;
    const char *directory = temporary_path(arena, "");
    directory_create(directory);
    const char *path = arena_format(arena, "%s/profile", path_absolute(arena, directory));
    progress_show("counting branches", 0);
    Variant counting = study_build_counting(study, path);
    Command command = study_command(study, &counting, counting.annotated);
    command.timeout *= COUNTING_SLOWDOWN;
    command.error_path = temporary_path(arena, ".txt");
    Run run = command_measure(&command, false);
    progress_show(NULL, 0);
    const char *failure = run_failure(arena, &command, &run);
    if (failure) {
        const char *complaint = file_try_read(arena, command.error_path, NULL);
        fprintf(stderr, "%.2000s", complaint ? complaint : "");
        fail("the program %s", failure);
    }
    if (file_exists(path)) // a program without branches or calls writes none
        study->profile = profile_read(arena, path);
}

static double median_processor_seconds(Arena *arena, const Contender *contender) {
    double *seconds = NEW_ARRAY(arena, double, contender->runs.count);
    for (size_t i = 0; i < contender->runs.count; i++)
        seconds[i] = contender->runs.items[i].cpu_seconds;
    return median_of(seconds, contender->runs.count);
}

// The faster a build is, the fewer samples its timed runs leave. A program that blocks the signal leaves none.
static void collect_samples(Experiment *study, const Variant *variant) {
    Command command = study_command(study, variant, variant->annotated);
    double spent = 0, allowed = fmin(study->request.samples * LONGEST_TICK,
                                     study->request.budget *
                                         (variant == study->report.focus ? SAMPLING_SHARE : SAMPLING_SHARE / 3));
    for (uint32_t count;
         (count = report_count_samples(&study->report, variant)) < study->request.samples && spent < allowed;) {
        progress_show("sampling", (double)count / study->request.samples);
        Run run = command_measure(&command, false);
        const char *failure = run_failure(study->report.arena, &command, &run);
        if (failure)
            fail("at %s, the annotated program %s", variant->name, failure);
        spent += MAXIMUM(run.cpu_seconds, run.seconds / 10); // a program may mostly sleep
    }
    progress_show(NULL, 0);
    report_read_samples(&study->report, variant);
}

// Unless the user chose them, the slowest levels are left out until the others can be timed within the budget.
static void drop_slow_levels(Experiment *study) {
    Report *report = &study->report;
    double total = 0;
    for (size_t i = 0; i < report->levels.count; i++) {
        Variant *level = report->levels.items[i];
        Command command = study_command(study, level, level->plain);
        total += (level == report->focus ? 2 : 1) * (level->seconds = command_measure(&command, false).seconds);
    }
    while (report->levels.count > 1 && total * STUDY_FEWEST_RUNS > 2.5 * LEVEL_SHARE * study->request.budget) {
        size_t slowest = report->focus->id == 0;
        for (size_t i = 0; i < report->levels.count; i++)
            if (i != report->focus->id && report->levels.items[i]->seconds > report->levels.items[slowest]->seconds)
                slowest = i;
        total -= report->levels.items[slowest]->seconds;
        PUSH(report->arena, report->warnings,
             arena_format(report->arena, "%s was " OVER_BUDGET "; raise --budget, or name it in --levels",
                          report->levels.items[slowest]->name));
        for (report->levels.count--; slowest < report->levels.count; slowest++)
            (report->levels.items[slowest] = report->levels.items[slowest + 1])->id = slowest;
    }
}

void study_measure_levels(Experiment *study) {
    Report *report = &study->report;
    count_branches(study);
    for (size_t i = 0; i < report->levels.count; i++) {
        progress_show("building the levels", (double)i / (double)report->levels.count);
        study_build_level(study, report->levels.items[i]);
    }
    if (!study->request.levels && isfinite(study->request.budget) && report->levels.count > 1)
        drop_slow_levels(study);
    size_t count = report->levels.count, reference = report->focus->id;
    Contender *contenders = NEW_ARRAY(report->arena, Contender, count + 1); // the last is the focus level, annotated
    for (size_t i = 0; i < count; i++) {
        report_prepare_samples(report, report->levels.items[i]);
        contenders[i].command = study_command(study, report->levels.items[i], report->levels.items[i]->plain);
    }
    contenders[count].command = study_command(study, report->focus, report->focus->annotated);
    Protocol protocol = study_protocol(study, LEVEL_SHARE);
    compare_paired(report->arena, contenders, count + 1, reference, &protocol, "timing the levels");
    for (size_t i = 0; i <= count; i++) {
        size_t index = (reference + i) % (count + 1);
        const char *failure = contenders[index].failure;
        if (failure)
            fail("at %s, the %s program %s%s", report->levels.items[index < count ? index : reference]->name,
                 index < count ? "plain" : "annotated", failure,
                 starts_with(failure, "prints") ? "; --ignore-output allows that" : "");
    }
    report->focus->overhead = contenders[count].ratio;
    for (size_t i = 0; i < count; i++) {
        Variant *level = report->levels.items[i];
        level->ratio = contenders[i].ratio;
        level->seconds = median_processor_seconds(report->arena, &contenders[i]);
        collect_samples(study, level);
    }
}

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

static void add_experiment(Experiment *study, const char *name, const char *shown_flags, Strings flags) {
    Report *report = &study->report;
    Variant *experiment = NEW(report->arena, Variant);
    *experiment = (Variant){.name = name, .flags = shown_flags, .id = report->levels.count + report->experiments.count};
    size_t expected = COUNT_OF(PASS_EXPERIMENTS) + study->request.decisions;
    progress_show("building the experiments", (double)report->experiments.count / (double)expected);
    size_t timed = 2; // this one and the reference
    for (size_t i = 0; i < report->experiments.count; i++)
        timed += !report->experiments.items[i]->failure && !report->experiments.items[i]->has_same_code;
    if (study_affordable_runs(study, 1) < timed * STUDY_FEWEST_RUNS)
        experiment->failure = OVER_BUDGET;
    else
        study_build_experiment(study, experiment, &flags);
    experiment->has_same_code = !experiment->failure && !experiment->copy &&
                                hash_code(experiment->annotated) == hash_code(report->focus->annotated);
    PUSH(report->arena, report->experiments, experiment);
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
        add_experiment(study,
                       arena_format(report->arena, "inlining '%s' at line %u", call->callee_name, call->location.line),
                       flag, (Strings){&flag, 1, 1});
        added++;
    }
}

void study_measure_scores(Experiment *study) {
    Report *report = &study->report;
    for (size_t i = 0; i < COUNT_OF(PASS_EXPERIMENTS); i++)
        add_experiment(study, PASS_EXPERIMENTS[i].name, PASS_EXPERIMENTS[i].flags,
                       split_words(report->arena, PASS_EXPERIMENTS[i].flags));
    add_decision_experiments(study);

    // All are annotated, the reference too, so that the samples show in which region a change is felt.
    Contender *contenders = NEW_ARRAY(report->arena, Contender, report->experiments.count + 1);
    contenders[0].command =
        study_command(study, report->focus, report->focus->copy ? report->focus->plain : report->focus->annotated);
    bool any_differs = false;
    for (size_t i = 0; i < report->experiments.count; i++) {
        const Variant *experiment = report->experiments.items[i];
        if ((contenders[i + 1].failure = experiment->has_same_code ? "needs no run" : experiment->failure))
            continue;
        contenders[i + 1].command = study_command(study, experiment, experiment->annotated);
        report_prepare_samples(report, experiment);
        any_differs = true;
    }
    Protocol protocol = study_protocol(study, 1);
    if (any_differs)
        compare_paired(report->arena, contenders, report->experiments.count + 1, 0, &protocol, "scoring");
    progress_show(NULL, 0);
    bool has_marks = false; // only the gaps between marks need these samples
    for (size_t i = 0; i < report->regions.count; i++)
        has_marks |= report->regions.items[i]->is_marked;
    if (contenders[0].failure)
        fail("at %s, the annotated program %s", report->focus->name, contenders[0].failure);
    for (size_t i = 0; i < report->experiments.count; i++) {
        Variant *experiment = report->experiments.items[i];
        if (experiment->has_same_code || (experiment->failure = contenders[i + 1].failure))
            continue;
        experiment->ratio = contenders[i + 1].ratio;
        experiment->seconds = median_processor_seconds(report->arena, &contenders[i + 1]);
        if (has_marks && !experiment->copy && ratio_verdict(experiment->ratio) == VERDICT_SLOWER)
            collect_samples(study, experiment);
    }
}
