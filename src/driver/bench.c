// hunch bench: compares the run time of configurations and compilers.
#include "arguments.h"
#include "measure/measure.h"

#include <string.h>
#include <unistd.h>

static const char HELP[] =
    "usage: hunch bench [options] FILE... [-- ARGUMENTS]\n"
    "       hunch bench [options] --project DIR --build COMMAND... --run COMMAND\n"
    "       hunch bench [options] --command NAME=COMMAND...\n"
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
    "  --command NAME=COMMAND a program that is already built, with its arguments; may be repeated\n" PROJECT_HELP
    "How to measure:\n"
    "  --layouts N            link each build in N ways (2 to 64), and put their spread into the interval\n"
    "  --precision PERCENT    stop when every interval is this tight (default 1)\n"
    "  --budget SECONDS       or after this long, for each program (default 10)\n"
    "  --rounds N             run exactly N rounds instead (6 to 2000)\n"
    "  --timeout SECONDS      a run that takes longer has hung (default 60)\n"
    "  --cpu-time             compare processor time instead of elapsed time\n"
    "  --time-sliced          run a round's builds together on one core, so that all meet the same noise; for\n"
    "                         programs of one thread that write no files. It implies --cpu-time\n"
    "  --ignore-output        do not compare what the builds print\n"
    "  --check-output         a --command that prints something else fails, as a build does\n"
    "  --simulate             add repeatable counts from Valgrind, and the functions in which they differ\n"
    "  --parallel-build       build on all cores, and leave compile time unmeasured\n"
    "  --seed N               for the order of the runs\n"
    "  --env NAME=VALUE       a variable for the measured programs; may be repeated\n";

static const char MORE_HELP[] =
    "As in hyperfine (the short forms go only with --command):\n"
    "  -w, --warmup N         rounds that are not recorded (default 1); also spelled --warm-up\n"
    "  -r, --runs N           exactly N rounds; -m, --min-runs N and -M, --max-runs N set limits\n"
    "  -s, --setup COMMAND    before all runs, and -c, --cleanup COMMAND after them\n"
    "  -p, --prepare COMMAND  before each run, and -C, --conclude COMMAND after it\n"
    "  -L, --parameter-list NAME A,B,...      measure with each value in place of {NAME}\n"
    "  -P, --parameter-scan NAME FIRST LAST   the same, in steps of -D, --parameter-step-size STEP\n"
    "  -n, --command-name NAME\n"
    "  -i, --ignore-failure   time a program whatever its exit status\n"
    "  --show-output          let the programs print; --output null|inherit|FILE and --input FILE redirect them\n"
    "  -u, --time-unit microsecond|millisecond|second\n"
    "  --export-json FILE, --export-csv FILE, --export-markdown FILE\n"
    "Results ('-' is standard output):\n"
    "  --json FILE, --csv FILE, --markdown FILE, --google-json FILE\n"
    "  --save-baseline DIR    keep the executables\n"
    "  --baseline DIR         time the kept executables too, and fail on a significant regression\n"
    "  --tolerance PERCENT    a slowdown up to this is no regression (default 2)\n"
    "\n"
    "The exit status is 1 if a build fails, crashes, hangs, prints something different or has regressed.\n";

static const struct {
    char letter;
    const char *name;
} SHORT_OPTIONS[] = {{'w', "--warmup"},
                     {'r', "--runs"},
                     {'m', "--min-runs"},
                     {'M', "--max-runs"},
                     {'s', "--setup"},
                     {'c', "--cleanup"},
                     {'p', "--prepare"},
                     {'C', "--conclude"},
                     {'L', "--parameter-list"},
                     {'P', "--parameter-scan"},
                     {'D', "--parameter-step-size"},
                     {'n', "--command-name"},
                     {'i', "--ignore-failure"},
                     {'u', "--time-unit"},
                     {'S', "--shell"},
                     {'N', "--shell=none"}};

