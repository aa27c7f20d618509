// What the front end saw: the user's files, their tokens and their syntax trees.
#include "explorer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Without a byte-order mark, and with lines that end where the lexer's do.
static char *read_source(Arena *arena, const char *path) {
    size_t length;
    char *text = file_read(arena, path, &length), *kept = text;
    for (size_t i = starts_with(text, "\xEF\xBB\xBF") ? 3 : 0; i < length; i++)
        if (text[i] != '\r' || text[i + 1] != '\n')
            *kept++ = (char)(text[i] == '\r' ? '\n' : text[i] ? text[i] : ' ');
    kept -= kept > text && kept[-1] == '\n';
    *kept = '\0';
    return text;
}

// A name that only #line gives has a number but no text: the page holds nothing that the compiler did not read.
int file_number(Explorer *explorer, const char *name) {
    const Dependency *dependency = name ? map_get(&explorer->dependencies, name) : NULL;
    size_t known = explorer->file_numbers.count;
    if (!name || !*name || (dependency && dependency->is_system && !map_get(&explorer->libraries, name)))
        return -1;
    uint32_t number = number_of(explorer->arena, &explorer->file_numbers, name, strlen(name));
    if (number == known) {
        cJSON *file = json_append_object(explorer->files);
        json_add_text(file, "name", name);
        json_add_text(file, "text", dependency ? read_source(explorer->arena, name) : NULL);
    }
    return (int)number;
}

// A token's line starts with "FILE:LINE:COLUMN" and a tab, and the file's name may hold anything. Finds the name's end.
static const char *end_of_file_name(const char *line) {
    for (const char *colon = strchr(line, ':');; colon = strchr(colon + 1, ':')) {
        const char *second = colon + 1 + strspn(colon + 1, "0123456789");
        if (*second == ':' && isdigit((unsigned char)second[1]) && second[1 + strspn(second + 1, "0123456789")] == '\t')
            return colon;
    }
}

// A row is a place, and strings for the kind and the spelling.
void explorer_add_tokens(Explorer *explorer, const FrontJob *job) {
    cJSON *rows = cJSON_AddArrayToObject(explorer->document, "tokens");
    Text name = {0};
    for (const char *next = job->text.data; next && *next;) {
        const char *name_end = end_of_file_name(next);
        name.length = 0;
        text_append(&name, next, (size_t)(name_end - next));
        char *rest;
        int file = file_number(explorer, name.data), line = (int)strtol(name_end + 1, &rest, 10);
        int column = (int)strtol(rest + 1, &rest, 10);
        const char *kind = rest + 1, *spelling = strchr(kind, '\t') + 1, *end = strchrnul(spelling, '\n');
        if (file >= 0) {
            int kind_number = string_number(explorer, kind, (size_t)(spelling - 1 - kind));
            int row[] = {file, line, column, kind_number, string_number(explorer, spelling, (size_t)(end - spelling))};
            append_row(rows, row, COUNT_OF(row));
        }
        next = end + (*end != '\0');
    }
    text_free(&name);
}

// A row is a place, the depth, and the node as a string.
void explorer_add_tree(Explorer *explorer, const FrontJob *job) {
    cJSON *rows = cJSON_AddArrayToObject(explorer->document, "tree");
    const char *next = job->text.data;
    bool is_shown = false;
    for (size_t i = 0; i < job->places.count; i++) {
        Location place = job->places.items[i];
        size_t indent = strspn(next, " "), length = strcspn(next, "\n");
        const char *position = next[length - 1] == '>' ? memrchr(next, '<', length) : NULL;
        size_t label_length = (position ? (size_t)(position - 1 - next) : length) - indent;
        int file = file_number(explorer, place.file);
        is_shown = indent ? is_shown : file >= 0;
        if (is_shown) {
            int row[] = {file, (int)place.line, (int)place.column, (int)indent / 2,
                         string_number(explorer, next + indent, label_length)};
            append_row(rows, row, COUNT_OF(row));
        }
        next += length + 1;
    }
}
