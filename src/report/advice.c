// Tries the changes that a user could make, and keeps those that measurably help.
#include "study.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_GAIN 0.01
#define WORTHWHILE_GAIN 0.05 // an interval that leaves room for this much has not ruled the change out
#define TRIAL_SHARE 0.2      // of the budget, and half as much again to confirm
enum { MOST_SITE_TRIALS = 2 };

static void propose(Experiment *study, const char *flags, const char *advice) {
    Report *report = &study->report;
    for (size_t i = 0; i < report->trials.count; i++)
        if (!strcmp(report->trials.items[i]->flags, flags))
            return;
    PUSH(report->arena, report->trials, arena_copy(report->arena, &(Variant){advice, .flags = flags}, sizeof(Variant)));
}

// The likeliest come first, since the budget may not reach the rest.
static void propose_all(Experiment *study, const Options *options) {
    Report *report = &study->report;
    Arena *arena = report->arena;
    if (study->profile.path && !options->predict.profile)
        propose(study, "-fprofile-use",
                "Build with a real profile: -fprofile-generate, a run, and then -fprofile-use.");
    if (study->file_count > 1 && !options->whole_program)
        propose(study, "-flto", "Compile and link with -flto, so that calls are inlined across files.");
    for (size_t i = 0, before = report->trials.count;
         i < report->opportunities.count && report->trials.count < before + MOST_SITE_TRIALS; i++) {
        const Opportunity *next = &report->opportunities.items[i];
        if (next->trial)
            propose(study, next->trial,
                    arena_format(arena, "%s:%u: %s", next->location.file, next->location.line, next->advice));
    }
    if (options->back.level < 3)
        propose(study, "-O3", "Compile with -O3, which spends more code on loops and calls.");
    if (!*last_among(&options->words, "-march=*"))
        propose(study, "-march=native",
                "Compile with -march=native, if the program runs only on machines like this one.");
}

static void time_trials(Experiment *study, Variant *const *trials, size_t count, double share) {
    Report *report = &study->report;
    Contender *contenders = NEW_ARRAY(report->arena, Contender, count + 1);
    contenders[0].command = study_command(study, report->focus, report->focus->plain);
    for (size_t i = 0; i < count; i++)
        contenders[i + 1] =
            (Contender){study_command(study, trials[i], trials[i]->annotated), .failure = trials[i]->failure};
    Protocol protocol = study_protocol(study, share);
    compare_paired(report->arena, contenders, count + 1, 0, &protocol, "trying changes");
    for (size_t i = 0; i < count; i++) {
        trials[i]->failure = contenders[0].failure ? contenders[0].failure : contenders[i + 1].failure;
        trials[i]->ratio = contenders[i + 1].ratio;
    }
}

bool report_trial_helps(const Variant *trial) {
    return !trial->failure && trial->ratio.high < 1 && trial->ratio.estimate < 1 - LEAST_GAIN;
}

const char *report_trial_text(const Variant *trial) {
    return trial->failure                                  ? trial->failure
           : report_trial_helps(trial)                     ? "helps"
           : ratio_verdict(trial->ratio) == VERDICT_SLOWER ? "slower"
                                                           : "no gain shown";
}

static int best_first(const void *left, const void *right) {
    const Variant *a = *(Variant *const *)left, *b = *(Variant *const *)right;
    double first = a->failure ? 1e9 : a->ratio.estimate + !report_trial_helps(a),
           second = b->failure ? 1e9 : b->ratio.estimate + !report_trial_helps(b);
    return first != second ? (first > second) - (first < second) : strcmp(a->flags, b->flags);
}

static void warn_of_noise(Experiment *study) {
    Report *report = &study->report;
    const char *remedy = study->request.protocol.is_time_sliced
                             ? ""
                             : ", or use --time-sliced if the program has one thread and writes no files";
    for (size_t i = 0; i < report->trials.count; i++) {
        const Variant *trial = report->trials.items[i];
        if (trial->failure || report_trial_helps(trial) || trial->ratio.low >= 1 - WORTHWHILE_GAIN)
            continue;
        PUSH(report->arena, report->warnings,
             arena_format(report->arena, "the runs vary too much to judge every change; raise --budget%s", remedy));
        return;
    }
}

void study_try_changes(Experiment *study) {
    Report *report = &study->report;
    Options options = study_options(study, report->focus->name, NULL);
    propose_all(study, &options);
    size_t affordable = study_affordable_runs(study, 1.5 * TRIAL_SHARE) / STUDY_FEWEST_RUNS, helpful = 0;
    for (size_t i = 0; i < report->trials.count; i++) {
        Variant *trial = report->trials.items[i];
        Strings flags = {0};
        bool uses_profile = !strcmp(trial->flags, "-fprofile-use");
        PUSH(report->arena, flags,
             uses_profile ? arena_format(report->arena, "-fprofile-use=%s", study->profile.path) : trial->flags);
        if (uses_profile)
            PUSH(report->arena, flags, "-Wno-missing-profile");
        progress_show("building the changes", (double)i / (double)report->trials.count);
        if (i > 1 && i + 1 >= affordable)
            trial->failure = OVER_BUDGET;
        else
            study_build_trial(study, trial, &flags);
    }
    if (!report->trials.count)
        return;
    time_trials(study, report->trials.items, report->trials.count, TRIAL_SHARE);
    qsort(report->trials.items, report->trials.count, sizeof(Variant *), best_first);
    // The best of several noisy figures flatters itself, so what is reported comes from fresh runs.
    while (helpful < report->trials.count && !report->trials.items[helpful]->failure &&
           report->trials.items[helpful]->ratio.estimate < 1 - LEAST_GAIN)
        helpful++;
    if (helpful)
        time_trials(study, report->trials.items, helpful, TRIAL_SHARE / 2);
    qsort(report->trials.items, report->trials.count, sizeof(Variant *), best_first);
    warn_of_noise(study);
}
