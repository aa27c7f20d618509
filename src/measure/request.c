// A benchmark as a user asks for it: which programs and configurations it has, and where its results go.
#include "measure/measure.h"

#include <string.h>

static void select_workloads(BenchRequest *request) {
    Benchmark *benchmark = &request->benchmark;
    const Workload *all = benchmark->workloads.items;
    size_t count = benchmark->workloads.count;
    memset(&benchmark->workloads, 0, sizeof benchmark->workloads);
    for (size_t i = 0; i < request->selection.count; i++) {
        size_t found = 0;
        while (found < count && strcmp(all[found].name, request->selection.items[i]) != 0)
            found++;
        if (found == count)
            fail_usage("the suite has no program named '%s'", request->selection.items[i]);
        PUSH(request->benchmark.arena, benchmark->workloads, all[found]);
    }
}

static void add_workloads(BenchRequest *request) {
    Workload *workload = &request->workload;
    if (workload->input_path && !file_exists(workload->input_path))
        fail("cannot find '%s'", workload->input_path);
    if (request->commands.count) {
        if (request->suite || workload->sources.count || workload->project.steps.count || workload->flags.count ||
            workload->arguments.count || request->configurations.count || request->rivals.count ||
            request->hunch_flags.count || request->new_baseline || request->benchmark.baseline_path)
            fail_usage("--command compares what is already built, and goes with nothing that builds");
        workload->name = "commands";
        PUSH(request->benchmark.arena, request->benchmark.workloads, *workload);
    } else if (workload->project.steps.count && !request->suite) {
        workload->training_arguments = workload->arguments;
        PUSH(request->benchmark.arena, request->benchmark.workloads, *workload);
    } else if (request->suite) {
        if (workload->sources.count || workload->flags.count || workload->link_flags.count ||
            workload->project.steps.count || workload->arguments.count || workload->input_path)
            fail_usage("with --suite, a program's files, flags and arguments come from the suite file");
        benchmark_read_suite(&request->benchmark, request->suite);
    } else {
        if (!workload->sources.count)
            fail_usage("no input files; try 'hunch bench --help'");
        for (size_t i = 0; i < workload->sources.count; i++)
            if (!file_exists(workload->sources.items[i]))
                fail("cannot find '%s'", workload->sources.items[i]);
        workload->name = path_with_extension(request->benchmark.arena, path_base_name(workload->sources.items[0]), "");
        workload->training_arguments = workload->arguments;
        PUSH(request->benchmark.arena, request->benchmark.workloads, *workload);
    }
    if (request->selection.count)
        select_workloads(request);
}

static void add_hunch_configuration(BenchRequest *request, const char *text) {
    Arena *arena = request->benchmark.arena;
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || *text == '-')
        fail_usage("--config needs NAME=FLAGS, such as fast=-O3, not '%s'", text);
    Strings flags = {0}, own = split_words(arena, equals + 1);
    for (size_t i = 0; i < request->hunch_flags.count; i++)
        PUSH(arena, flags, request->hunch_flags.items[i]);
    for (size_t i = 0; i < own.count; i++)
        PUSH(arena, flags, own.items[i]);
    benchmark_add_configuration(&request->benchmark, arena_string(arena, text, (size_t)(equals - text)), NULL, flags);
}

static void add_command(Benchmark *benchmark, const char *text) {
    size_t length = strcspn(text, "= ");
    bool is_named = length && text[length] == '=';
    const char *name = is_named ? arena_string(benchmark->arena, text, length) : text;
    benchmark_add_configuration(benchmark, name, is_named ? text + length + 1 : text, (Strings){0});
    LAST(benchmark->configurations).role = ROLE_GIVEN;
}

static void add_configurations(BenchRequest *request) {
    Benchmark *benchmark = &request->benchmark;
    for (size_t i = 0; i < request->commands.count; i++)
        add_command(benchmark, request->commands.items[i]);
    bool has_level = false, wants_default = !request->configurations.count && !benchmark->configurations.count;
    for (size_t i = 0; i < request->hunch_flags.count; i++)
        has_level |= starts_with(request->hunch_flags.items[i], "-O");
    if (request->hunch_flags.count && !wants_default && !request->configurations.count)
        fail_usage("'%s' would apply to no configuration; add --config", request->hunch_flags.items[0]);
    for (size_t i = 0; i < request->rivals.count; i++)
        benchmark_add_configuration(benchmark, request->rivals.items[i], request->rivals.items[i], (Strings){0});
    for (size_t i = 0; i < request->configurations.count; i++)
        add_hunch_configuration(request, request->configurations.items[i]);
    if (wants_default)
        add_hunch_configuration(request, has_level ? "hunch=" : "hunch=-O2");
}

static void write_results(const BenchRequest *request) {
    const Benchmark *benchmark = &request->benchmark;
    const char *paths[] = {request->json, request->csv, request->markdown, request->google_json};
    FILE *stream = stdout;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !strcmp(paths[i], "-"))
            stream = stderr;
    Text text = {0};
    benchmark_render(benchmark, TABLE_TERMINAL, &text);
    fputs(text.data, stream);
    if (request->markdown) {
        text.length = 0;
        benchmark_render(benchmark, TABLE_MARKDOWN, &text);
        file_write(request->markdown, text.data, text.length);
    }
    text_free(&text);
    if (request->json)
        benchmark_write_json(benchmark, request->json);
    if (request->csv)
        benchmark_write_csv(benchmark, request->csv);
    if (request->google_json)
        benchmark_write_google_json(benchmark, request->google_json);
}

bool benchmark_carry_out(BenchRequest *request) {
    Benchmark *benchmark = &request->benchmark;
    add_workloads(request);
    add_configurations(request);
    benchmark_run(benchmark);
    write_results(request);
    bool has_failed = benchmark_failures(benchmark).count || benchmark_regressions(benchmark).count;
    if (request->new_baseline)
        benchmark_save_baseline(benchmark, request->new_baseline);
    return !has_failed;
}
