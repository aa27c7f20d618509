// Keeps the lines of an editor's buffer in the list that -DLIST names.
#include "support.h"
#include <gl_list.h>

extern const struct gl_list_implementation LIST;

static bool same(const void *left, const void *right) { return !strcmp(left, right); }
static size_t hash(const void *line) {
    return strlen(line) * 31 + (size_t)((const char *)line)[strlen(line) / 2] * 977;
}

int main(int count, char **arguments) {
    Pieces lines = load_lines(arguments[1]);
    gl_list_t list = gl_list_nx_create(&LIST, same, hash, NULL, true, lines.count / 4, (const void **)lines.items);
    for (size_t i = 0; i < 4 * lines.count; i++) {
        const char *line = lines.items[i % lines.count];
        size_t place = pick(gl_list_size(list));
        absorb_string(gl_list_get_at(list, place));
        if (i % 3 == 0)
            gl_list_remove_at(list, place);
        else
            require(i % 6 == 1 ? gl_list_nx_add_last(list, line) != NULL : gl_list_nx_add_at(list, place, line) != NULL,
                    line);
        if (i % 50 == 0)
            absorb(gl_list_indexof(list, lines.items[pick(lines.count)]));
    }
    gl_list_iterator_t iterator = gl_list_iterator(list);
    for (const void *line; gl_list_iterator_next(&iterator, &line, NULL);)
        absorb_string(line);
    gl_list_free(list);
    return print_checksum();
}
