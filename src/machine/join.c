// Makes one file of the outputs of several runs of GCC. What each says of the whole file goes, a name that two of
// them made up gets a suffix, and any other name means the same thing in all. Mark 0, which was only there for GCC to
// see, goes too.
#include "machine/machine.h"

#include <ctype.h>
#include <string.h>

// Each run defines the retpolines that it uses.
static bool repeats_thunk(MachineFile *file, Map *owners, const MachineLine *line) {
    if (!starts_with(line->section->name, ".text.__x86_"))
        return false;
    const MachineLine **first =
        (const MachineLine **)map_place(&file->arena, owners, &line->section, sizeof line->section);
    *first = *first ? *first : line;
    return (*first)->part != line->part;
}

// GCC's own DWARF describes one run, and our temporaries.
static bool describes_file(const MachineLine *line) {
    const char *section = line->section->name;
    return line->kind == LINE_IDENTITY || starts_with(section, ".debug_") ||
           (starts_with(section, ".note.") && is_among(section, ".note.GNU-stack .note.gnu.property"));
}

// GCC leaves the labels that it has deleted wherever they were, even between two asm statements.
static bool is_made_up(const MachineSymbol *symbol) {
    bool is_numbered = is_local_symbol(symbol) && isdigit((unsigned char)symbol->name[strlen(".L")]);
    return symbol->definition && !symbol->keeps_name && (!symbol->definition->is_inline || is_numbered);
}

static bool is_taken(const MachineFile *file, const MachineSymbol *symbol, const char *name) {
    const MachineSymbol *rival = machine_find_symbol(file, 0, name),
                        *own = machine_find_symbol(file, symbol->part, name);
    return (rival && rival->definition) || (own && own != symbol);
}

static void move_to_first_part(MachineFile *file, MachineSymbol *symbol) {
    const char *name = symbol->name;
    while (is_made_up(symbol) && is_taken(file, symbol, name))
        name = arena_format(&file->arena, "%s.%u", name, symbol->part);
    symbol->part = 0;
    machine_rename(file, symbol, name);
}

void join_parts(MachineFile *file) {
    Map owners = {0};
    FOR_EACH_LINE (line, file)
        if (line->kind == LINE_MARK ? !line->number
                                    : !line->is_inline && (describes_file(line) || repeats_thunk(file, &owners, line)))
            machine_remove(file, line);
    for (size_t i = 0; i < file->symbols.count; i++)
        if (file->symbols.items[i]->part && !file->symbols.items[i]->merged_into)
            move_to_first_part(file, file->symbols.items[i]);
    FOR_EACH_LINE (line, file)
        line->part = 0;
}
