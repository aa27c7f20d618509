// hunch report: its command line.
#include "report/report.h"
#include "arguments.h"

#include <math.h>
#include <string.h>

static const char HELP[] =
    "Usage: hunch report [options] [compiler options] FILE... [-o OUT.html] [-- ARGUMENTS]\n"
    "       hunch report [options] [compiler options] --project DIR --build COMMAND... --run COMMAND\n\n"
    "Builds and times the program at each level, joins the compiler's remarks to the time of each region, and\n"
    "measures what each optimization is worth and what you could change. The -O option (default -O2) names the\n"
    "level to explain. A project gets that level alone, and no scores, unless you ask.\n\n"
    "  -o FILE              the page; without it there is only the summary\n"
    "  --json FILE          the page's data\n"
    "  --caliper DIR        a Caliper json-split profile for each level\n"
    "  --levels LIST        the levels to compare (default 0,1,2,3; s is -Os)\n"
    "  --no-scores          leave out the importance scores, which take a build each\n"
    "  --scores             measure them for a project too\n"
    "  --no-advice          try no changes\n"
    "  --decisions N        how many of the hottest inlined calls to score (default 3)\n"
    "  --stdin FILE         the program's standard input\n"
    "  --budget SECONDS     for all but a project's builds (default 15; none with --rounds)\n"
    "  --rounds N           run exactly N rounds instead (6 to 2000)\n"
    "  --samples N          rerun each annotated build until it has this many (default 250)\n"
    "  --timeout SECONDS    a run that takes longer has hung (default 60)\n"
    "  --cpu-time           compare processor time instead of elapsed time\n"
    "  --time-sliced        run the builds together on one core; see 'hunch bench --help'\n"
    "  --ignore-output      do not compare what the builds print\n" PROJECT_HELP "\n"
    "Example: hunch report sieve.c -o sieve.html -- 5000000\n";

enum { MOST_DECISIONS = 32 };
#define DEFAULT_BUDGET 15.0

// Measuring takes a while, so what can be wrong with an output is found first.
static void check_output(const ReportRequest *request, const Options *options, const char *path) {
    if (!path)
        return;
    if (!strcmp(path, "-"))
        fail_usage("standard output is for the summary; name a file");
    refuse_to_overwrite_input(options, path);
    refuse_to_overwrite(path, NULL, (Strings){(const char *[]){request->command.input_path}, 1, 1});
    refuse_to_overwrite(path, NULL, request->command.arguments);
    if (request->project) {
        refuse_to_overwrite(path, NULL, request->project->inputs);
        refuse_to_overwrite(path, request->project->directory, request->run);
    }
}

static void check_request(const ReportRequest *request, const Options *options) {
    if (options->goal != GOAL_LINK || options->emit || options->is_shared || options->passes || options->profile_output)
        fail_usage("a report builds and runs whole programs, so it takes no -c, -S, -E, -shared, --emit, --passes or "
                   "-fprofile-generate");
    check_output(request, options, options->output);
    check_output(request, options, request->json);
    check_outputs((const char *[]){options->output, request->json}, 2);
}

int command_report(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    ReportRequest request = {.command.arguments = line.program_arguments};
    request.json = line_take_value(&line, "--json", NULL);
    request.caliper = line_take_value(&line, "--caliper", NULL);
    request.levels = line_take_value(&line, "--levels", NULL);
    request.decisions = (size_t)line_take_number(&line, "--decisions", 3, 0, MOST_DECISIONS);
    request.samples = (uint32_t)line_take_number(&line, "--samples", 250, 0, 1e6);
    request.skips_scores = line_take_flag(&line, "--no-scores");
    request.command.input_path = line_take_value(&line, "--stdin", NULL);
    request.command.timeout = line_take_number(&line, "--timeout", 60, 0.001, 1e6);
    request.skips_advice = line_take_flag(&line, "--no-advice");
    request.budget = line_take_number(&line, "--budget", 0, 0.001, 1e6);
    line_take_protocol(&line, &request.protocol);
    if (request.budget <= 0)
        request.budget = request.protocol.fewest_rounds == request.protocol.most_rounds ? INFINITY : DEFAULT_BUDGET;
    bool wants_scores = line_take_flag(&line, "--scores");
    Project project = {0};
    Runs runs = line_take_project(&line, &project);
    Options options = line_options(&line, NULL);
    if (runs.count) {
        if (runs.count > 1 || options.inputs.count)
            fail_usage("a report on a project takes one --run, and no files");
        request.project = &project;
        request.run = runs.items[0];
        request.skips_scores |= !wants_scores;
    }
    check_request(&request, &options);
    request.command.input_path = repeatable_input(&arena, request.command.input_path);
    report_program(&request, &options);
    return 0;
}
