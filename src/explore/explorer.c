// The explorer's document: its tables, its functions and the remarks.
#include "explorer.h"

#include <string.h>

enum { EXPLORE_FORMAT_VERSION = 2 };

uint32_t number_of(Arena *arena, Numbering *numbering, const void *key, size_t length) {
    void **number = map_place(arena, numbering, key, length);
    if (!*number)
        *number = (void *)(uintptr_t)numbering->count;
    return (uint32_t)((uintptr_t)*number - 1);
}

int string_number(Explorer *explorer, const char *text, size_t length) {
    Arena *arena = explorer->arena;
    size_t known = explorer->string_numbers.count;
    uint32_t number = number_of(arena, &explorer->string_numbers, text, length);
    if (number == known)
        cJSON_AddItemToArray(explorer->strings,
                             cJSON_CreateString(valid_utf8(arena, arena_string(arena, text, length))));
    return (int)number;
}

cJSON *append_row(cJSON *rows, const int *values, size_t count) {
    cJSON *row = cJSON_CreateIntArray(values, (int)count);
    cJSON_AddItemToArray(rows, row);
    return row;
}

Subject *subject_of(Explorer *explorer, const Symbol *symbol) {
    Subject *subject = map_get(&explorer->subjects, symbol->name);
    int file = file_number(explorer, symbol->location.file);
    if (subject || file < 0)
        return subject;
    cJSON *item = json_append_object(explorer->functions);
    json_add_text(item, "name", symbol->name);
    cJSON_AddNumberToObject(item, "file", file);
    cJSON_AddNumberToObject(item, "line", symbol->location.line);
    subject = NEW(explorer->arena, Subject);
    subject->stages = cJSON_AddObjectToObject(item, "stages");
    subject->decisions = cJSON_AddObjectToObject(item, "decisions");
    subject->assembly = cJSON_AddArrayToObject(item, "assembly");
    map_put(explorer->arena, &explorer->subjects, symbol->name, subject);
    return subject;
}

Explorer *explorer_create(Arena *arena, const FrontJob *job, const PredictOptions *predict) {
    Explorer *explorer = NEW(arena, Explorer);
    cJSON *document = document_create("hunch-explore", EXPLORE_FORMAT_VERSION);
    *explorer = (Explorer){.arena = arena, .module = job->module, .predict = predict, .document = document};
    explorer->strings = cJSON_AddArrayToObject(document, "strings");
    explorer->files = cJSON_AddArrayToObject(document, "files");
    explorer->stages = cJSON_AddArrayToObject(document, "stages");
    explorer->functions = cJSON_AddArrayToObject(document, "functions");
    explorer->phrases = cJSON_AddObjectToObject(document, "phrases");
    explorer->versions = cJSON_AddArrayToObject(document, "versions");
    explorer->explanations = cJSON_AddArrayToObject(document, "explanations");
    for (size_t i = 0; i < job->dependencies.count; i++)
        map_put(arena, &explorer->dependencies, job->dependencies.items[i].path, &job->dependencies.items[i]);
    FOR_EACH_FUNCTION (function, job->module)
        if (function->symbol->linkage == LINKAGE_EXTERNAL && function->symbol->location.file)
            map_put(arena, &explorer->libraries, function->symbol->location.file, explorer);
    if (!explorer->libraries.count) // as when a library is asked to make its functions static
        FOR_EACH_FUNCTION (function, job->module)
            if (function->symbol->linkage == LINKAGE_INTERNAL && function->symbol->location.file)
                map_put(arena, &explorer->libraries, function->symbol->location.file, explorer);
    file_number(explorer, job->path);
    job->module->remarks = &explorer->remarks;
    return explorer;
}

// A row is a place, the kind, and strings for the pass, the function, the context and the message.
static void add_remarks(Explorer *explorer) {
    cJSON *rows = cJSON_AddArrayToObject(explorer->document, "remarks");
    for (size_t i = 0; i < explorer->remarks.all.count; i++) {
        const Remark *next = &explorer->remarks.all.items[i];
        int file = file_number(explorer, next->location.file);
        if (file < 0 || starts_with(next->pass, "predict")) // the stages show the probabilities
            continue;
        const char *strings[] = {next->pass, next->function, next->context, next->message};
        cJSON *row = append_row(rows, (int[]){file, (int)next->location.line, (int)next->location.column}, 3);
        cJSON_AddItemToArray(row, cJSON_CreateString(REMARK_KIND_NAMES[next->kind]));
        for (size_t s = 0; s < COUNT_OF(strings); s++)
            cJSON_AddItemToArray(row, cJSON_CreateNumber(string_number(explorer, strings[s], strlen(strings[s]))));
    }
}

cJSON *explorer_finish(Explorer *explorer) {
    add_remarks(explorer);
    lay_out_pictures(explorer);
    arena_free(&explorer->remarks.arena);
    return explorer->document;
}
