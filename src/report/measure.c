// The runs of a report: exact counts once, and then the levels against each other.
#include "study.h"

#include <math.h>

enum { COUNTING_SLOWDOWN = 20 };
#define LEVEL_SHARE 0.15 // of the budget
#define SAMPLING_SHARE 0.1
#define LONGEST_TICK 0.01 // of a Linux kernel, in seconds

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

double study_processor_seconds(Arena *arena, const Contender *contender) {
    double *seconds = NEW_ARRAY(arena, double, contender->runs.count);
    for (size_t i = 0; i < contender->runs.count; i++)
        seconds[i] = contender->runs.items[i].cpu_seconds;
    return median_of(seconds, contender->runs.count);
}

// The faster a build is, the fewer samples its timed runs leave. A program that blocks the signal leaves none.
void study_collect_samples(Experiment *study, const Variant *variant) {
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
        level->seconds = study_processor_seconds(report->arena, &contenders[i]);
        study_collect_samples(study, level);
    }
}
