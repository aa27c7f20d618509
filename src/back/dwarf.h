// What the files that write debug information share.
#ifndef HUNCH_BACK_DWARF_H
#define HUNCH_BACK_DWARF_H

#include "hunch/debug.h"
#include "plan.h"

typedef struct Range {
    uint32_t start, end; // labels
} Range;
typedef VECTOR(Range) Ranges;

typedef struct Dwarf {
    Plan *plan;
    Arena *arena;
    int version;
    Map files; // a path to its number in the line table
    Text file_directives, ranges;
    uint32_t label_count;
    Ranges code; // all of it
    DebugEntry *unit;
} Dwarf;

#define CODE_LABEL ".Lhunch_code"

// ---- dwarf.c

uint32_t dwarf_file_number(Dwarf *dwarf, const char *path);
void add_ranges(Dwarf *dwarf, DebugEntry *entry, const Ranges *ranges);
void add_expression(Dwarf *dwarf, DebugEntry *entry, DebugName name, const char *directives);
// The unit's entries, and whatever they refer to.
void write_dwarf(Dwarf *dwarf, Text *output);

#endif
