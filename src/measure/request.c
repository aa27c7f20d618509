// A benchmark as a user asks for it: which programs and configurations it has, and where its results go.
#include "measure/measure.h"

#include <string.h>

const BenchExport BENCH_EXPORTS[BENCH_EXPORT_COUNT] = {{"--json", benchmark_write_json},
                                                       {"--csv", benchmark_write_csv},
                                                       {"--markdown", benchmark_write_markdown},
                                                       {"--google-json", benchmark_write_google_json},
                                                       {"--export-json", benchmark_write_hyperfine_json},
                                                       {"--export-csv", benchmark_write_hyperfine_csv},
                                                       {"--export-markdown", benchmark_write_hyperfine_markdown}};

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
    if (request->commands.count) {
        Strings left = workload->flags.count        ? workload->flags
                       : request->hunch_flags.count ? request->hunch_flags
                                                    : workload->link_flags;
        if (left.count)
            fail_usage("'%s' is no option for --command; see 'hunch bench --help'", left.items[0]);
        if (workload->sources.count)
            fail_usage("'%s' stands alone; give each command as --command 'PROGRAM ARGUMENTS'",
                       workload->sources.items[0]);
        if (request->suite || workload->project.steps.count || workload->arguments.count ||
            request->configurations.count || request->rivals.count || request->benchmark.protocol.layouts > 1)
            fail_usage("--command compares what is already built, and goes with nothing that builds or links");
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
                fail("cannot find '%s'%s", workload->sources.items[i],
                     strchr(workload->sources.items[i], ' ') ? "; a command to time goes after --command" : "");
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
    Strings flags = {0}, own = words_split(arena, equals + 1);
    for (size_t i = 0; i < request->hunch_flags.count; i++)
        PUSH(arena, flags, request->hunch_flags.items[i]);
    for (size_t i = 0; i < own.count; i++)
        PUSH(arena, flags, own.items[i]);
    benchmark_add_configuration(&request->benchmark, arena_string(arena, text, (size_t)(equals - text)), NULL, flags);
}

static Strings bind_words(Arena *arena, Strings words, ParameterValues bindings) {
    Strings bound = {0};
    for (size_t i = 0; i < words.count; i++)
        PUSH(arena, bound, bind_parameters(arena, words.items[i], bindings));
    return bound;
}

// Of several hooks or names, which belongs to a command? `index` counts the commands once for each combination.
static const char *text_for(const BenchRequest *request, const char *option, Strings texts, size_t index,
                            size_t total) {
    if (texts.count > 1 && texts.count != request->commands.count && texts.count != total)
        fail_usage("%s is given %zu times; give it once, or once for each command", option, texts.count);
    return texts.count ? texts.items[index % texts.count] : NULL;
}

static Fixture make_fixture(const BenchRequest *request, ParameterValues bindings, size_t index, size_t total) {
    Arena *arena = request->benchmark.arena;
    Fixture fixture = {.environment = bind_words(arena, request->environment, bindings), .parameters = bindings};
    for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
        const char *text = text_for(request, HOOK_OPTIONS[hook], request->hooks[hook], index, total);
        if (text && *text)
            fixture.hooks[hook] = words_of_command(arena, HOOK_OPTIONS[hook], bind_parameters(arena, text, bindings));
    }
    return fixture;
}

static void add_command(BenchRequest *request, ParameterValues bindings, size_t index, size_t total) {
    Benchmark *benchmark = &request->benchmark;
    Arena *arena = benchmark->arena;
    const char *text = request->commands.items[index % request->commands.count];
    size_t length = strcspn(text, "= ");
    bool is_named = length && text[length] == '=';
    const char *name = is_named ? arena_string(arena, text, length) : text;
    const char *given = text_for(request, "--command-name", request->command_names, index, total);
    if (given && (request->command_names.count > 1 || index % request->commands.count == 0))
        name = given;
    bool is_own = given && request->command_names.count == total;
    name = is_own ? bind_parameters(arena, name, bindings) : bound_name(arena, name, bindings);
    text = bind_parameters(arena, is_named ? text + length + 1 : text, bindings);
    words_of_command(arena, "--command", text);
    benchmark_add_configuration(benchmark, name, text, (Strings){0});
    LAST(benchmark->configurations).role = ROLE_GIVEN;
    LAST(benchmark->configurations).fixture = make_fixture(request, bindings, index, total);
}

