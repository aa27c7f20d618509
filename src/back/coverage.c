// --coverage: puts right what GCC's arc profiler writes under libgccjit. Each partition has notes and counts of its
// own.
#include "plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORD = 4, TAG_FUNCTION = 0x01000000 };

static const char *coverage_path(Arena *arena, const Plan *plan, int partition, const char *extension) {
    const char *stem = plan->options->coverage_stem;
    char *directory = *stem == '/' ? NULL : get_current_dir_name();
    const char *path = arena_format(arena, "%s%s%s%s%.0d%s", directory ? directory : "", directory ? "/" : "", stem,
                                    partition ? "-" : "", partition, extension);
    free(directory);
    return path;
}

// libgccjit cannot be told where the counts go. A long path has its start in .ascii lines.
void rename_counts(const Plan *plan, int partition, Assembly *assembly) {
    AssemblyLines lines = assembly->lines;
    for (size_t i = 0; i < lines.count; i++) {
        if (!is_directive(&lines.items[i], ".string") || !ends_with(lines.items[i].text, "/gccaux.gcda\""))
            continue;
        const char *path = coverage_path(assembly->arena, plan, partition, ".gcda");
        Text text = {0};
        text_add(&text, "\t.string\t");
        text_add_quoted(&text, path, strlen(path));
        lines.items[i].text = arena_string(assembly->arena, text.data, text.length);
        text_free(&text);
        for (size_t start = i; start-- > 0 && is_directive(&lines.items[start], ".ascii");)
            lines.items[start].text = "";
    }
}

static uint32_t word_at(const char *notes, size_t size, size_t offset) {
    uint32_t word = 0;
    if (offset + WORD <= size)
        memcpy(&word, notes + offset, WORD);
    return word;
}

// libgccjit marks every function as artificial, and gcov passes over those. The header is four words, a string and a
// word. A function's record has a tag, a length, three words and its name before the mark.
void write_coverage_notes(Plan *plan, int partition, const char *path) {
    size_t size = 0;
    char *notes = file_read(&plan->arena, path, &size);
    for (size_t record = 6 * WORD + word_at(notes, size, 4 * WORD); record < size;
         record += 2 * WORD + word_at(notes, size, record + WORD)) {
        size_t mark = record + 6 * WORD + word_at(notes, size, record + 5 * WORD);
        if (word_at(notes, size, record) == TAG_FUNCTION && mark + WORD <= size)
            memset(notes + mark, 0, WORD);
    }
    file_write(coverage_path(&plan->arena, plan, partition, ".gcno"), notes, size);
    unlink(coverage_path(&plan->arena, plan, partition, ".gcda")); // it belongs to the earlier notes
}
