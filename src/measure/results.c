// What a benchmark found: means, failures, regressions and warnings, and their tables for people.
#include "measure/measure.h"

#include <math.h>
#include <string.h>

bool benchmark_is_ranked(const Benchmark *benchmark, size_t workload, size_t configuration) {
    const Contender *contenders = benchmark->outcomes[workload].contenders;
    return !contenders[configuration].failure && !contenders[benchmark->reference].failure;
}

double contender_counter(const Contender *contender, Counter counter) {
    Arena arena = {0};
    VECTOR(double) values = {0};
    for (size_t i = 0; i < contender->runs.count; i++)
        if (!isnan(contender->runs.items[i].counters[counter]))
            PUSH(&arena, values, contender->runs.items[i].counters[counter]);
    double median = median_of(values.items, values.count);
    arena_free(&arena);
    return median;
}

double contender_peak_bytes(const Contender *contender) {
    double peak = NAN;
    for (size_t i = 0; i < contender->runs.count; i++)
        peak = fmax(peak, contender->runs.items[i].peak_bytes);
    return peak;
}

double contender_system_seconds(const Contender *contender) {
    double sum = 0;
    for (size_t i = 0; i < contender->runs.count; i++)
        sum += contender->runs.items[i].system_seconds;
    return contender->runs.count ? sum / (double)contender->runs.count : NAN;
}

double contender_user_seconds(const Contender *contender) {
    double sum = 0;
    for (size_t i = 0; i < contender->runs.count; i++)
        sum += contender->runs.items[i].cpu_seconds - contender->runs.items[i].system_seconds;
    return contender->runs.count ? sum / (double)contender->runs.count : NAN;
}

TimeUnit benchmark_time_unit(const Benchmark *benchmark) {
    static const TimeUnit UNITS[] = {{"ms", 1e3, 2}, {"s", 1, 3}, {"us", 1e6, 0}};
    return UNITS[benchmark->time_unit];
}

ConfigurationSummary benchmark_summary(const Benchmark *benchmark, size_t configuration) {
    ConfigurationSummary sums = {0};
    Ratio *ratios = NEW_ARRAY(benchmark->arena, Ratio, benchmark->workloads.count);
    for (size_t i = 0; i < benchmark->workloads.count; i++) {
        if (!benchmark_is_ranked(benchmark, i, configuration))
            continue;
        const Outcome *outcome = &benchmark->outcomes[i];
        const Build *build = &outcome->builds[configuration], *reference = &outcome->builds[benchmark->reference];
        ratios[sums.programs++] = outcome->contenders[configuration].ratio;
        sums.code += log(build->code_bytes / reference->code_bytes);
        sums.compile_time += log(build->compile_seconds / reference->compile_seconds);
        sums.compiler_memory += log(build->compiler_peak_bytes / reference->compiler_peak_bytes);
    }
    double count = (double)sums.programs;
    return (ConfigurationSummary){sums.programs, ratio_geometric_mean(ratios, sums.programs), exp(sums.code / count),
                                  exp(sums.compile_time / count), exp(sums.compiler_memory / count)};
}

// What a check has to say of one program in one configuration, or NULL.
typedef const char *Check(const Benchmark *benchmark, size_t workload, size_t configuration);

static Strings collect(const Benchmark *benchmark, Check *check) {
    Strings messages = {0};
    for (size_t program = 0; program < benchmark->workloads.count; program++) {
        for (size_t i = 0; i < benchmark->configurations.count; i++) {
            const char *message = check(benchmark, program, i);
            if (message)
                PUSH(benchmark->arena, messages,
                     arena_format(benchmark->arena, "%s, %s: %s", benchmark->workloads.items[program].name,
                                  benchmark->configurations.items[i].name, message));
        }
    }
    return messages;
}

static const char *check_failure(const Benchmark *benchmark, size_t workload, size_t configuration) {
    return benchmark->outcomes[workload].contenders[configuration].failure;
}

static const char *check_regression(const Benchmark *benchmark, size_t workload, size_t index) {
    const Configuration *configuration = &benchmark->configurations.items[index];
    if (configuration->role != ROLE_BASELINE || !benchmark_is_ranked(benchmark, workload, index) ||
        !benchmark_is_ranked(benchmark, workload, configuration->twin))
        return NULL;
    const Contender *contenders = benchmark->outcomes[workload].contenders;
    Ratio ratio = contender_ratio(&contenders[configuration->twin], &contenders[index], &benchmark->protocol);
    if (!(ratio.low > 1 + benchmark->tolerance))
        return NULL;
    return arena_format(benchmark->arena, "the new build takes %.3f times as long (%.3f to %.3f)", ratio.estimate,
                        ratio.low, ratio.high);
}

