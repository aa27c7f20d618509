// A report from start to end: which levels it compares, in what order it measures, and what it writes.
#include "study.h"

#include <string.h>

static void choose_levels(const ReportRequest *request, Report *report, const Options *options) {
    static const char LEVELS[] = "0123s";
    char focus = LEVELS[options->back.for_size ? 4 : options->names_level ? options->back.level : 2];
    const char *levels = request->levels ? request->levels : request->project ? "" : "0,1,2,3";
    Strings wanted = split_string(report->arena, levels, ",");
    for (size_t i = 0; i < wanted.count; i++)
        if (strlen(wanted.items[i]) != 1 || !strchr(LEVELS, *wanted.items[i]))
            fail_usage("--levels takes 0, 1, 2, 3 and s, not '%s'", wanted.items[i]);
    for (const char *letter = LEVELS; *letter; letter++) {
        if (*letter != focus && !strchr(levels, *letter))
            continue;
        Variant *level = NEW(report->arena, Variant);
        *level = (Variant){.name = arena_format(report->arena, "-O%c", *letter), .id = report->levels.count};
        PUSH(report->arena, report->levels, level);
        if (*letter == focus)
            report->focus = level;
    }
}

static void write_outputs(const ReportRequest *request, Report *report, const char *page) {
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

void report_program(const ReportRequest *request, const Options *options) {
    Experiment *study = NEW(options->arena, Experiment);
    *study = (Experiment){.report.arena = options->arena, .request = *request, .words = options->words};
    Report *report = &study->report;
    choose_levels(request, report, options);
    study->deadline = monotonic_seconds() + request->budget;
    if (request->project)
        report->title =
            path_base_name(request->project->directory ? request->project->directory : "compile_commands.json");
    for (size_t i = 0; i < options->inputs.count && !report->title; i++)
        if (options->inputs.items[i].kind <= INPUT_IR)
            report->title = options->inputs.items[i].text;
    if (!report->title)
        fail_usage("no C files were given; see 'hunch report --help'");
    if (request->caliper)
        directory_create(request->caliper);
    counters_initialize();
    study_measure_levels(study);
    report_rank_opportunities(report);
    if (!request->skips_scores)
        study_measure_first_score(study);
    if (!request->skips_advice)
        study_try_changes(study);
    if (!request->skips_scores)
        study_measure_other_scores(study);
    report_draw_findings(report);
    write_outputs(request, report, options->output);
}
