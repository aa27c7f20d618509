// hunch bench: compares the run time of configurations and compilers.
#include "arguments.h"
#include "measure/measure.h"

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
        return fputs(HELP, stdout) < 0;
    BenchRequest request = {.benchmark.arena = &arena, .workload.arguments = line.program_arguments};
    Benchmark *benchmark = &request.benchmark;
    request.configurations = line_take_values(&line, "--config");
    request.rivals = line_take_values(&line, "--against");
    request.selection = line_take_values(&line, "--only");
    request.suite = line_take_value(&line, "--suite", NULL);
    request.workload.input_path = line_take_value(&line, "--stdin", NULL);
    request.json = line_take_value(&line, "--json", NULL);
    request.csv = line_take_value(&line, "--csv", NULL);
    request.markdown = line_take_value(&line, "--markdown", NULL);
    request.google_json = line_take_value(&line, "--google-json", NULL);
    request.new_baseline = line_take_value(&line, "--save-baseline", NULL);
    benchmark->baseline_path = line_take_value(&line, "--baseline", NULL);
    benchmark->reference_name = line_take_value(&line, "--reference", NULL);
    benchmark->timeout = line_take_number(&line, "--timeout", 60, 0.001, 1e6);
    benchmark->tolerance = line_take_number(&line, "--tolerance", 2, 0, 1000) / 100;
    benchmark->simulates = line_take_flag(&line, "--simulate");
    benchmark->has_control = !line_take_flag(&line, "--no-control");
    benchmark->jobs = line_take_flag(&line, "--parallel-build") ? (size_t)MAXIMUM(sysconf(_SC_NPROCESSORS_ONLN), 2) : 1;
    line_take_protocol(&line, &benchmark->protocol);
    request.commands = line_take_values(&line, "--command");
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
