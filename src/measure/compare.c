// Paired runs. A shared machine changes speed in phases of seconds, so only runs close in time can be compared.
#include "measure/measure.h"

#include <math.h>
#include <unistd.h>

const Protocol DEFAULT_PROTOCOL = {.warm_up = 1,
                                   .fewest_rounds = 12,
                                   .most_rounds = 500,
                                   .required_rounds = FEWEST_PAIRS,
                                   .precision = 0.01,
                                   .budget = 10,
                                   .seed = 1};

typedef struct Comparison {
    Arena *arena;
    Contender *contenders;
    size_t count, reference;
    const Protocol *protocol;
    const char *label;
    const char **output_paths, **error_paths; // by contender
    size_t layout;                            // of this round
    bool has_expected;
    uint64_t expected; // the hash of the reference's first output
} Comparison;

void progress_show(const char *label, double fraction) {
    if (!isatty(STDERR_FILENO))
        return;
    Text line = {0};
    text_add(&line, "\r\033[K");
    if (label) {
        int filled = (int)(fmin(fraction, 1) * 24);
        text_format(&line, "[%.*s%*s] ", filled, "########################", 24 - filled, "");
        text_add_escaped(&line, TABLE_TERMINAL, label);
    }
    fprintf(stderr, "%.80s", line.data);
    text_free(&line);
}

static bool prints_as_expected(Comparison *comparison, size_t index) {
    const Protocol *protocol = comparison->protocol;
    if (protocol->ignores_output || protocol->shows_output || protocol->output_path)
        return true;
    uint64_t hash = hash_file(comparison->output_paths[index]);
    if (!comparison->has_expected)
        comparison->expected = hash;
    comparison->has_expected = true;
    return hash == comparison->expected;
}

static Command command_of(const Comparison *comparison, size_t index) {
    const Contender *contender = &comparison->contenders[index];
    const Protocol *protocol = comparison->protocol;
    Command command = comparison->layout ? contender->layouts.items[comparison->layout - 1] : contender->command;
    command.output_path = protocol->output_path ? protocol->output_path : comparison->output_paths[index];
    command.error_path = comparison->error_paths[index];
    command.shows_output = protocol->shows_output;
    return command;
}

// The first failure counts, and comes with what was written to standard error.
static void note_failure(Comparison *comparison, size_t index, const char *failure) {
    if (!failure || comparison->contenders[index].failure)
        return;
    comparison->contenders[index].failure = failure;
    show_last_lines(comparison->error_paths[index]);
}

static void run_hook(Comparison *comparison, size_t index, Hook hook) {
    Command command = command_of(comparison, index);
    note_failure(comparison, index,
                 fixture_run(comparison->arena, &comparison->contenders[index].fixture, hook, &command));
}

static void judge(Comparison *comparison, size_t index, Run run, bool is_recorded) {
    const Protocol *protocol = comparison->protocol;
    Contender *contender = &comparison->contenders[index];
    Run judged = run;
    judged.status = protocol->ignores_failure ? 0 : run.status;
    note_failure(comparison, index, run_failure(comparison->arena, &contender->command, &judged));
    contender->prints_otherwise |= !contender->failure && !prints_as_expected(comparison, index);
    if (!contender->failure && contender->prints_otherwise && !protocol->tolerates_output)
        contender->failure = index == comparison->reference ? "prints something different from run to run"
                                                            : "prints something different from the reference";
    run_hook(comparison, index, HOOK_CONCLUDE);
    if (is_recorded && !contender->failure) {
        PUSH(comparison->arena, contender->runs, run);
        PUSH(comparison->arena, contender->seconds,
             fmax(protocol->uses_cpu_time ? run.cpu_seconds : run.seconds, 1e-6));
    }
}

// Returns whether the contender is fit to run.
static bool prepare(Comparison *comparison, size_t index) {
    if (!comparison->contenders[index].failure)
        run_hook(comparison, index, HOOK_PREPARE);
    return !comparison->contenders[index].failure;
}

