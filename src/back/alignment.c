// Pads a small loop only if it would otherwise straddle one more 64-byte line than it must, since the processor fetches
// a line at a time. GCC pads to 16 bytes whatever the loop's size. With -dp it notes each instruction's length.
#include "emitter.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 64, LARGEST_LOOP = 96 };

typedef struct Label {
    size_t address;   // from 1
    size_t loop_size; // 0 unless a small loop starts here
} Label;

// Returns where the line's note starts, or NULL.
static const char *find_note(const char *line) {
    const char *end = strchrnul(line, '\n');
    const char *cost = line[0] == '\t' && line[1] != '.' ? memmem(line, (size_t)(end - line), "\t[c=", 4) : NULL;
    return cost ? memrchr(line, '\t', (size_t)(cost - line)) : NULL;
}

static void find_small_loops(Arena *arena, Map *labels, const char *assembly) {
    size_t address = 0, barrier = 0; // a loop that is worth padding starts after the last call, return or loop
    for (const char *line = assembly; *line; line = next_line(line)) {
        const char *note = find_note(line);
        if (starts_with(line, ".L"))
            *map_place(arena, labels, line, strcspn(line, ":\n")) =
                arena_copy(arena, &(Label){address + 1, 0}, sizeof(Label));
        const char *length = note ? strstr(note, " l=") : NULL;
        if (!length)
            continue;
        address += strtoul(length + strlen(" l="), NULL, 10);
        const char *target = strchr(line + 1, '\t') + 1;
        Label *label =
            line[1] == 'j' && !starts_with(line, "\tjmp") ? map_find(labels, target, strcspn(target, "\t")) : NULL;
        if (label && (label->address > barrier || label->loop_size) && address - label->address < LARGEST_LOOP)
            label->loop_size = address + 1 - label->address;
        if (label || starts_with(line, "\tcall") || starts_with(line, "\tret"))
            barrier = address;
    }
}

const char *align_loops(Arena *arena, const char *assembly) {
    Arena scratch = {0};
    Map labels = {0};
    find_small_loops(&scratch, &labels, assembly);
    Text output = {0};
    for (const char *line = assembly; *line; line = next_line(line)) {
        const Label *label = starts_with(line, ".L") ? map_find(&labels, line, strcspn(line, ":\n")) : NULL;
        const char *note = find_note(line);
        size_t most = label && label->loop_size ? (label->loop_size - 1) % LINE_BYTES : 0;
        if (most)
            text_format(&output, "\t.p2align 6,,%zu\n", most);
        text_append(&output, line, (size_t)((note ? note : next_line(line)) - line));
        text_add(&output, note ? "\n" : "");
    }
    const char *result = output.length ? arena_string(arena, output.data, output.length) : "";
    text_free(&output);
    arena_free(&scratch);
    return result;
}
