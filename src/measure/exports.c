// A benchmark's results for other programs. What was not measured is null or empty, never zero.
#include "measure/measure.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

typedef struct Figure {
    const char *name;
    double value;
} Figure;

typedef VECTOR(Figure) Figures;

// The numbers of one program in one configuration; JSON and CSV give the same ones under the same names.
static Figures figures_of(const Benchmark *benchmark, size_t workload, size_t index) {
    static const Contender UNRANKED = {.ratio = {NAN, NAN, NAN}};
    const Outcome *outcome = &benchmark->outcomes[workload];
    const Contender *contender =
        benchmark_is_ranked(benchmark, workload, index) ? &outcome->contenders[index] : &UNRANKED;
    const Build *build = &outcome->builds[index];
    Simulation simulation = build->is_simulated ? build->simulation : (Simulation){NAN, NAN, NAN, .cache_misses = NAN};
    const Figure fixed[] = {{"runs", (double)contender->seconds.count},
                            {"outliers", (double)outlier_count(contender->seconds.items, contender->seconds.count)},
                            {"median_seconds", median_of(contender->seconds.items, contender->seconds.count)},
                            {"ratio", contender->ratio.estimate},
                            {"ratio_low", contender->ratio.low},
                            {"ratio_high", contender->ratio.high},
                            {"code_bytes", build->code_bytes},
                            {"compile_seconds", build->compile_seconds},
                            {"compiler_peak_bytes", build->compiler_peak_bytes},
                            {"peak_bytes", contender_peak_bytes(contender)},
                            {"simulated_instructions", simulation.instructions},
                            {"simulated_branches", simulation.branches},
                            {"simulated_branch_misses", simulation.branch_misses},
                            {"simulated_cache_misses", simulation.cache_misses}};
    Figures figures = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        PUSH(benchmark->arena, figures, fixed[i]);
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        PUSH(benchmark->arena, figures, ((Figure){COUNTER_NAMES[counter], contender_counter(contender, counter)}));
    Spread spread = spread_of(contender->seconds.items, contender->seconds.count);
    const Figure moments[] = {{"mean_seconds", spread.mean},
                              {"deviation_seconds", spread.deviation},
                              {"min_seconds", spread.least},
                              {"max_seconds", spread.most},
                              {"user_seconds", contender_user_seconds(contender)},
                              {"system_seconds", contender_system_seconds(contender)}};
    for (size_t i = 0; i < COUNT_OF(moments); i++)
        PUSH(benchmark->arena, figures, moments[i]);
    return figures;
}

static void add_strings(Arena *arena, cJSON *object, const char *name, Strings strings) {
    cJSON *array = cJSON_AddArrayToObject(object, name);
    for (size_t i = 0; i < strings.count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(valid_utf8(arena, strings.items[i])));
}

static void add_result(cJSON *result, const Benchmark *benchmark, size_t workload, size_t index) {
    const Contender *contender = &benchmark->outcomes[workload].contenders[index];
    json_add_text(result, "program", benchmark->workloads.items[workload].name);
    json_add_text(result, "configuration", benchmark->configurations.items[index].name);
    json_add_text(result, "verdict", benchmark_verdict(benchmark, workload, index));
    json_add_text(result, "failure", contender->failure);
    Figures figures = figures_of(benchmark, workload, index);
    for (size_t i = 0; i < figures.count; i++)
        cJSON_AddNumberToObject(result, figures.items[i].name, figures.items[i].value); // cJSON prints NAN as null
    cJSON *seconds = cJSON_AddArrayToObject(result, "seconds");
    for (size_t i = 0; i < contender->seconds.count; i++)
        cJSON_AddItemToArray(seconds, cJSON_CreateNumber(contender->seconds.items[i]));
    const Build *build = &benchmark->outcomes[workload].builds[index];
    cJSON *functions = build->is_simulated ? cJSON_AddObjectToObject(result, "simulated_functions") : NULL;
    for (size_t i = 0; functions && i < build->simulation.functions.count; i++) {
        const FunctionCount *function = build->simulation.functions.items[i];
        cJSON_AddNumberToObject(functions, valid_utf8(benchmark->arena, function->name), function->instructions);
    }
}

static void add_mean(cJSON *mean, const Benchmark *benchmark, size_t index) {
    ConfigurationSummary summary = benchmark_summary(benchmark, index);
    json_add_text(mean, "configuration", benchmark->configurations.items[index].name);
    add_strings(benchmark->arena, mean, "command", benchmark->configurations.items[index].command);
    cJSON_AddNumberToObject(mean, "programs", (double)summary.programs);
    cJSON_AddNumberToObject(mean, "ratio", summary.time.estimate);
    cJSON_AddNumberToObject(mean, "ratio_low", summary.time.low);
    cJSON_AddNumberToObject(mean, "ratio_high", summary.time.high);
    cJSON_AddNumberToObject(mean, "code_ratio", summary.code);
    cJSON_AddNumberToObject(mean, "compile_time_ratio", summary.compile_time);
    cJSON_AddNumberToObject(mean, "compiler_memory_ratio", summary.compiler_memory);
}