static void run_once(Comparison *comparison, size_t index, bool is_recorded) {
    if (!prepare(comparison, index))
        return;
    Command command = command_of(comparison, index);
    judge(comparison, index, command_measure(&command, true), is_recorded);
}

static void run_together(Comparison *comparison, const size_t *order) {
    Arena arena = {0};
    VECTOR(Command) commands = {0};
    for (size_t i = 0; i < comparison->count; i++)
        if (prepare(comparison, order[i]))
            PUSH(&arena, commands, command_of(comparison, order[i]));
    Run *runs = NEW_ARRAY(&arena, Run, commands.count);
    commands_measure_together(commands.items, commands.count, runs);
    for (size_t i = 0; i < comparison->count; i++) {
        if (comparison->contenders[order[i]].failure)
            continue;
        runs->seconds = runs->cpu_seconds; // the elapsed time is that of them all
        judge(comparison, order[i], *runs++, true);
    }
    arena_free(&arena);
}

Ratio contender_ratio(const Contender *contender, const Contender *reference, const Protocol *protocol) {
    size_t count = MINIMUM(contender->seconds.count, reference->seconds.count);
    if (protocol->layouts > 1)
        return layout_ratio(contender->seconds.items, reference->seconds.items, count, protocol->layouts);
    Ratio ratio = paired_ratio(contender->seconds.items, reference->seconds.items, count);
    return count < FEWEST_PAIRS ? (Ratio){ratio.estimate, NAN, NAN} : ratio;
}

// Returns the widest interval, as a fraction of its estimate.
static double update_ratios(Comparison *comparison) {
    const Contender *reference = &comparison->contenders[comparison->reference];
    double widest = 0;
    for (size_t i = 0; i < comparison->count && !reference->failure; i++) {
        Contender *contender = &comparison->contenders[i];
        if (contender->failure)
            continue;
        contender->ratio = contender_ratio(contender, reference, comparison->protocol);
        widest = fmax(widest, sqrt(contender->ratio.high / contender->ratio.low) - 1);
    }
    return widest;
}

// The very first run is the reference's, since its output is what the others must print.
static void run_round(Comparison *comparison, size_t *order, Random *random, bool is_first) {
    for (size_t i = 0; i < comparison->count; i++) {
        size_t other = is_first ? i : random_below(random, i + 1);
        order[i] = order[other];
        order[other] = (comparison->reference + i) % comparison->count;
    }
    if (comparison->protocol->is_time_sliced)
        run_together(comparison, order);
    else
        for (size_t i = 0; i < comparison->count; i++)
            run_once(comparison, order[i], true);
}

static double budget_of(const Protocol *protocol) {
    return protocol->fewest_rounds == protocol->most_rounds ? INFINITY : protocol->budget;
}

static void run_interleaved(Comparison *comparison) {
    const Protocol *protocol = comparison->protocol;
    const Contender *reference = &comparison->contenders[comparison->reference];
    double start = monotonic_seconds();
    for (size_t round = 0; round < protocol->warm_up; round++)
        for (size_t i = 0; i < comparison->count && !reference->failure; i++)
            run_once(comparison, (comparison->reference + i) % comparison->count, false);

    Random random = {protocol->seed};
    size_t *order = NEW_ARRAY(comparison->arena, size_t, comparison->count);
    size_t required = MAXIMUM(protocol->required_rounds, protocol->layouts);
    size_t next_look = MAXIMUM(protocol->fewest_rounds, required);
    for (size_t rounds = 1; rounds <= protocol->most_rounds && !reference->failure; rounds++) {
        comparison->layout = (rounds - 1) % MAXIMUM(protocol->layouts, 1);
        run_round(comparison, order, &random, rounds == 1 && !protocol->warm_up);
        double spent = (monotonic_seconds() - start) / budget_of(protocol);
        progress_show(comparison->label, fmax(spent, (double)rounds / (double)protocol->most_rounds));
        if (spent >= 1 && rounds >= required)
            break;
        // The rule for stopping looks at the width alone, and seldom, so that it does not hunt for a difference.
        if (rounds >= next_look) {
            if (update_ratios(comparison) <= protocol->precision)
                break;
            next_look = rounds + rounds / 3;
        }
    }
}

