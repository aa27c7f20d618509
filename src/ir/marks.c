// The marks of the WCET analyser: their numbers in the assembly, and the form that they had in older files.
#include "spelling.h"

#include <stdlib.h>

const FlowMark *ir_copy_mark(Arena *arena, FlowMark mark) {
    mark.text = arena_format(arena, "%s", mark.text ? mark.text : "");
    mark.location.file = mark.location.file ? arena_format(arena, "%s", mark.location.file) : NULL;
    return arena_copy(arena, &mark, sizeof mark);
}

// A hash, so that equal marks stay equal to GCC, and every copy of a module gives the same numbers.
uint64_t ir_mark_number(const FlowMark *mark) {
    Text text = {0};
    print_mark(mark, &text);
    uint64_t number = hash_bytes(text.data, text.length);
    text_free(&text);
    return number ? number : 1;
}

// A colon, and then a string in which "~" and two hexadecimal digits stand for a byte.
static const char *read_old_word(Arena *arena, const char *word) {
    char *result = arena_format(arena, "%s", word), *out = result;
    for (word++; *word; word++) {
        if (*word == '~' && word[1] && word[2]) {
            *out++ = (char)strtol((char[]){word[1], word[2], 0}, NULL, 16);
            word += 2;
        } else {
            *out++ = *word;
        }
    }
    *out = 0;
    return result;
}

const FlowMark *read_old_mark(Arena *arena, const char *text) {
    static const char PREFIX[] = "# hunch-flow ";
    static const char *const KINDS[] = {"entry", "body",     "named", "restriction", "targets", "probe",
                                        "size",  "size-end", "total", "total-size",  "depth"};
    Strings words = split_string(arena, starts_with(text, PREFIX) ? text + strlen(PREFIX) : "", " \t");
    MarkKind kind = 0;
    while (words.count && kind < COUNT_OF(KINDS) && strcmp(words.items[0], KINDS[kind]) != 0)
        kind++;
    if (words.count != 10 || kind == COUNT_OF(KINDS))
        return NULL;
    uint64_t numbers[8];
    for (size_t i = 1; i < COUNT_OF(numbers); i++)
        numbers[i] = strtoull(words.items[i], NULL, 10);
    const char *file = read_old_word(arena, words.items[8]);
    FlowMark mark = {.kind = kind,
                     .id = (uint32_t)numbers[1],
                     .minimum = numbers[2],
                     .maximum = numbers[3],
                     .is_inferred = numbers[4],
                     .is_reentrant = numbers[5],
                     .text = read_old_word(arena, words.items[9]),
                     .location = {*file ? file : NULL, (uint32_t)numbers[6], (uint32_t)numbers[7]}};
    return arena_copy(arena, &mark, sizeof mark);
}