// These say that something other than what was meant may have been timed, so they come before the doubts about noise.
static const char *check_subject(const Benchmark *benchmark, size_t workload, size_t index) {
    if (!benchmark_is_ranked(benchmark, workload, index) || benchmark->configurations.items[index].role == ROLE_CONTROL)
        return NULL;
    const Outcome *outcome = &benchmark->outcomes[workload];
    const Contender *contender = &outcome->contenders[index];
    size_t failed = 0;
    for (size_t i = 0; i < contender->runs.count; i++)
        failed += contender->runs.items[i].status != 0;
    if (outcome->builds[index].doubt)
        return outcome->builds[index].doubt;
    if (failed)
        return arena_format(benchmark->arena, "%zu of %zu runs exited with a status other than 0", failed,
                            contender->runs.count);
    if (contender->prints_otherwise && !contender->fixture.parameters.count)
        return index == benchmark->reference ? "prints something different from run to run"
                                             : "prints something different from the reference";
    if (contender->ran_alone && index == benchmark->reference)
        return "the setups differ, so the commands ran one after another, and drift of the machine does not cancel";
    return NULL;
}

static const char *check_doubts(const Benchmark *benchmark, size_t workload, size_t index) {
    if (!benchmark_is_ranked(benchmark, workload, index))
        return NULL;
    const Outcome *outcome = &benchmark->outcomes[workload];
    const Contender *contender = &outcome->contenders[index];
    size_t runs = contender->seconds.count, outliers = outlier_count(contender->seconds.items, runs);
    bool is_control = benchmark->configurations.items[index].role == ROLE_CONTROL;
    if (is_control && ratio_verdict(contender->ratio) != VERDICT_SAME)
        return "the reference differs from itself, so distrust differences of that size";
    if (outcome->builds[index].copy && !strcmp(benchmark_verdict(benchmark, workload, index), "same bytes"))
        return "it is the same bytes as the reference; does the build use CC and CFLAGS?";
    if (benchmark->simulates && !is_control && !outcome->builds[index].is_simulated)
        return "Valgrind could not run it";
    if (index == benchmark->reference && median_of(contender->seconds.items, runs) < 0.003)
        return "a run takes under 3 ms, much of which is the start of a process";
    if (outliers * 5 > runs)
        return arena_format(benchmark->arena, "%zu of %zu runs are outliers; is the machine busy?", outliers, runs);
    if (index == benchmark->reference && !outcome->is_precise)
        return arena_format(benchmark->arena, "after %zu rounds an interval is still wider than %g%% each way", runs,
                            benchmark->protocol.precision * 100);
    return NULL;
}

Strings benchmark_failures(const Benchmark *benchmark) { return collect(benchmark, check_failure); }
Strings benchmark_regressions(const Benchmark *benchmark) { return collect(benchmark, check_regression); }

Strings benchmark_warnings(const Benchmark *benchmark) {
    Strings warnings = collect(benchmark, check_subject);
    words_append(benchmark->arena, &warnings, collect(benchmark, check_doubts));
    return warnings;
}

static void number_cell(Table *table, double value, int decimals) {
    if (isnan(value))
        table_cell(table, "-");
    else
        table_cell(table, "%.*f", decimals, value);
}

static void ratio_cells(Table *table, Ratio ratio, bool is_reference) {
    number_cell(table, ratio.estimate, 3);
    if (is_reference || isnan(ratio.low))
        table_cell(table, "-");
    else
        table_cell(table, "%.3f-%.3f", ratio.low, ratio.high);
}

static const char *verdict_of(const Benchmark *benchmark, size_t configuration, Ratio ratio) {
    return configuration == benchmark->reference ? "reference"
           : isnan(ratio.estimate)               ? "not ranked"
           : isnan(ratio.low)                    ? "too few runs"
                                                 : verdict_name(ratio_verdict(ratio));
}

static bool has_same_arguments(const Command *left, const Command *right) {
    for (size_t i = 1; i < left->arguments.count && left->arguments.count == right->arguments.count; i++)
        if (strcmp(left->arguments.items[i], right->arguments.items[i]) != 0)
            return false;
    return left->arguments.count == right->arguments.count && words_equal(left->environment, right->environment);
}

static bool runs_alike(const Contender *left, const Contender *right) {
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (!words_equal(left->fixture.hooks[hook], right->fixture.hooks[hook]))
            return false;
    return has_same_arguments(&left->command, &right->command);
}