// Every run of one contender, in its share of the budget.
static void run_alone(Comparison *comparison, size_t index) {
    const Protocol *protocol = comparison->protocol;
    Contender *contender = &comparison->contenders[index];
    contender->ran_alone = true;
    run_hook(comparison, index, HOOK_SETUP);
    double end = monotonic_seconds() + budget_of(protocol) / (double)comparison->count;
    for (size_t round = 0; round < protocol->warm_up; round++)
        run_once(comparison, index, false);
    for (size_t rounds = 0; rounds < protocol->most_rounds && !contender->failure &&
                            (rounds < protocol->required_rounds || monotonic_seconds() < end);
         rounds++)
        run_once(comparison, index, true);
    run_hook(comparison, index, HOOK_CLEANUP);
}

// One contender's setup may undo another's, unless they are the same.
static bool share_their_setup(const Comparison *comparison) {
    const Fixture *first = &comparison->contenders[0].fixture;
    for (size_t i = 1; i < comparison->count; i++) {
        const Fixture *next = &comparison->contenders[i].fixture;
        bool has_hooks = first->hooks[HOOK_SETUP].count || first->hooks[HOOK_CLEANUP].count;
        if (!words_equal(first->hooks[HOOK_SETUP], next->hooks[HOOK_SETUP]) ||
            !words_equal(first->hooks[HOOK_CLEANUP], next->hooks[HOOK_CLEANUP]) ||
            (has_hooks && !words_equal(first->environment, next->environment)))
            return false;
    }
    return true;
}

// Once in each directory where something runs. If it fails, so do all that run there.
static void run_shared_hook(Comparison *comparison, Hook hook, const bool *takes_part) {
    Map outcomes = {0}; // by directory
    for (size_t i = 0; i < comparison->count; i++) {
        for (size_t layout = 0; takes_part[i] && layout <= comparison->contenders[i].layouts.count; layout++) {
            comparison->layout = layout;
            Command command = command_of(comparison, i);
            const char *directory = command.directory ? command.directory : ".";
            const char *failure = map_get(&outcomes, directory);
            if (!failure) {
                failure = fixture_run(comparison->arena, &comparison->contenders[i].fixture, hook, &command);
                map_put(comparison->arena, &outcomes, directory, (void *)(failure ? failure : ""));
            }
            note_failure(comparison, i, failure && *failure ? failure : NULL);
        }
    }
    comparison->layout = 0;
}

bool compare_paired(Arena *arena, Contender *contenders, size_t count, size_t reference, const Protocol *protocol,
                    const char *label) {
    Comparison comparison = {arena, contenders, count, reference, protocol, .label = label};
    comparison.output_paths = NEW_ARRAY(arena, const char *, count);
    comparison.error_paths = NEW_ARRAY(arena, const char *, count);
    bool *takes_part = NEW_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        comparison.output_paths[i] = temporary_path(arena, ".out");
        comparison.error_paths[i] = temporary_path(arena, ".err");
        takes_part[i] = !contenders[i].failure;
    }
    progress_show(label, 0);
    if (share_their_setup(&comparison)) {
        run_shared_hook(&comparison, HOOK_SETUP, takes_part);
        run_interleaved(&comparison);
        run_shared_hook(&comparison, HOOK_CLEANUP, takes_part);
    } else {
        for (size_t i = 0; i < count && !contenders[reference].failure; i++) {
            progress_show(label, (double)i / (double)count);
            if (takes_part[(reference + i) % count])
                run_alone(&comparison, (reference + i) % count);
        }
    }
    for (size_t i = 0; i < count; i++)
        path_remove(comparison.output_paths[i]);
    progress_show(NULL, 0);
    return update_ratios(&comparison) <= protocol->precision;
}
