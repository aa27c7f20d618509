// hunch bench: compares the run time of configurations and compilers.
#include "arguments.h"
#include "hunch/driver.h"

#include <string.h>
#include <unistd.h>

static const char HELP[] =
    "usage: hunch bench [options] FILE... [-- ARGUMENTS]\n"
    "       hunch bench [options] --suite SUITE.json\n"
    "Builds a program in several ways, checks that the builds print the same, and times them in pairs.\n"
    "\n"
    "  hunch bench decode.c -lm --against 'gcc -O2' -- picture.png\n"
    "\n"
    "What to compare (-I, -D, -l and the like go to every compiler; -O and --OPTION=VALUE go to hunch alone):\n"
    "  --config NAME=FLAGS    a hunch configuration (default: hunch=-O2)\n"
    "  --against COMMAND      another compiler with its flags\n"
    "                         a bare -fprofile-use in either makes a training run first\n"
    "  --reference NAME       what ratios are over (default: the first --against, else the first configuration)\n"
    "  --no-control           leave out the run of the reference against itself\n"
    "  --suite FILE           programs and configurations from a JSON file\n"
    "  --only NAME            only this program of the suite; may be repeated\n"
    "  --stdin FILE           the program's standard input\n"
    "How to measure:\n"
    "  --precision PERCENT    stop when every interval is this tight (default 1)\n"
    "  --budget SECONDS       or after this long, for each program (default 10)\n"
    "  --rounds N             run exactly N rounds instead (6 to 2000)\n"
    "  --warm-up N            rounds that are not recorded (default 1)\n"
    "  --timeout SECONDS      a run that takes longer has hung (default 60)\n"
    "  --cpu-time             compare processor time instead of elapsed time\n"
    "  --time-sliced          run a round's builds together on one core, so that all meet the same noise; for\n"
    "                         programs of one thread that write no files. It implies --cpu-time\n"
    "  --ignore-output        do not compare what the builds print\n"
    "  --simulate             add repeatable counts from Valgrind\n"
    "  --parallel-build       build on all cores, and leave compile time unmeasured\n"
    "  --seed N               for the order of the runs\n"
    "Results ('-' is standard output):\n"
    "  --json FILE, --csv FILE, --markdown FILE, --google-json FILE\n"
    "  --save-baseline DIR    keep the executables\n"
    "  --baseline DIR         time the kept executables too, and fail on a significant regression\n"
    "  --tolerance PERCENT    a slowdown up to this is no regression (default 2)\n"
    "\n"
    "The exit status is 1 if a build fails, crashes, hangs, prints something different or has regressed.\n";

typedef struct Request {
    Arena *arena;
    Arguments arguments;
    Benchmark benchmark;
    Workload workload; // from the command line
    Strings configurations, rivals, hunch_flags, selection;
    const char *suite, *json, *csv, *markdown, *google_json, *new_baseline;
} Request;

static bool take_benchmark_option(Request *request) {
    Benchmark *benchmark = &request->benchmark;
    Arguments *arguments = &request->arguments;
    if (take_value(arguments, "--timeout"))
        benchmark->timeout = number_between(arguments, 0.001, 1e6);
    else if (take_value(arguments, "--tolerance"))
        benchmark->tolerance = number_between(arguments, 0, 1000) / 100;
    else if (take_flag(arguments, "--simulate"))
        benchmark->simulates = true;
    else if (take_flag(arguments, "--no-control"))
        benchmark->has_control = false;
    else if (take_flag(arguments, "--parallel-build"))
        benchmark->jobs = (size_t)MAXIMUM(sysconf(_SC_NPROCESSORS_ONLN), 2);
    else
        return take_protocol_option(arguments, &benchmark->protocol);
    return true;
}

