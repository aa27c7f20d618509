// One level's regions in Caliper's json-split format, which Thicket and Hatchet read.
#include "report/report.h"

void report_write_caliper(Report *report, const Variant *level, const char *path) {
    static const char *const COLUMNS[] = {"time", "samples", "remarks.passed", "remarks.missed", "path"};
    cJSON *document = document_create("hunch-regions", 1);
    json_add_text(document, "program", report->title);
    json_add_text(document, "level", level->name);
    cJSON_AddItemToObject(document, "columns", cJSON_CreateStringArray(COLUMNS, COUNT_OF(COLUMNS)));
    cJSON *metadata = cJSON_AddArrayToObject(document, "column_metadata");
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        cJSON_AddBoolToObject(json_append_object(metadata), "is_value", i + 1 < COUNT_OF(COLUMNS));

    // Like the time, a remark counts in the innermost region only: its outer loop, or else its function.
    double(*counts)[REMARK_ANALYSIS + 1] = arena_allocate(report->arena, sizeof *counts * (report->scopes.count + 1));
    for (size_t i = 0; i < level->remarks.all.count; i++) {
        const Remark *next = &level->remarks.all.items[i];
        const Scope *scope = report_scope_at(report, next->location);
        while (scope && scope->parent && scope->parent->parent)
            scope = scope->parent;
        if (scope)
            counts[scope->id + 1][next->kind]++;
    }
    cJSON *nodes = cJSON_AddArrayToObject(document, "nodes"), *data = cJSON_AddArrayToObject(document, "data");
    for (size_t i = 0; i < report->regions.count; i++) {
        const MeasuredRegion *region = report->regions.items[i];
        cJSON *node = json_append_object(nodes);
        json_add_text(node, "label", region->label);
        json_add_text(node, "column", "path");
        if (region->parent)
            cJSON_AddNumberToObject(node, "parent", (double)region->parent->id);
        const double *own = counts[region->scope ? region->scope->id + 1 : 0];
        double row[] = {report_seconds(report, level, region->own_samples[level->id]), region->own_samples[level->id],
                        own[REMARK_PASSED], own[REMARK_MISSED], (double)i};
        cJSON_AddItemToArray(data, cJSON_CreateDoubleArray(row, COUNT_OF(row)));
    }
    document_write(path, document);
}
