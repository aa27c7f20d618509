// --coverage: puts right what GCC's arc profiler writes under libgccjit. Each partition has notes and counts of its
// own.
#include "plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORD = 4, TAG_FUNCTION = 0x01000000 };

static const char *coverage_path(Arena *arena, const BackPlan *plan, int partition, const char *extension) {
    const char *stem = plan->options->coverage_stem;
    char *directory = *stem == '/' ? NULL : get_current_dir_name();
    const char *path = arena_format(arena, "%s%s%s%s%.0d%s", directory ? directory : "", directory ? "/" : "", stem,
                                    partition ? "-" : "", partition, extension);
    free(directory);
    return path;
}

// libgccjit cannot be told where the counts go. A long path has its start in .ascii lines.
void rename_counts(const BackPlan *plan, MachineFile *machine) {
    FOR_EACH_LINE (line, machine) {
        if (line->kind != LINE_STRING || line->is_inline ||
            !ends_with(machine_string(&machine->arena, line, &(size_t){0}), "/gccaux.gcda"))
            continue;
        machine_set_string(machine, line, coverage_path(&machine->arena, plan, (int)line->part, ".gcda"));
        while (line->previous->kind == LINE_STRING && !line->previous->size)
            machine_remove(machine, line->previous);
    }
}

static uint32_t word_at(const char *notes, size_t size, size_t offset) {
    uint32_t word = 0;
    if (offset + WORD <= size)
        memcpy(&word, notes + offset, WORD);
    return word;
}

// A function's record goes on with its file, and the line and column of its start and of its end. libgccjit knows no
// end.
static void set_extent(const Module *module, char *notes, size_t size, size_t file) {
    size_t start = file + WORD + word_at(notes, size, file);
    if (start + 4 * WORD > size)
        return;
    FOR_EACH_FUNCTION (function, module) {
        Location place = function->symbol->location;
        if (place.file && place.line == word_at(notes, size, start) &&
            place.column == word_at(notes, size, start + WORD) && function->end.line >= place.line &&
            !strcmp(path_base_name(place.file), path_base_name(notes + file + WORD)))
            memcpy(notes + start + 2 * WORD, (uint32_t[]){function->end.line, function->end.column}, 2 * WORD);
    }
}

// libgccjit marks every function as artificial, and gcov passes over those. The header is four words, a string and a
// word. A function's record has a tag, a length, three words and its name before the mark.
void write_coverage_notes(BackPlan *plan, int partition, const char *path) {
    size_t size = 0;
    char *notes = file_read(&plan->arena, path, &size);
    for (size_t record = 6 * WORD + word_at(notes, size, 4 * WORD); record < size;
         record += 2 * WORD + word_at(notes, size, record + WORD)) {
        size_t mark = record + 6 * WORD + word_at(notes, size, record + 5 * WORD);
        if (word_at(notes, size, record) == TAG_FUNCTION && mark + WORD <= size) {
            memset(notes + mark, 0, WORD);
            set_extent(plan->module, notes, size, mark + WORD);
        }
    }
    file_write(coverage_path(&plan->arena, plan, partition, ".gcno"), notes, size);
    unlink(coverage_path(&plan->arena, plan, partition, ".gcda")); // it belongs to the earlier notes
}
