// Where code happens to lie changes a program's speed by several per cent, through cache lines and the predictors'
// tables. Another layout is the same code, linked behind an object of padding that never runs.
#include "measure/measure.h"

enum { FUNCTION_ALIGNMENT = 16, LINE_SIZE = 64, PAGE_SIZE = 4096 };

const char *layout_path(Arena *arena, const char *path, size_t layout) {
    return path && layout ? arena_format(arena, "%s.%zu", path, layout) : path;
}

const char *layout_flag(Arena *arena, uint64_t seed, size_t layout) {
    // The linker gathers code into these groups, in this order, and each moves against the one before.
    static const char *const GROUPS[] = {".text.unlikely", ".text.startup", ".text.hot", ".text"};
    Random random = {seed * MOST_LAYOUTS + layout};
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) {
        // Successive layouts take each place within a cache line in turn. R keeps the section from --gc-sections.
        size_t within_line = i ? 0 : layout * FUNCTION_ALIGNMENT % LINE_SIZE;
        size_t lines = 1 + random_below(&random, PAGE_SIZE / LINE_SIZE);
        text_format(&text, ".section %s.padding,\"axR\",@progbits\n.skip %zu,0xcc\n", GROUPS[i],
                    lines * LINE_SIZE + within_line);
    }
    text_add(&text, ".section .note.GNU-stack,\"\",@progbits\n");
    const char *object = path_resolved(arena, temporary_path(arena, ".o"));
    Process assembler = {split_string(arena, "as -o", " "), .input_path = temporary_path(arena, ".s")};
    PUSH(arena, assembler.arguments, object);
    file_write(assembler.input_path, text.data, text.length);
    text_free(&text);
    if (process_run(&assembler) != 0)
        fail("cannot assemble the padding for --layouts, which needs GNU as 2.36 or later");
    return arena_format(arena, "-Wl,%s", object);
}
