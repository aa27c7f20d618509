// JSON files that name their format and its version.
#include "support/document.h"

#include <string.h>

cJSON *document_read(const char *path, const char *format, int version) {
    Arena arena = {0};
    cJSON *document = json_parse(path, file_read(&arena, path, NULL));
    arena_free(&arena);
    const char *found = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(document, "format"));
    if (!found || strcmp(found, format) != 0)
        fail("%s: expected an object with \"format\": \"%s\"", path, format);
    double found_version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(document, "version"));
    if (!(found_version >= 1 && found_version <= version) || found_version != (int)found_version)
        fail("%s: this hunch reads only \"version\": %s%d of %s", path, version > 1 ? "1 to " : "", version, format);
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
        fail_out_of_memory();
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

    for (const cJSON *member = object->child; member; member = member->next) {
        if (!is_among(member->string, names))
            fail("%s: unknown member \"%s\" (known: %s)", place, member->string, names);
        if (cJSON_GetObjectItemCaseSensitive(object, member->string) != member)
            fail("%s: \"%s\" is given twice", place, member->string);
    }
}

void json_add_text(cJSON *object, const char *name, const char *text) {
    Arena arena = {0};
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(valid_utf8(&arena, text)) : cJSON_CreateNull());
    arena_free(&arena);
}
