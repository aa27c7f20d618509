// The report as one JSON document. src/runtime/report.js draws it.
#include "report/report.h"

#include <math.h>
#include <string.h>

enum {
    REPORT_FORMAT_VERSION = 3,
    MOST_LISTED = 20000, // past this many remarks or branches, only those of code that took time or ran are listed
};

// Remarks are many and repeat their words, so they are rows of numbers that index one table of strings.
typedef struct Writer {
    Report *report;
    cJSON *document, *strings;
    Map string_numbers;
    Map used_files;
} Writer;

static double string_number(Writer *writer, const char *string) {
    Arena *arena = writer->report->arena;
    void **place = map_place(arena, &writer->string_numbers, string, strlen(string) + 1);
    if (!*place) {
        *place = (void *)(uintptr_t)writer->string_numbers.count;
        cJSON_AddItemToArray(writer->strings, cJSON_CreateString(valid_utf8(arena, string)));
    }
    return (double)((uintptr_t)*place - 1);
}

static double file_number(Writer *writer, const char *name) {
    SourceFile *file = report_file(writer->report, name);
    map_put(writer->report->arena, &writer->used_files, file->name, file);
    return (double)file->id;
}

static cJSON *add_row(cJSON *rows, const double *values, size_t count) {
    cJSON *row = cJSON_CreateDoubleArray(values, (int)count);
    cJSON_AddItemToArray(rows, row);
    return row;
}

static void add_ratio(cJSON *object, const char *name, Ratio ratio) {
    if (ratio.estimate > 0)
        cJSON_AddItemToObject(object, name,
                              cJSON_CreateDoubleArray((double[]){ratio.estimate, ratio.low, ratio.high}, 3));
}

static void add_texts(Writer *writer, const char *name, const Strings *texts) {
    cJSON *list = cJSON_AddArrayToObject(writer->document, name);
    for (size_t i = 0; i < texts->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(valid_utf8(writer->report->arena, texts->items[i])));
}

static void add_variants(Writer *writer, const char *name, Variant *const *variants, size_t count) {
    cJSON *list = cJSON_AddArrayToObject(writer->document, name);
    for (size_t i = 0; i < count; i++) {
        const Variant *variant = variants[i];
        cJSON *item = json_append_object(list);
        json_add_text(item, "name", variant->name);
        add_ratio(item, "ratio", variant->ratio);
        add_ratio(item, "overhead", variant->overhead);
        if (variant->plain) {
            cJSON_AddNumberToObject(item, "seconds", variant->seconds);
        } else {
            json_add_text(item, "flags", variant->flags);
            json_add_text(item, "verdict", report_score_text(variant));
        }
    }
}

static void add_advice(Writer *writer) {
    cJSON *list = cJSON_AddArrayToObject(writer->document, "advice");
    for (size_t i = 0; i < writer->report->trials.count; i++) {
        const Variant *trial = writer->report->trials.items[i];
        cJSON *item = json_append_object(list);
        json_add_text(item, "change", trial->name);
        json_add_text(item, "flags", trial->flags);
        json_add_text(item, "verdict", report_trial_text(trial));
        add_ratio(item, "ratio", trial->failure ? (Ratio){0} : trial->ratio);
    }
}

// A span is a function's name, and a first and a last line in it.
static void add_spans(Writer *writer, cJSON *item, const MeasuredRegion *region) {
    cJSON *rows = cJSON_AddArrayToObject(item, "spans");
    const Scope *scope = region->scope;
    if (scope)
        add_row(rows, (double[]){string_number(writer, scope->function->label), scope->line, scope->last_line}, 3);
    for (size_t i = 0; region->is_marked && i < writer->report->spans.count; i++) {
        const MarkedSpan *span = &writer->report->spans.items[i];
        if (span->last_line && !strcmp(span->label, region->label))
            add_row(rows, (double[]){string_number(writer, span->function->label), span->first_line, span->last_line},
                    3);
    }
}