// When nothing is compiled, -L, -D and the like are free to mean what they do in hyperfine.
static void spell_out_short_options(CommandLine *line) {
    Strings words = {0};
    for (size_t i = 0, values = 0; i < line->words.count; i++) {
        const char *word = line->words.items[i], *name = NULL;
        for (size_t k = 0; k < COUNT_OF(SHORT_OPTIONS) && !values && *word == '-'; k++)
            name = word[1] == SHORT_OPTIONS[k].letter ? SHORT_OPTIONS[k].name : name;
        word = !name ? word : word[2] ? arena_format(line->arena, "%s=%s", name, word + 2) : name;
        values = values                              ? values - 1
                 : !strcmp(word, "--parameter-list") ? 2
                 : !strcmp(word, "--parameter-scan") ? 3
                                                     : 0;
        PUSH(line->arena, words, word);
    }
    line->words = words;
}

static BenchParameters take_parameters(CommandLine *line) {
    const char *step = line_take_value(line, "--parameter-step-size", NULL);
    BenchParameters parameters = {0};
    Strings rest = {0};
    bool has_scan = false;
    for (size_t i = 0; i < line->words.count; i++) {
        const char **word = &line->words.items[i];
        bool is_scan = !strcmp(*word, "--parameter-scan");
        if (!is_scan && strcmp(*word, "--parameter-list") != 0) {
            PUSH(line->arena, rest, *word);
            continue;
        }
        if ((i += is_scan ? 3 : 2) >= line->words.count)
            fail_usage("%s needs %s", *word, is_scan ? "NAME FIRST LAST" : "NAME A,B,...");
        PUSH(line->arena, parameters,
             is_scan ? parameter_scan(line->arena, word[1], word[2], word[3], step)
                     : parameter_list(line->arena, word[1], word[2]));
        has_scan |= is_scan;
    }
    if (step && !has_scan)
        fail_usage("--parameter-step-size goes with --parameter-scan");
    line->words = rest;
    return parameters;
}

static void take_rounds(CommandLine *line, Protocol *protocol) {
    protocol->warm_up = (size_t)line_take_number(line, "--warmup", (double)protocol->warm_up, 0, 1e6);
    double runs = line_take_number(line, "--runs", 0, 1, MOST_ROUNDS);
    size_t least = (size_t)line_take_number(line, "--min-runs", runs, 1, MOST_ROUNDS);
    size_t most = (size_t)line_take_number(line, "--max-runs", runs, 1, MOST_ROUNDS);
    if (most && least > most)
        fail_usage("--min-runs is above --max-runs");
    protocol->required_rounds = least ? least : protocol->required_rounds;
    protocol->most_rounds = most ? most : MAXIMUM(protocol->most_rounds, least);
    if (least && least == most)
        protocol->fewest_rounds = most;
    protocol->layouts = (size_t)line_take_number(line, "--layouts", 1, 1, MOST_LAYOUTS);
    if (protocol->layouts > protocol->most_rounds)
        fail_usage("--layouts %zu needs at least as many rounds", protocol->layouts);
}

static void take_surroundings(CommandLine *line, BenchRequest *request) {
    Protocol *protocol = &request->benchmark.protocol;
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        request->hooks[hook] = line_take_values(line, HOOK_OPTIONS[hook]);
    request->environment = line_take_values(line, "--env");
    for (size_t i = 0; i < request->environment.count; i++)
        if (!strchr(request->environment.items[i], '=') || *request->environment.items[i] == '=')
            fail_usage("--env needs NAME=VALUE, not '%s'", request->environment.items[i]);
    if (strcmp(line_take_value(line, "--shell", "none"), "none") != 0)
        fail_usage("no shell is put around a command; write --command \"sh -c '...'\"");
    const char *input = line_take_value(line, "--input", "null"), *output = line_take_value(line, "--output", NULL);
    request->workload.input_path = line_take_value(line, "--stdin", strcmp(input, "null") != 0 ? input : NULL);
    if (output && !strcmp(output, "pipe"))
        fail_usage("there is no --output pipe; without --output, a program prints to a temporary file");
    protocol->shows_output = line_take_flag(line, "--show-output") || (output && !strcmp(output, "inherit"));
    protocol->output_path = !output || protocol->shows_output ? NULL : !strcmp(output, "null") ? "/dev/null" : output;
    protocol->ignores_failure = line_take_flag(line, "--ignore-failure");
    protocol->tolerates_output = !line_take_flag(line, "--check-output") && request->commands.count;
}