// With parameters, each program becomes one for each combination.
static void bind_workloads(BenchRequest *request, Combinations combinations) {
    Benchmark *benchmark = &request->benchmark;
    Arena *arena = benchmark->arena;
    const Workload *all = benchmark->workloads.items;
    size_t count = benchmark->workloads.count;
    memset(&benchmark->workloads, 0, sizeof benchmark->workloads);
    for (size_t i = 0; i < count * combinations.count; i++) {
        ParameterValues bindings = combinations.items[i % combinations.count];
        Workload workload = all[i / combinations.count];
        workload.name = bound_name(arena, workload.name, bindings);
        workload.flags = bind_words(arena, workload.flags, bindings);
        workload.arguments = bind_words(arena, workload.arguments, bindings);
        workload.training_arguments = bind_words(arena, workload.training_arguments, bindings);
        workload.fixture = make_fixture(request, bindings, 0, 1);
        PUSH(arena, benchmark->workloads, workload);
    }
}

static void add_configurations(BenchRequest *request) {
    Benchmark *benchmark = &request->benchmark;
    Combinations combinations = parameter_combinations(benchmark->arena, request->parameters);
    for (size_t i = 0, total = combinations.count * request->commands.count; i < total; i++)
        add_command(request, combinations.items[i / request->commands.count], i, total);
    if (!request->commands.count)
        bind_workloads(request, combinations);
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

static void protect_fixture(const char *output, const char *directory, const Fixture *fixture) {
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        refuse_to_overwrite(output, directory, fixture->hooks[hook]);
    refuse_to_overwrite(output, directory, fixture->environment);
}

static void protect_inputs(const BenchRequest *request, const char *output) {
    const Benchmark *benchmark = &request->benchmark;
    for (size_t i = 0; i < benchmark->workloads.count; i++) {
        const Workload *workload = &benchmark->workloads.items[i];
        const char *directory = workload->project.directory ? workload->project.directory : workload->directory;
        const char *files[] = {request->suite, workload->input_path,
                               benchmark->baseline_path
                                   ? arena_format(benchmark->arena, "%s/baseline.json", benchmark->baseline_path)
                                   : NULL};
        refuse_to_overwrite(output, NULL, (Strings){files, COUNT_OF(files), COUNT_OF(files)});
        refuse_to_overwrite(output, NULL, workload->project.inputs);
        refuse_to_overwrite(output, workload->build_directory, workload->sources);
        refuse_to_overwrite(output, workload->build_directory, workload->flags);
        refuse_to_overwrite(output, workload->build_directory, workload->link_flags);
        refuse_to_overwrite(output, directory, workload->arguments);
        refuse_to_overwrite(output, directory, workload->training_arguments);
        for (size_t step = 0; step < workload->project.steps.count; step++)
            refuse_to_overwrite(output, directory, workload->project.steps.items[step].words);
        protect_fixture(output, directory, &workload->fixture);
    }
    for (size_t i = 0; i < benchmark->configurations.count; i++) {
        refuse_to_overwrite(output, NULL, benchmark->configurations.items[i].command);
        protect_fixture(output, NULL, &benchmark->configurations.items[i].fixture);
    }
}

// Measuring takes a while, so what can be wrong with a file is found first.
static void check_files(BenchRequest *request) {
    Benchmark *benchmark = &request->benchmark;
    const char *outputs[BENCH_EXPORT_COUNT + 1] = {benchmark->protocol.output_path};
    memcpy(outputs + 1, request->exports, sizeof request->exports);
    check_outputs(outputs, COUNT_OF(outputs));
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        protect_inputs(request, outputs[i]);
    if (request->new_baseline && file_exists(request->new_baseline) &&
        !file_exists(arena_format(benchmark->arena, "%s/.", request->new_baseline)))
        fail("cannot keep a baseline in '%s': it is not a directory", request->new_baseline);
    Map kept = {0}; // a pipe can be read only once
    for (size_t i = 0; i < benchmark->workloads.count; i++) {
        const char **path = &benchmark->workloads.items[i].input_path;
        if (*path && !map_get(&kept, *path))
            map_put(benchmark->arena, &kept, *path, (void *)repeatable_input(benchmark->arena, *path));
        *path = *path ? map_get(&kept, *path) : NULL;
    }
}

static void write_results(const BenchRequest *request) {
    FILE *stream = stdout;
    for (size_t i = 0; i < BENCH_EXPORT_COUNT; i++)
        if (request->exports[i] && !strcmp(request->exports[i], "-"))
            stream = stderr;
    Text text = {0};
    benchmark_render(&request->benchmark, TABLE_TERMINAL, &text);
    fputs(text.data, stream);
    text_free(&text);
    for (size_t i = 0; i < BENCH_EXPORT_COUNT; i++)
        if (request->exports[i])
            BENCH_EXPORTS[i].write(&request->benchmark, request->exports[i]);
}

bool benchmark_carry_out(BenchRequest *request) {
    Benchmark *benchmark = &request->benchmark;
    add_workloads(request);
    add_configurations(request);
    check_files(request);
    benchmark_run(benchmark);
    write_results(request);
    bool has_failed = benchmark_failures(benchmark).count || benchmark_regressions(benchmark).count;
    if (request->new_baseline)
        benchmark_save_baseline(benchmark, request->new_baseline);
    return !has_failed;
}
