// Paired runs. A shared machine changes speed in phases of seconds, so only runs close in time can be compared.
#include "measure/measure.h"

#include <math.h>
#include <unistd.h>

const Protocol DEFAULT_PROTOCOL = {
    .warm_up = 1, .fewest_rounds = 12, .most_rounds = 500, .precision = 0.01, .budget = 10, .seed = 1};

typedef struct Comparison {
    Arena *arena;
    Contender *contenders;
    size_t count, reference;
    const Protocol *protocol;
    const char **output_paths; // by contender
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
    Arena arena = {0};
    size_t length;
    const char *output = file_read(&arena, comparison->output_paths[index], &length);
    uint64_t hash = hash_bytes(output, length);
    arena_free(&arena);
    if (!comparison->has_expected)
        comparison->expected = hash;
    comparison->has_expected = true;
    return hash == comparison->expected;
}

static Command command_of(const Comparison *comparison, size_t index) {
    Command command = comparison->contenders[index].command;
    command.output_path = comparison->output_paths[index];
    return command;
}

static void judge(Comparison *comparison, size_t index, Run run, bool is_recorded) {
    Contender *contender = &comparison->contenders[index];
    contender->failure = run_failure(comparison->arena, &contender->command, &run);
    if (!contender->failure && !comparison->protocol->ignores_output && !prints_as_expected(comparison, index))
        contender->failure = index == comparison->reference ? "prints something different from run to run"
                                                            : "prints something different from the reference";
    if (is_recorded && !contender->failure) {
        PUSH(comparison->arena, contender->runs, run);
        PUSH(comparison->arena, contender->seconds,
             fmax(comparison->protocol->uses_cpu_time ? run.cpu_seconds : run.seconds, 1e-6));
    }
}

static void run_once(Comparison *comparison, size_t index, bool is_recorded) {
    Command command = command_of(comparison, index);
    if (!comparison->contenders[index].failure)
        judge(comparison, index, command_measure(&command, true), is_recorded);
}

static void run_together(Comparison *comparison, const size_t *order) {
    Arena arena = {0};
    VECTOR(Command) commands = {0};
    for (size_t i = 0; i < comparison->count; i++)
        if (!comparison->contenders[order[i]].failure)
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

// Returns the widest interval, as a fraction of its estimate.
static double update_ratios(Comparison *comparison) {
    const Contender *reference = &comparison->contenders[comparison->reference];
    double widest = 0;
    for (size_t i = 0; i < comparison->count && !reference->failure; i++) {
        Contender *contender = &comparison->contenders[i];
        if (contender->failure)
            continue;
        contender->ratio = paired_ratio(contender->seconds.items, reference->seconds.items, reference->seconds.count);
        widest = fmax(widest, sqrt(contender->ratio.high / contender->ratio.low) - 1);
    }
    return widest;
}

static void run_round(Comparison *comparison, size_t *order, Random *random) {
    for (size_t i = 0; i < comparison->count; i++) {
        size_t other = random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    if (comparison->protocol->is_time_sliced)
        run_together(comparison, order);
    else
        for (size_t i = 0; i < comparison->count; i++)
            run_once(comparison, order[i], true);
}

bool compare_paired(Arena *arena, Contender *contenders, size_t count, size_t reference, const Protocol *protocol,
                    const char *label) {
    Comparison comparison = {arena, contenders, count, reference, protocol, NEW_ARRAY(arena, const char *, count),
                             false, 0};
    for (size_t i = 0; i < count; i++)
        comparison.output_paths[i] = temporary_path(arena, ".out");
    double budget = protocol->fewest_rounds == protocol->most_rounds ? INFINITY : protocol->budget;
    double start = monotonic_seconds();
    progress_show(label, 0);
    // The reference runs first, since its output is what the others must print.
    for (size_t round = 0; round < MAXIMUM(protocol->warm_up, 1); round++)
        for (size_t i = 0; i < count && !contenders[reference].failure; i++)
            run_once(&comparison, (reference + i) % count, false);

    Random random = {protocol->seed};
    size_t *order = NEW_ARRAY(arena, size_t, count), next_look = protocol->fewest_rounds;
    for (size_t rounds = 1; rounds <= protocol->most_rounds && !contenders[reference].failure; rounds++) {
        run_round(&comparison, order, &random);
        double spent = (monotonic_seconds() - start) / budget;
        progress_show(label, fmax(spent, (double)rounds / (double)protocol->most_rounds));
        if (spent >= 1 && rounds >= FEWEST_PAIRS)
            break;
        // The rule for stopping looks at the width alone, and seldom, so that it does not hunt for a difference.
        if (rounds >= next_look) {
            if (update_ratios(&comparison) <= protocol->precision)
                break;
            next_look = rounds + rounds / 3;
        }
    }
    progress_show(NULL, 0);
    return update_ratios(&comparison) <= protocol->precision;
}
