// Gives each case of an interpreter's switch its own copy of the dispatch, which saves a jump and gives the processor's
// predictor a place for each. GCC does this for computed gotos alone, which libgccjit lacks, so it is done on the
// assembly: a jump to a short run of instructions that ends in an indirect jump becomes a copy of that run.
#include "emitter.h"

#include <string.h>

enum { LONGEST_DISPATCH = 12, FEWEST_CASES = 10 };

static const char JUMP[] = "\tjmp\t.L";

typedef struct Label {
    const char *start; // of the line after it
    uint32_t jumps;
} Label;

static Label *find_label(Arena *arena, Map *labels, const char *name) {
    void **place = map_place(arena, labels, name, strcspn(name, ":\n"));
    return *place ? *place : (*place = NEW(arena, Label));
}

// Copies the run at `line`, or returns false. Unwinding directives, calls and inline assembly cannot be copied.
static bool copy_dispatch(const char *line, Text *copy) {
    for (int count = 0; *line && count < LONGEST_DISPATCH; line = next_line(line)) {
        if (starts_with(line, ".L") || starts_with(line, "\t.p2align") || starts_with(line, "\t.loc "))
            continue;
        bool is_last = starts_with(line, "\tjmp\t*") || starts_with(line, "\tnotrack jmp\t*");
        if (*line != '\t' || line[1] == '.' || starts_with(line, "\tcall") || starts_with(line, "\tret") ||
            starts_with(line, "\tud2") || (starts_with(line, "\tjmp") && !is_last))
            return false;
        text_append(copy, line, (size_t)(next_line(line) - line));
        if (is_last)
            return true;
        count++;
    }
    return false;
}

const char *duplicate_dispatch(Arena *arena, const char *assembly) {
    Arena scratch = {0};
    Map labels = {0};
    for (const char *line = assembly; *line; line = next_line(line)) {
        if (starts_with(line, JUMP))
            find_label(&scratch, &labels, strchr(line, '.'))->jumps++;
        else if (starts_with(line, ".L"))
            find_label(&scratch, &labels, line)->start = next_line(line);
    }
    Text output = {0};
    bool is_users = false;
    for (const char *line = assembly; *line; line = next_line(line)) {
        is_users = starts_with(line, "#APP") || (is_users && !starts_with(line, "#NO_APP"));
        const Label *label =
            !is_users && starts_with(line, JUMP) ? find_label(&scratch, &labels, strchr(line, '.')) : NULL;
        size_t length = output.length;
        if (label && label->start && label->jumps >= FEWEST_CASES && copy_dispatch(label->start, &output))
            continue;
        output.length = length;
        text_append(&output, line, (size_t)(next_line(line) - line));
    }
    const char *result = output.length ? arena_string(arena, output.data, output.length) : "";
    text_free(&output);
    arena_free(&scratch);
    return result;
}
