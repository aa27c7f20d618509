// What every user of cJSON needs beside it.
#include "support/support.h"

#include <cjson/cJSON.h>

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

cJSON *json_parse(const char *path, const char *text) {
    text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    if (document)
        return document;
    Location location = {path, 1, 1};
    for (; text < end; text++) {
        location.line += *text == '\n';
        location.column = *text == '\n' ? 1 : location.column + 1;
    }
    fail_at(location, "this is not valid JSON");
}