// A row is a function, a line in it, and a function of the program that it calls there or takes the address of.
static void add_uses(Writer *writer) {
    const Report *report = writer->report;
    Map defined = {0};
    for (size_t i = 0; i < report->scopes.count; i++)
        map_put(report->arena, &defined, report->scopes.items[i]->function->label, writer);
    cJSON *rows = cJSON_AddArrayToObject(writer->document, "uses");
    for (size_t i = 0; i < report->uses.count; i++) {
        const FunctionUse *use = &report->uses.items[i];
        if (map_get(&defined, use->name))
            add_row(rows,
                    (double[]){string_number(writer, use->user->label), use->line, string_number(writer, use->name)},
                    3);
    }
}

static void add_regions(Writer *writer) {
    const Report *report = writer->report;
    cJSON *list = cJSON_AddArrayToObject(writer->document, "regions");
    for (size_t i = 0; i < report->regions.count; i++) {
        const MeasuredRegion *region = report->regions.items[i];
        const Scope *scope = region->scope;
        cJSON *item = json_append_object(list);
        json_add_text(item, "label", region->label);
        cJSON_AddBoolToObject(item, "marked", region->is_marked);
        cJSON_AddBoolToObject(item, "library", region->is_library);
        add_spans(writer, item, region);
        if (region->parent)
            cJSON_AddNumberToObject(item, "parent", (double)region->parent->id);
        if (scope) {
            cJSON_AddNumberToObject(item, "scope", (double)scope->id);
            cJSON_AddNumberToObject(item, "file", file_number(writer, scope->file->name));
            cJSON_AddNumberToObject(item, "line", scope->line);
        }
        cJSON *seconds = cJSON_AddArrayToObject(item, "seconds"), *samples = cJSON_AddArrayToObject(item, "samples");
        for (size_t level = 0; level < report->levels.count; level++) {
            cJSON_AddItemToArray(samples, cJSON_CreateNumber(region->samples[level]));
            cJSON_AddItemToArray(seconds, cJSON_CreateNumber(report_seconds(report, report->levels.items[level],
                                                                            region->samples[level])));
        }
    }
    cJSON *lines = cJSON_AddArrayToObject(writer->document, "lines");
    for (size_t i = 0; i < report->lines.count; i++) {
        const LineTime *line = report->lines.items[i];
        double row[] = {(double)line->level, file_number(writer, line->file->name), line->line, line->samples};
        add_row(lines, row, COUNT_OF(row));
    }
}

static const Scope *outer_loop(const Scope *scope) {
    while (scope && scope->parent && scope->parent->parent)
        scope = scope->parent;
    return scope;
}

static void count_flow(Writer *writer, cJSON *flows, Map *known, size_t level, const Remark *next, const Scope *scope) {
    scope = outer_loop(scope);
    double row[] = {(double)level,
                    string_number(writer, next->pass),
                    next->kind,
                    string_number(writer, next->reason),
                    scope ? (double)scope->function->id : -1,
                    scope ? (double)scope->id : -1,
                    0};
    void **count = map_place(writer->report->arena, known, row, sizeof row);
    if (!*count)
        *count = cJSON_GetArrayItem(add_row(flows, row, COUNT_OF(row)), COUNT_OF(row) - 1);
    cJSON_SetNumberHelper(*count, cJSON_GetNumberValue(*count) + 1);
}