static bool take_text_option(Request *request) {
    const struct {
        const char *name, **single;
        Strings *list;
    } options[] = {{"--config", NULL, &request->configurations},
                   {"--against", NULL, &request->rivals},
                   {"--only", NULL, &request->selection},
                   {"--reference", &request->benchmark.reference_name, NULL},
                   {"--baseline", &request->benchmark.baseline_path, NULL},
                   {"--save-baseline", &request->new_baseline, NULL},
                   {"--stdin", &request->workload.input_path, NULL},
                   {"--suite", &request->suite, NULL},
                   {"--json", &request->json, NULL},
                   {"--csv", &request->csv, NULL},
                   {"--markdown", &request->markdown, NULL},
                   {"--google-json", &request->google_json, NULL}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!take_value(&request->arguments, options[i].name))
            continue;
        if (options[i].list)
            PUSH(request->arena, *options[i].list, request->arguments.value);
        else
            *options[i].single = request->arguments.value;
        return true;
    }
    return false;
}

static void take_compiler_argument(Request *request) {
    Workload *workload = &request->workload;
    const char *word = *request->arguments.next++;
    bool is_linked = starts_with(word, "-l") || starts_with(word, "-L") || starts_with(word, "-Wl,");
    bool is_hunchs = starts_with(word, "--") || starts_with(word, "-O");
    if (is_among(word, "-o -c -S -E"))
        fail_usage("hunch bench builds and runs executables of its own, so %s does not apply", word);
    Strings *list = *word != '-' ? &workload->sources
                    : is_linked  ? &workload->link_flags
                    : is_hunchs  ? &request->hunch_flags
                                 : &workload->flags;
    PUSH(request->arena, *list, word);
    if (is_among(word, "-I -D -U -L -l -include -isystem -iquote")) {
        if (request->arguments.next == request->arguments.end)
            fail_usage("%s needs a value", word);
        PUSH(request->arena, *list, *request->arguments.next++);
    }
}

static void select_workloads(Request *request) {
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
        PUSH(request->arena, benchmark->workloads, all[found]);
    }
}

static void add_workloads(Request *request) {
    Workload *workload = &request->workload;
    if (request->suite) {
        if (workload->sources.count || workload->flags.count || workload->link_flags.count ||
            workload->arguments.count || workload->input_path)
            fail_usage("with --suite, a program's files, flags and arguments come from the suite file");
        benchmark_read_suite(&request->benchmark, request->suite);
    } else {
        if (!workload->sources.count)
            fail_usage("no input files; try 'hunch bench --help'");
        for (size_t i = 0; i < workload->sources.count; i++)
            if (!file_exists(workload->sources.items[i]))
                fail("cannot find '%s'", workload->sources.items[i]);
        if (workload->input_path && !file_exists(workload->input_path))
            fail("cannot find '%s'", workload->input_path);
        workload->name = path_with_extension(request->arena, path_base_name(workload->sources.items[0]), "");
        workload->training_arguments = workload->arguments;
        PUSH(request->arena, request->benchmark.workloads, *workload);
    }
    if (request->selection.count)
        select_workloads(request);
}

static void add_hunch_configuration(Request *request, const char *text) {
    Arena *arena = request->arena;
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

static void add_configurations(Request *request) {
    Benchmark *benchmark = &request->benchmark;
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

static void write_results(const Request *request) {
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

int command_bench(int count, char **arguments) {
    Arena arena = {0};
    Request request = {.arena = &arena, .arguments = {arguments, arguments + count}};
    Benchmark *benchmark = &request.benchmark;
    *benchmark = (Benchmark){.arena = &arena,
                             .protocol = DEFAULT_PROTOCOL,
                             .timeout = 60,
                             .tolerance = 0.02,
                             .jobs = 1,
                             .has_control = true};
    while (request.arguments.next < request.arguments.end && !take_flag(&request.arguments, "--")) {
        if (take_flag(&request.arguments, "--help") || take_flag(&request.arguments, "-h")) {
            fputs(HELP, stdout);
            arena_free(&arena);
            return 0;
        }
        if (!take_benchmark_option(&request) && !take_text_option(&request))
            take_compiler_argument(&request);
    }
    while (request.arguments.next < request.arguments.end)
        PUSH(&arena, request.workload.arguments, *request.arguments.next++);

    add_workloads(&request);
    add_configurations(&request);
    benchmark_run(benchmark);
    write_results(&request);
    bool failed = benchmark_failures(benchmark).count || benchmark_regressions(benchmark).count;
    if (request.new_baseline)
        benchmark_save_baseline(benchmark, request.new_baseline);
    arena_free(&arena);
    return failed ? EXIT_BAD_INPUT : 0;
}