const char *benchmark_verdict(const Benchmark *benchmark, size_t workload, size_t index) {
    const Outcome *outcome = &benchmark->outcomes[workload];
    size_t reference = benchmark->reference;
    Role role = benchmark->configurations.items[index].role;
    if (!benchmark_is_ranked(benchmark, workload, index))
        return "not ranked";
    bool is_same = index != reference && role != ROLE_CONTROL && outcome->builds[index].digest &&
                   outcome->builds[index].digest == outcome->builds[reference].digest &&
                   (benchmark->configurations.items[reference].role != ROLE_GIVEN ||
                    runs_alike(&outcome->contenders[index], &outcome->contenders[reference]));
    return is_same ? "same bytes" : verdict_of(benchmark, index, outcome->contenders[index].ratio);
}

static void start_row(Table *table, const Benchmark *benchmark, size_t workload, size_t configuration) {
    table_row(table);
    table_cell(table, "%s", benchmark->workloads.items[workload].name);
    table_cell(table, "%s", benchmark->configurations.items[configuration].name);
}

static void add_time_row(Table *table, const Benchmark *benchmark, size_t workload, size_t index) {
    const Contender *contender = &benchmark->outcomes[workload].contenders[index];
    const Build *build = &benchmark->outcomes[workload].builds[index];
    bool is_ranked = benchmark_is_ranked(benchmark, workload, index);
    Ratio ratio = is_ranked ? contender->ratio : (Ratio){NAN, NAN, NAN};
    start_row(table, benchmark, workload, index);
    number_cell(table, is_ranked ? median_of(contender->seconds.items, contender->seconds.count) * 1e3 : NAN, 2);
    ratio_cells(table, ratio, index == benchmark->reference);
    number_cell(table, build->code_bytes, 0);
    number_cell(table, build->compile_seconds, 2);
    double peak = contender_peak_bytes(contender), floor = benchmark->peak_floor * 1.1;
    if (peak <= floor)
        table_cell(table, "<%.1f", floor / 1e6);
    else
        number_cell(table, peak / 1e6, 1);
    table_cell(table, "%s", benchmark_verdict(benchmark, workload, index));
}

static void add_spread_row(Table *table, const Benchmark *benchmark, size_t workload, size_t index) {
    if (!benchmark_is_ranked(benchmark, workload, index))
        return;
    const Contender *contender = &benchmark->outcomes[workload].contenders[index];
    Spread spread = spread_of(contender->seconds.items, contender->seconds.count);
    const double seconds[] = {spread.mean,
                              spread.deviation,
                              spread.least,
                              spread.most,
                              contender_user_seconds(contender),
                              contender_system_seconds(contender)};
    TimeUnit unit = benchmark_time_unit(benchmark);
    start_row(table, benchmark, workload, index);
    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        number_cell(table, seconds[i] * unit.per_second, unit.decimals);
    table_cell(table, "%zu", contender->seconds.count);
}

static bool was_counted(const Benchmark *benchmark, Counter counter) {
    for (size_t i = 0; i < benchmark->workloads.count; i++)
        if (!isnan(contender_counter(&benchmark->outcomes[i].contenders[benchmark->reference], counter)))
            return true;
    return false;
}

static void add_counter_row(Table *table, const Benchmark *benchmark, size_t workload, size_t index) {
    if (!benchmark_is_ranked(benchmark, workload, index))
        return;
    start_row(table, benchmark, workload, index);
    for (Counter counter = 0; counter <= COUNTER_BRANCH_MISSES; counter++)
        number_cell(table, contender_counter(&benchmark->outcomes[workload].contenders[index], counter), 0);
}

static void add_simulation_row(Table *table, const Benchmark *benchmark, size_t workload, size_t index) {
    const Build *build = &benchmark->outcomes[workload].builds[index];
    if (!build->is_simulated)
        return;
    start_row(table, benchmark, workload, index);
    number_cell(table, build->simulation.instructions, 0);
    number_cell(table, build->simulation.branches, 0);
    number_cell(table, build->simulation.branch_misses, 0);
    number_cell(table, build->simulation.cache_misses, 0);
}

enum { WORST_FUNCTIONS = 10, BEST_FUNCTIONS = 5 };