// What is left of the command line is for the compilers.
static void sort_compiler_words(const CommandLine *line, BenchRequest *request) {
    Workload *workload = &request->workload;
    for (size_t i = 0; i < line->words.count; i++) {
        const char *word = line->words.items[i];
        if (is_among(word, "-o -c -S -E"))
            fail_usage("hunch bench builds and runs executables of its own, so %s does not apply", word);
        Strings *list = *word != '-'                      ? &workload->sources
                        : is_among(word, "-l* -L* -Wl,*") ? &workload->link_flags
                        : is_among(word, "--* -O*")       ? &request->hunch_flags
                                                          : &workload->flags;
        PUSH(line->arena, *list, word);
        if (is_among(word, "-I -D -U -L -l -include -isystem -iquote --param")) {
            if (++i == line->words.count)
                fail_usage("%s needs a value", word);
            PUSH(line->arena, *list, line->words.items[i]);
        }
    }
}

int command_bench(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return printf("%s%s", HELP, MORE_HELP) < 0;
    BenchRequest request = {.benchmark.arena = &arena, .workload.arguments = line.program_arguments};
    Benchmark *benchmark = &request.benchmark;
    request.commands = line_take_values(&line, "--command");
    if (request.commands.count)
        spell_out_short_options(&line);
    request.parameters = take_parameters(&line);
    request.command_names = line_take_values(&line, "--command-name");
    if (request.command_names.count && !request.commands.count)
        fail_usage("--command-name goes with --command");
    request.configurations = line_take_values(&line, "--config");
    request.rivals = line_take_values(&line, "--against");
    request.selection = line_take_values(&line, "--only");
    request.suite = line_take_value(&line, "--suite", NULL);
    for (size_t i = 0; i < BENCH_EXPORT_COUNT; i++)
        request.exports[i] = line_take_value(&line, BENCH_EXPORTS[i].option, NULL);
    request.new_baseline = line_take_value(&line, "--save-baseline", NULL);
    benchmark->baseline_path = line_take_value(&line, "--baseline", NULL);
    benchmark->reference_name = line_take_value(&line, "--reference", NULL);
    benchmark->timeout = line_take_number(&line, "--timeout", 60, 0.001, 1e6);
    benchmark->tolerance = line_take_number(&line, "--tolerance", 2, 0, 1000) / 100;
    benchmark->simulates = line_take_flag(&line, "--simulate");
    benchmark->has_control = !line_take_flag(&line, "--no-control");
    benchmark->jobs = line_take_flag(&line, "--parallel-build") ? (size_t)MAXIMUM(sysconf(_SC_NPROCESSORS_ONLN), 2) : 1;
    line_take_protocol(&line, &benchmark->protocol);
    take_rounds(&line, &benchmark->protocol);
    take_surroundings(&line, &request);
    benchmark->time_unit = line_take_choice(&line, "--time-unit", TIME_UNITS);
    Runs runs = line_take_project(&line, &request.workload.project);
    sort_compiler_words(&line, &request);
    if (runs.count > 1 || (runs.count && (request.workload.sources.count || request.workload.link_flags.count)))
        fail_usage("a project takes one --run, and its build names its files and libraries");
    if (runs.count) {
        const char *directory = request.workload.project.directory;
        request.workload.arguments = runs.items[0];
        request.workload.name = directory ? path_base_name(directory) : "program";
    }
    return benchmark_carry_out(&request) ? 0 : EXIT_BAD_INPUT;
}
