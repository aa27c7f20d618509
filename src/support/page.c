// Joins a page's markup, data and script into one file that needs no other.
#include "support/document.h"

#include <string.h>

void page_write(const char *name, const cJSON *document, const char *path) {
    Arena arena = {0};
    char *json = cJSON_PrintUnformatted(document);
    if (!json)
        fail_out_of_memory();
    Text page = {0};
    text_add(&page, file_read(&arena, resource_path(&arena, arena_format(&arena, "src/runtime/%s.html", name)), NULL));
    text_add(&page, "<script type=\"application/json\" id=\"data\">");
    for (const char *next = json; *next;) { // without '<', nothing in the data can end the element
        size_t length = strcspn(next, "<");
        text_append(&page, next, length);
        next += length;
        if (*next) {
            text_add(&page, "\\u003c");
            next++;
        }
    }
    text_format(&page, "</script>\n<script>\n%s</script>\n",
                file_read(&arena, resource_path(&arena, arena_format(&arena, "src/runtime/%s.js", name)), NULL));
    file_write(path, page.data, page.length);
    text_free(&page);
    cJSON_free(json);
    arena_free(&arena);
}