static void add_function_rows(Table *table, const Benchmark *benchmark, size_t workload, size_t index) {
    const Build *builds = benchmark->outcomes[workload].builds, *reference = &builds[benchmark->reference];
    if (!builds[index].is_simulated || !reference->is_simulated)
        return;
    FunctionChanges changes = compare_functions(table->arena, &builds[index].simulation, &reference->simulation);
    for (size_t i = 0; i < changes.count; i++) {
        FunctionChange change = changes.items[i];
        if (change.instructions > change.reference ? i >= WORST_FUNCTIONS : i + BEST_FUNCTIONS < changes.count)
            continue;
        start_row(table, benchmark, workload, index);
        table_cell(table, "%s", change.name);
        number_cell(table, change.instructions, 0);
        number_cell(table, change.reference, 0);
        number_cell(table, 100 * (change.instructions - change.reference) / reference->simulation.instructions, 2);
    }
}

static void render_rows(const Benchmark *benchmark, const char *heading,
                        void (*add)(Table *, const Benchmark *, size_t, size_t), TableStyle style, Text *out) {
    Table table = {.arena = benchmark->arena};
    table_heading(&table, arena_format(table.arena, "program|configuration|%s", heading));
    for (size_t program = 0; program < benchmark->workloads.count; program++)
        for (size_t i = 0; i < benchmark->configurations.count; i++)
            add(&table, benchmark, program, i);
    text_add(out, out->length ? "\n" : "");
    table_render(&table, style, out);
}

static void render_means(const Benchmark *benchmark, TableStyle style, Text *out) {
    Table table = {.arena = benchmark->arena};
    table_heading(&table,
                  "geometric mean|programs|run time|95% interval|code size|compile time|compiler memory|verdict");
    for (size_t i = 0; i < benchmark->configurations.count; i++) {
        ConfigurationSummary summary = benchmark_summary(benchmark, i);
        table_row(&table);
        table_cell(&table, "%s", benchmark->configurations.items[i].name);
        table_cell(&table, "%zu/%zu", summary.programs, benchmark->workloads.count);
        ratio_cells(&table, summary.time, i == benchmark->reference);
        number_cell(&table, summary.code, 3);
        number_cell(&table, summary.compile_time, 2);
        number_cell(&table, summary.compiler_memory, 2);
        table_cell(&table, "%s", verdict_of(benchmark, i, summary.time));
    }
    text_add(out, "\n");
    table_render(&table, style, out);
}

static void render_messages(const char *kind, Strings messages, TableStyle style, Text *out) {
    for (size_t i = 0; i < messages.count; i++) {
        text_format(out, "%s%s%s: ", i ? "" : "\n", style == TABLE_MARKDOWN ? "- " : "", kind);
        text_add_escaped(out, style, messages.items[i]);
        text_add(out, "\n");
    }
}

static Strings missing_counters(const Benchmark *benchmark) {
    Strings notes = {0};
    const char *names = NULL;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (!was_counted(benchmark, counter))
            names = names ? arena_format(benchmark->arena, "%s, %s", names, COUNTER_NAMES[counter])
                          : COUNTER_NAMES[counter];
    if (names && benchmark_summary(benchmark, benchmark->reference).programs)
        PUSH(benchmark->arena, notes,
             arena_format(benchmark->arena, "PAPI cannot count %s on this machine%s", names,
                          benchmark->simulates ? "" : "; --simulate gives Valgrind's counts"));
    return notes;
}

void benchmark_render(const Benchmark *benchmark, TableStyle style, Text *out) {
    render_rows(benchmark, "median ms|ratio|95% interval|code bytes|compile s|peak MB|verdict", add_time_row, style,
                out);
    render_rows(benchmark,
                arena_format(benchmark->arena, "mean %s|deviation|min|max|user|system|runs",
                             benchmark_time_unit(benchmark).symbol),
                add_spread_row, style, out);
    if (was_counted(benchmark, COUNTER_CYCLES) || was_counted(benchmark, COUNTER_INSTRUCTIONS))
        render_rows(benchmark, "cycles in user mode|instructions|branch misses", add_counter_row, style, out);
    if (benchmark->simulates)
        render_rows(benchmark, "simulated instructions|branches|branch misses|L1 misses", add_simulation_row, style,
                    out);
    if (benchmark->simulates && benchmark->configurations.count > 1u + benchmark->has_control)
        render_rows(benchmark, "function|instructions|in the reference|% of its run", add_function_rows, style, out);
    if (benchmark->workloads.count > 1)
        render_means(benchmark, style, out);
    render_messages("note", missing_counters(benchmark), style, out);
    render_messages("warning", benchmark_warnings(benchmark), style, out);
    render_messages("failed", benchmark_failures(benchmark), style, out);
    render_messages("regression", benchmark_regressions(benchmark), style, out);
}
