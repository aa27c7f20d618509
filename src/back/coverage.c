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

// A long string has its start in .ascii lines.
static MachineLine *label_before(MachineLine *string) {
    while (string->kind != LINE_LABEL)
        string = string->previous;
    return string;
}

// The new string goes before the old one, which stays as it is, since AddressSanitizer has been told its size.
static void replace_path(MachineFile *machine, MachineLine *old, const char *path) {
    static const char NAME[] = ".Lhunch_counts", GCOV_INFO[] = ".LPBX0";
    MachineLine *label = label_before(old), *string = machine_copy_line(machine, old);
    MachineLine *alignment = label->previous->kind == LINE_ALIGN ? machine_copy_line(machine, label->previous) : NULL;
    MachineSymbol *symbol = machine_symbol(machine, old->part, NAME, strlen(NAME));
    machine_add_label(machine, label, symbol);
    machine_set_string(machine, string, path);
    machine_insert(machine, label, string);
    if (alignment)
        machine_insert(machine, label, alignment);
    bool is_in_info = false;
    FOR_EACH_LINE (line, machine) {
        is_in_info = line->kind == LINE_LABEL ? line->symbol && !strcmp(line->symbol->name, GCOV_INFO) : is_in_info;
        if (is_in_info && line->kind == LINE_DATA && line->operands->value.symbol == label->symbol)
            line->operands->value.symbol = line->mentions->symbol = symbol;
    }
}

// libgccjit cannot be told where the counts go.
void rename_counts(const BackPlan *plan, MachineFile *machine) {
    FOR_EACH_LINE (line, machine)
        if (line->kind == LINE_STRING && !line->is_inline &&
            ends_with(machine_string(&machine->arena, line, &(size_t){0}), "/gccaux.gcda"))
            replace_path(machine, line, coverage_path(&machine->arena, plan, (int)line->part, ".gcda"));
}

static uint32_t word_at(const char *notes, size_t size, size_t offset) {
    uint32_t word = 0;
    if (offset + WORD <= size)
        memcpy(&word, notes + offset, WORD);
    return word;
}

static const char *key_of_start(Arena *arena, Location start) {
    return arena_format(arena, "%u:%u:%s", start.line, start.column, path_base_name(start.file));
}

// By where each function starts.
static Map find_ends(Arena *arena, const Module *module) {
    Map ends = {0};
    FOR_EACH_FUNCTION (function, module)
        if (function->symbol->location.file && function->end.line >= function->symbol->location.line)
            map_put(arena, &ends, key_of_start(arena, function->symbol->location), &function->end);
    return ends;
}

// A function's record goes on with its file, and the line and column of its start and of its end. libgccjit knows no
// end.
static void set_extent(Arena *arena, const Map *ends, char *notes, size_t size, size_t file) {
    size_t start = file + WORD + word_at(notes, size, file);
    if (start + 4 * WORD > size)
        return;
    Location place = {notes + file + WORD, word_at(notes, size, start), word_at(notes, size, start + WORD)};
    const Location *end = map_get(ends, key_of_start(arena, place));
    if (end)
        memcpy(notes + start + 2 * WORD, (uint32_t[]){end->line, end->column}, 2 * WORD);
}

// libgccjit marks every function as artificial, and gcov passes over those. The header is four words, a string and a
// word. A function's record has a tag, a length, three words and its name before the mark.
void write_coverage_notes(BackPlan *plan, int partition, const char *path) {
    size_t size = 0;
    char *notes = file_read(&plan->arena, path, &size);
    Map ends = find_ends(&plan->arena, plan->module);
    for (size_t record = 6 * WORD + word_at(notes, size, 4 * WORD); record < size;
         record += 2 * WORD + word_at(notes, size, record + WORD)) {
        size_t mark = record + 6 * WORD + word_at(notes, size, record + 5 * WORD);
        size_t line = mark + 2 * WORD + word_at(notes, size, mark + WORD); // 0 in a function that we made up
        if (word_at(notes, size, record) == TAG_FUNCTION && word_at(notes, size, line)) {
            memset(notes + mark, 0, WORD);
            set_extent(&plan->arena, &ends, notes, size, mark + WORD);
        }
    }
    file_write(coverage_path(&plan->arena, plan, partition, ".gcno"), notes, size);
    unlink(coverage_path(&plan->arena, plan, partition, ".gcda")); // it belongs to the earlier notes
}
