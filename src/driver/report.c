// hunch report: its command line and its outputs.
#include "report.h"
#include "arguments.h"

#include <string.h>

static const char HELP[] =
    "Usage: hunch report [options] [compiler options] FILE... [-o OUT.html] [-- ARGUMENTS]\n\n"
    "Builds and times the program at each level, joins the compiler's remarks to the time of each region, and\n"
    "measures what each optimization is worth. The -O option (default -O2) names the level to explain.\n\n"
    "  -o FILE              the page; without it there is only the summary\n"
    "  --json FILE          the page's data\n"
    "  --caliper DIR        a Caliper json-split profile for each level\n"
    "  --levels LIST        the levels to compare (default 0,1,2,3; s is -Os)\n"
    "  --no-scores          leave out the importance scores, which take a build each\n"
    "  --decisions N        how many of the hottest inlined calls to score (default 3)\n"
    "  --stdin FILE         the program's standard input\n"
    "  --budget SECONDS     for timing the levels, and again for the scores (default 10)\n"
    "  --rounds N           run exactly N rounds instead (6 to 2000)\n"
    "  --samples N          rerun each annotated build until it has this many (default 250)\n"
    "  --timeout SECONDS    a run that takes longer has hung (default 60)\n"
    "  --cpu-time           compare processor time instead of elapsed time\n"
    "  --time-sliced        run the builds together on one core; see 'hunch bench --help'\n"
    "  --ignore-output      do not compare what the builds print\n\n"
    "Example: hunch report sieve.c -o sieve.html -- 5000000\n";

enum { MOST_DECISIONS = 32 };

typedef struct Request {
    Study study;
    Arguments arguments;
    const char *levels, *json, *caliper;
    bool skips_scores;
} Request;

static void take_option(Request *request) {
    Study *study = &request->study;
    if (take_value(&request->arguments, "--json"))
        request->json = request->arguments.value;
    else if (take_value(&request->arguments, "--caliper"))
        request->caliper = request->arguments.value;
    else if (take_value(&request->arguments, "--levels"))
        request->levels = request->arguments.value;
    else if (take_value(&request->arguments, "--decisions"))
        study->decisions = (size_t)number_between(&request->arguments, 0, MOST_DECISIONS);
    else if (take_value(&request->arguments, "--samples"))
        study->samples = (uint32_t)number_between(&request->arguments, 0, 1e6);
    else if (take_value(&request->arguments, "--stdin"))
        study->command.input_path = request->arguments.value;
    else if (take_value(&request->arguments, "--timeout"))
        study->command.timeout = number_between(&request->arguments, 0.001, 1e6);
    else if (take_flag(&request->arguments, "--no-scores"))
        request->skips_scores = true;
    else if (!take_protocol_option(&request->arguments, &study->protocol))
        PUSH(study->report.arena, study->words, *request->arguments.next++);
}

static void choose_levels(Request *request, const Options *options) {
    static const char LEVELS[] = "0123s";
    Report *report = &request->study.report;
    char focus = LEVELS[options->back.for_size ? 4 : options->names_level ? options->back.level : 2];
    Strings wanted = split_string(report->arena, request->levels, ",");
    for (size_t i = 0; i < wanted.count; i++)
        if (strlen(wanted.items[i]) != 1 || !strchr(LEVELS, *wanted.items[i]))
            fail_usage("--levels takes 0, 1, 2, 3 and s, not '%s'", wanted.items[i]);
    for (const char *letter = LEVELS; *letter; letter++) {
        if (*letter != focus && !strchr(request->levels, *letter))
            continue;
        Variant *level = NEW(report->arena, Variant);
        *level = (Variant){.name = arena_format(report->arena, "-O%c", *letter), .id = report->levels.count};
        PUSH(report->arena, report->levels, level);
        if (*letter == focus)
            report->focus = level;
    }
}

// Measuring takes a while, so what can be wrong with an output is found first.
static void check_output(const Options *options, const char *path) {
    if (!path)
        return;
    if (!strcmp(path, "-"))
        fail_usage("standard output is for the summary; name a file");
    if (!file_exists(path_directory(options->arena, path)))
        fail("cannot write '%s': its directory does not exist", path);
    refuse_to_overwrite_input(options, path);
}

static void check_request(Request *request, const Options *options) {
    Report *report = &request->study.report;
    for (size_t i = 0; i < options->inputs.count && !report->title; i++)
        if (options->inputs.items[i].kind <= INPUT_IR)
            report->title = options->inputs.items[i].text;
    if (!report->title)
        fail_usage("no C files were given; see 'hunch report --help'");
    if (options->goal != GOAL_LINK || options->emit || options->is_shared || options->passes || options->profile_output)
        fail_usage("a report builds and runs whole programs, so it takes no -c, -S, -E, -shared, --emit, --passes or "
                   "-fprofile-generate");
    if (request->study.command.input_path && !file_exists(request->study.command.input_path))
        fail("cannot read '%s'", request->study.command.input_path);
    check_output(options, options->output);
    check_output(options, request->json);
    if (request->caliper)
        directory_create(request->caliper);
}

static void write_outputs(Request *request, const char *page) {
    Report *report = &request->study.report;
    for (size_t i = 0; request->caliper && i < report->levels.count; i++)
        report_write_caliper(
            report, report->levels.items[i],
            arena_format(report->arena, "%s/%s.json", request->caliper, report->levels.items[i]->name + 1));
    cJSON *document = report_document(report);
    if (page)
        page_write("report", document, page);
    if (request->json)
        document_write(request->json, document);
    else
        cJSON_Delete(document);
    report_print_summary(report);
}

int command_report(int count, char **arguments) {
    static Arena arena;
    static Request request;
    request = (Request){.study = {.report.arena = &arena,
                                  .command.timeout = 60,
                                  .protocol = DEFAULT_PROTOCOL,
                                  .decisions = 3,
                                  .samples = 250},
                        .arguments = {arguments, arguments + count},
                        .levels = "0,1,2,3"};
    Study *study = &request.study;
    while (request.arguments.next < request.arguments.end && !take_flag(&request.arguments, "--")) {
        if (take_flag(&request.arguments, "--help"))
            return fputs(HELP, stdout) < 0;
        take_option(&request);
    }
    while (request.arguments.next < request.arguments.end)
        PUSH(&arena, study->command.arguments, *request.arguments.next++);
    Options options = options_parse(&arena, &study->words);
    choose_levels(&request, &options);
    check_request(&request, &options);

    counters_initialize();
    study_measure_levels(study);
    if (!request.skips_scores)
        study_measure_scores(study);
    report_rank_stakes(&study->report);
    report_draw_findings(&study->report);
    write_outputs(&request, options.output);
    return 0;
}