void benchmark_write_json(const Benchmark *benchmark, const char *path) {
    cJSON *document = document_create("hunch-bench", 2);
    json_add_text(document, "reference", benchmark->configurations.items[benchmark->reference].name);
    json_add_text(document, "clock", benchmark->protocol.uses_cpu_time ? "cpu" : "wall");
    cJSON_AddNumberToObject(document, "layouts", (double)MAXIMUM(benchmark->protocol.layouts, 1));
    cJSON_AddNumberToObject(document, "peak_bytes_floor", benchmark->peak_floor);
    cJSON *results = cJSON_AddArrayToObject(document, "results"), *means = cJSON_AddArrayToObject(document, "means");
    for (size_t program = 0; program < benchmark->workloads.count; program++)
        for (size_t i = 0; i < benchmark->configurations.count; i++)
            add_result(json_append_object(results), benchmark, program, i);
    for (size_t i = 0; i < benchmark->configurations.count; i++)
        add_mean(json_append_object(means), benchmark, i);
    add_strings(benchmark->arena, document, "warnings", benchmark_warnings(benchmark));
    add_strings(benchmark->arena, document, "regressions", benchmark_regressions(benchmark));
    document_write(path, document);
}

void benchmark_write_csv(const Benchmark *benchmark, const char *path) {
    Table table = {.arena = benchmark->arena};
    table_heading(&table, "program|configuration|verdict|failure");
    Figures figures = figures_of(benchmark, 0, 0);
    for (size_t i = 0; i < figures.count; i++)
        table_cell(&table, "%s", figures.items[i].name);
    for (size_t program = 0; program < benchmark->workloads.count; program++) {
        for (size_t index = 0; index < benchmark->configurations.count; index++) {
            const char *failure = benchmark->outcomes[program].contenders[index].failure;
            table_row(&table);
            table_cell(&table, "%s", benchmark->workloads.items[program].name);
            table_cell(&table, "%s", benchmark->configurations.items[index].name);
            table_cell(&table, "%s", benchmark_verdict(benchmark, program, index));
            table_cell(&table, "%s", failure ? failure : "");
            figures = figures_of(benchmark, program, index);
            for (size_t i = 0; i < figures.count; i++) {
                double value = figures.items[i].value;
                table_cell(&table, "%s", isnan(value) ? "" : arena_format(table.arena, "%.12g", value));
            }
        }
    }
    Text text = {0};
    table_render(&table, TABLE_CSV, &text);
    file_write(path, text.data, text.length);
    text_free(&text);
}

void benchmark_write_markdown(const Benchmark *benchmark, const char *path) {
    Text text = {0};
    benchmark_render(benchmark, TABLE_MARKDOWN, &text);
    file_write(path, text.data, text.length);
    text_free(&text);
}

static void add_repetitions(cJSON *entries, const char *name, const Contender *contender) {
    for (size_t i = 0; i < contender->runs.count; i++) {
        cJSON *entry = json_append_object(entries);
        json_add_text(entry, "name", name);
        json_add_text(entry, "run_name", name);
        json_add_text(entry, "run_type", "iteration");
        cJSON_AddNumberToObject(entry, "repetitions", (double)contender->runs.count);
        cJSON_AddNumberToObject(entry, "repetition_index", (double)i);
        cJSON_AddNumberToObject(entry, "threads", 1);
        cJSON_AddNumberToObject(entry, "iterations", 1);
        cJSON_AddNumberToObject(entry, "real_time", contender->runs.items[i].seconds * 1e3);
        cJSON_AddNumberToObject(entry, "cpu_time", contender->runs.items[i].cpu_seconds * 1e3);
        json_add_text(entry, "time_unit", "ms");
    }
}

void benchmark_write_google_json(const Benchmark *benchmark, const char *path) {
    cJSON *document = cJSON_CreateObject(), *context = cJSON_AddObjectToObject(document, "context");
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S+00:00", gmtime(&(time_t){time(NULL)}));
    json_add_text(context, "date", date);
    json_add_text(context, "executable", "hunch bench");
    cJSON_AddNumberToObject(context, "num_cpus", (double)sysconf(_SC_NPROCESSORS_ONLN));
    cJSON_AddNumberToObject(context, "json_schema_version", 1);
    cJSON *entries = cJSON_AddArrayToObject(document, "benchmarks");
    for (size_t program = 0; program < benchmark->workloads.count; program++)
        for (size_t i = 0; i < benchmark->configurations.count; i++)
            if (benchmark_is_ranked(benchmark, program, i))
                add_repetitions(entries,
                                arena_format(benchmark->arena, "%s/%s", benchmark->workloads.items[program].name,
                                             benchmark->configurations.items[i].name),
                                &benchmark->outcomes[program].contenders[i]);
    document_write(path, document);
}
