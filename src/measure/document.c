// JSON files that name their format and its version.
#include "hunch/measure.h"

#include <string.h>

static Location locate(const char *path, const char *text, const char *position) {
    Location location = {path, 1, 1};
    for (; text < position; text++) {
        location.line += *text == '\n';
        location.column = *text == '\n' ? 1 : location.column + 1;
    }
    return location;
}

cJSON *document_read(const char *path, const char *format, int version) {
    Arena arena = {0};
    const char *text = file_read(&arena, path, NULL), *end = NULL;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    Location location = locate(path, text, end ? end : text);
    arena_free(&arena);
    if (!document)
        fail_at(location, "this is not valid JSON");
    const char *found = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(document, "format"));
    if (!found || strcmp(found, format) != 0)
        fail("%s: expected an object with \"format\": \"%s\"", path, format);
    if (cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(document, "version")) != version)
        fail("%s: this hunch reads only \"version\": %d of %s", path, version, format);
    return document;
}

cJSON *document_create(const char *format, int version) {
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "format", format);
    cJSON_AddNumberToObject(document, "version", version);
    return document;
}

void document_write(const char *path, cJSON *document) {
    char *printed = cJSON_Print(document);
    if (!printed)
        fail("out of memory");
    Text text = {0};
    text_format(&text, "%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(document);
    file_write(path, text.data, text.length);
    text_free(&text);
}

void document_check_members(const cJSON *object, const char *names, const char *place) {
    if (!cJSON_IsObject(object))
        fail("%s: expected an object", place);
    Arena arena = {0};
    const char *padded = arena_format(&arena, " %s ", names);
    for (const cJSON *member = object->child; member; member = member->next) {
        if (strchr(member->string, ' ') || !strstr(padded, arena_format(&arena, " %s ", member->string)))
            fail("%s: unknown member \"%s\" (known: %s)", place, member->string, names);
        if (cJSON_GetObjectItemCaseSensitive(object, member->string) != member)
            fail("%s: \"%s\" is given twice", place, member->string);
    }
    arena_free(&arena);
}

void json_add_text(cJSON *object, const char *name, const char *text) {
    Arena arena = {0};
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(valid_utf8(&arena, text)) : cJSON_CreateNull());
    arena_free(&arena);
}
