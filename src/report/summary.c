// The report's summary for the terminal.
#include "report/report.h"

enum { SHOWN_OPPORTUNITIES = 5, SHOWN_DEPTH = 8 };
#define LEAST_SHOWN_SHARE 0.03

static void print_line(const char *prefix, const char *line) {
    Text text = {0};
    text_add(&text, prefix);
    text_add_escaped(&text, TABLE_TERMINAL, line);
    puts(text.data);
    text_free(&text);
}

static void print_levels(const Report *report) {
    Table table = {.arena = report->arena};
    table_heading(
        &table, arena_format(report->arena, "level|ms|over %s|annotation overhead|passed|missed", report->focus->name));
    for (size_t i = 0; i < report->levels.count; i++) {
        const Variant *level = report->levels.items[i];
        size_t counts[REMARK_ANALYSIS + 1] = {0};
        for (size_t r = 0; r < level->remarks.all.count; r++)
            counts[level->remarks.all.items[r].kind]++;
        table_row(&table);
        table_cell(&table, "%s", level->name);
        table_cell(&table, "%.1f", 1e3 * level->seconds);
        table_cell(&table, "%s", level == report->focus ? "" : report_ratio_text(report, level->ratio));
        table_cell(&table, "%s", report_overhead_text(report, level));
        table_cell(&table, "%zu", counts[REMARK_PASSED]);
        table_cell(&table, "%zu", counts[REMARK_MISSED]);
    }
    table_print(&table);
}

static void add_region_rows(const Report *report, Table *table, const MeasuredRegion *region, int depth) {
    bool is_shown = !region->parent;
    for (size_t i = 0; i < report->levels.count; i++)
        is_shown |= region->samples[i] > LEAST_SHOWN_SHARE * report->regions.items[0]->samples[i];
    if (!is_shown || depth > SHOWN_DEPTH)
        return;
    table_row(table);
    table_cell(table, "%*s%s", 2 * depth, "", region->label);
    for (size_t i = 0; i < report->levels.count; i++)
        table_cell(table, "%.1f", 1e3 * report_seconds(report, report->levels.items[i], region->samples[i]));
    for (size_t i = region->id + 1; i < report->regions.count; i++)
        if (report->regions.items[i]->parent == region)
            add_region_rows(report, table, report->regions.items[i], depth + 1);
}

static void print_regions(const Report *report) {
    Table table = {.arena = report->arena};
    table_heading(&table, "region, in ms");
    for (size_t i = 0; i < report->levels.count; i++)
        table_cell(&table, "%s", report->levels.items[i]->name);
    add_region_rows(report, &table, report->regions.items[0], 0);
    putchar('\n');
    table_print(&table);
}

static void print_scores(const Report *report) {
    Table table = {.arena = report->arena};
    table_heading(&table, "optimization|time without it|verdict");
    for (size_t i = 0; i < report->experiments.count; i++) {
        const Variant *experiment = report->experiments.items[i];
        table_row(&table);
        table_cell(&table, "%s", experiment->name);
        table_cell(&table, "%s", experiment->ratio.estimate > 0 ? report_ratio_text(report, experiment->ratio) : "");
        table_cell(&table, "%s", report_score_text(experiment));
    }
    putchar('\n');
    table_print(&table);
}

static void print_advice(const Report *report) {
    printf("\nWhat to do, with the time that the run then took:\n");
    if (!report_trial_helps(report->trials.items[0]))
        printf("  Nothing that was tried made it measurably faster.\n");
    for (size_t i = 0; i < report->trials.count; i++) {
        const Variant *trial = report->trials.items[i];
        if (trial->failure)
            print_line("  ", arena_format(report->arena, "%s: %s", trial->flags, trial->failure));
        else if (report_trial_helps(trial))
            print_line("  ", arena_format(report->arena, "%zu. %s %s", i + 1, trial->name,
                                          report_ratio_text(report, trial->ratio)));
        else
            print_line(
                "  ", arena_format(report->arena, "%s %s: %s",
                                   ratio_verdict(trial->ratio) == VERDICT_SLOWER ? "Slower with" : "No gain shown from",
                                   trial->flags, report_ratio_text(report, trial->ratio)));
    }
}

void report_print_summary(const Report *report) {
    print_levels(report);
    print_regions(report);
    if (report->experiments.count)
        print_scores(report);
    if (report->opportunities.count)
        printf("\nTime at stake at %s:\n", report->focus->name);
    for (size_t i = 0; i < MINIMUM(report->opportunities.count, SHOWN_OPPORTUNITIES); i++) {
        const Opportunity *opportunity = &report->opportunities.items[i];
        print_line("", arena_format(report->arena, "%7.1f ms  %s:%u: %s", 1e3 * opportunity->seconds,
                                    opportunity->location.file, opportunity->location.line, opportunity->problem));
        print_line("            ", opportunity->advice);
    }
    putchar('\n');
    for (size_t i = 0; i < report->findings.count; i++)
        print_line("", report->findings.items[i]);
    for (size_t i = 0; i < report->warnings.count; i++)
        print_line("warning: ", report->warnings.items[i]);
    if (report->trials.count)
        print_advice(report);
}