// Every remark is counted in "flows". Those that only state a probability are left to "branches".
static void add_remarks(Writer *writer) {
    Report *report = writer->report;
    cJSON *flows = cJSON_AddArrayToObject(writer->document, "flows"),
          *rows = cJSON_AddArrayToObject(writer->document, "remarks");
    size_t total = 0, unlisted = 0;
    Map known = {0};
    for (size_t level = 0; level < report->levels.count; level++)
        total += report->levels.items[level]->remarks.all.count;
    for (size_t level = 0; level < report->levels.count; level++) {
        const Remarks *remarks = &report->levels.items[level]->remarks;
        for (size_t i = 0; i < remarks->all.count; i++) {
            const Remark *next = &remarks->all.items[i];
            const Scope *scope = report_scope_at(report, next->location);
            bool took_time = scope && scope->function->is_sampled;
            count_flow(writer, flows, &known, level, next, took_time ? scope : NULL);
            if (!strcmp(next->reason, "branch probability"))
                continue;
            if (total > MOST_LISTED && !took_time) {
                unlisted++;
                continue;
            }
            double row[] = {(double)level,
                            file_number(writer, next->location.file),
                            next->location.line,
                            next->kind,
                            string_number(writer, next->pass),
                            string_number(writer, next->message),
                            string_number(writer, next->context),
                            string_number(writer, next->reason),
                            took_time ? (double)scope->function->id : -1,
                            took_time ? (double)outer_loop(scope)->id : -1,
                            string_number(writer, next->function),
                            string_number(writer, scope ? scope->function->label : "")};
            add_row(rows, row, COUNT_OF(row));
        }
    }
    cJSON_AddNumberToObject(writer->document, "unlisted_remarks", (double)unlisted);
}

static void add_branches(Writer *writer) {
    const Report *report = writer->report;
    cJSON *rows = cJSON_AddArrayToObject(writer->document, "branches");
    for (size_t i = 0; i < report->branches.count; i++) {
        const BranchRecord *branch = &report->branches.items[i];
        if (report->branches.count > MOST_LISTED && branch->count <= 0)
            continue;
        double row[] = {file_number(writer, branch->location.file),
                        branch->location.line,
                        branch->location.column,
                        round(1e3 * branch->predicted) / 1e3,
                        round(1e3 * branch->measured) / 1e3,
                        branch->count,
                        string_number(writer, branch->context)};
        add_row(rows, row, COUNT_OF(row));
    }
}

static void add_opportunities(Writer *writer) {
    cJSON *list = cJSON_AddArrayToObject(writer->document, "stakes");
    for (size_t i = 0; i < writer->report->opportunities.count; i++) {
        const Opportunity *opportunity = &writer->report->opportunities.items[i];
        cJSON *item = json_append_object(list);
        cJSON_AddNumberToObject(item, "seconds", opportunity->seconds);
        cJSON_AddNumberToObject(item, "file", file_number(writer, opportunity->location.file));
        cJSON_AddNumberToObject(item, "line", opportunity->location.line);
        json_add_text(item, "pass", opportunity->pass);
        json_add_text(item, "problem", opportunity->problem);
        json_add_text(item, "advice", opportunity->advice);
    }
}

static void add_files(Writer *writer) {
    Report *report = writer->report;
    cJSON *list = cJSON_AddArrayToObject(writer->document, "files");
    for (size_t i = 0; i < report->files.count; i++) {
        const char *name = report->files.items[i]->name;
        cJSON *item = json_append_object(list);
        json_add_text(item, "name", name);
        if (map_get(&writer->used_files, name))
            json_add_text(item, "text", report_file_text(report, report->files.items[i]));
    }
}

cJSON *report_document(Report *report) {
    Writer writer = {.report = report, .document = document_create("hunch-report", REPORT_FORMAT_VERSION)};
    json_add_text(writer.document, "title", report->title);
    cJSON_AddNumberToObject(writer.document, "focus", (double)report->focus->id);
    add_texts(&writer, "findings", &report->findings);
    add_texts(&writer, "warnings", &report->warnings);
    add_variants(&writer, "levels", report->levels.items, report->levels.count);
    add_variants(&writer, "scores", report->experiments.items, report->experiments.count);
    add_advice(&writer);
    add_opportunities(&writer);
    cJSON_AddItemToObject(writer.document, "kinds", cJSON_CreateStringArray(REMARK_KIND_NAMES, REMARK_ANALYSIS + 1));
    writer.strings = cJSON_AddArrayToObject(writer.document, "strings");
    add_regions(&writer);
    add_uses(&writer);
    add_remarks(&writer);
    add_branches(&writer);
    add_files(&writer);
    return writer.document;
}
