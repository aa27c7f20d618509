// Results in the shapes of hyperfine's exports, for the scripts that read those. Times are in seconds.
#include "measure/measure.h"

#include <math.h>

typedef struct ExportRow {
    const char *name;
    const Contender *contender;
    Spread spread;
} ExportRow;
typedef VECTOR(ExportRow) ExportRows;

static const char *const FIGURE_NAMES[] = {"mean", "stddev", "median", "user", "system", "min", "max"};

static double figure(const ExportRow *row, size_t index) {
    const Contender *contender = row->contender;
    const double values[COUNT_OF(FIGURE_NAMES)] = {row->spread.mean,
                                                   row->spread.deviation,
                                                   median_of(contender->seconds.items, contender->seconds.count),
                                                   contender_user_seconds(contender),
                                                   contender_system_seconds(contender),
                                                   row->spread.least,
                                                   row->spread.most};
    return values[index];
}

static ExportRows rows_of(const Benchmark *benchmark) {
    ExportRows rows = {0};
    for (size_t program = 0; program < benchmark->workloads.count; program++) {
        for (size_t i = 0; i < benchmark->configurations.count; i++) {
            const Configuration *configuration = &benchmark->configurations.items[i];
            const Contender *contender = &benchmark->outcomes[program].contenders[i];
            if (configuration->role == ROLE_CONTROL || !benchmark_is_ranked(benchmark, program, i))
                continue;
            const char *name = benchmark->workloads.count == 1
                                   ? configuration->name
                                   : arena_format(benchmark->arena, "%s/%s", benchmark->workloads.items[program].name,
                                                  configuration->name);
            PUSH(benchmark->arena, rows,
                 ((ExportRow){name, contender, spread_of(contender->seconds.items, contender->seconds.count)}));
        }
    }
    return rows;
}

void benchmark_write_hyperfine_json(const Benchmark *benchmark, const char *path) {
    cJSON *document = cJSON_CreateObject(), *results = cJSON_AddArrayToObject(document, "results");
    ExportRows rows = rows_of(benchmark);
    for (size_t r = 0; r < rows.count; r++) {
        const Contender *contender = rows.items[r].contender;
        cJSON *result = json_append_object(results);
        json_add_text(result, "command", rows.items[r].name);
        for (size_t i = 0; i < COUNT_OF(FIGURE_NAMES); i++)
            cJSON_AddNumberToObject(result, FIGURE_NAMES[i], figure(&rows.items[r], i));
        cJSON_AddItemToObject(result, "times",
                              cJSON_CreateDoubleArray(contender->seconds.items, (int)contender->seconds.count));
        cJSON *codes = cJSON_AddArrayToObject(result, "exit_codes");
        for (size_t i = 0; i < contender->runs.count; i++)
            cJSON_AddItemToArray(codes, cJSON_CreateNumber(contender->runs.items[i].status));
        ParameterValues bindings = contender->fixture.parameters;
        cJSON *parameters = bindings.count ? cJSON_AddObjectToObject(result, "parameters") : NULL;
        for (size_t i = 0; i < bindings.count; i++)
            json_add_text(parameters, valid_utf8(benchmark->arena, bindings.items[i].name), bindings.items[i].value);
    }
    document_write(path, document);
}

static void write_table(const Table *table, TableStyle style, const char *path) {
    Text text = {0};
    table_render(table, style, &text);
    file_write(path, text.data, text.length);
    text_free(&text);
}

void benchmark_write_hyperfine_csv(const Benchmark *benchmark, const char *path) {
    Table table = {.arena = benchmark->arena};
    ExportRows rows = rows_of(benchmark);
    table_heading(&table, "command");
    for (size_t i = 0; i < COUNT_OF(FIGURE_NAMES); i++)
        table_cell(&table, "%s", FIGURE_NAMES[i]);
    for (size_t i = 0; rows.count && i < rows.items[0].contender->fixture.parameters.count; i++)
        table_cell(&table, "parameter_%s", rows.items[0].contender->fixture.parameters.items[i].name);
    for (size_t r = 0; r < rows.count; r++) {
        table_row(&table);
        table_cell(&table, "%s", rows.items[r].name);
        for (size_t i = 0; i < COUNT_OF(FIGURE_NAMES); i++) {
            double value = figure(&rows.items[r], i);
            table_cell(&table, "%s", isnan(value) ? "" : arena_format(table.arena, "%.9f", value));
        }
        ParameterValues bindings = rows.items[r].contender->fixture.parameters;
        for (size_t i = 0; i < bindings.count; i++)
            table_cell(&table, "%s", bindings.items[i].value);
    }
    write_table(&table, TABLE_CSV, path);
}

void benchmark_write_hyperfine_markdown(const Benchmark *benchmark, const char *path) {
    Table table = {.arena = benchmark->arena};
    TimeUnit unit = benchmark_time_unit(benchmark);
    ExportRows rows = rows_of(benchmark);
    double fastest = INFINITY;
    for (size_t r = 0; r < rows.count; r++)
        fastest = fmin(fastest, rows.items[r].spread.mean);
    table_heading(&table, replace_all(table.arena, "Command|Mean [@]|Min [@]|Max [@]|Relative", "@", unit.symbol));
    for (size_t r = 0; r < rows.count; r++) {
        Spread spread = rows.items[r].spread;
        table_row(&table);
        table_cell(&table, "%s", rows.items[r].name);
        table_cell(&table, "%.*f%s", unit.decimals, spread.mean * unit.per_second,
                   isnan(spread.deviation)
                       ? ""
                       : arena_format(table.arena, " ± %.*f", unit.decimals, spread.deviation * unit.per_second));
        table_cell(&table, "%.*f", unit.decimals, spread.least * unit.per_second);
        table_cell(&table, "%.*f", unit.decimals, spread.most * unit.per_second);
        table_cell(&table, "%.2f", spread.mean / fastest);
    }
    write_table(&table, TABLE_MARKDOWN, path);
}
