// What the files that write debug information share.
#ifndef HUNCH_BACK_DWARF_H
#define HUNCH_BACK_DWARF_H

#include "hunch/debug.h"
#include "plan.h"

typedef struct Range {
    uint32_t start, end; // labels
} Range;
typedef VECTOR(Range) Ranges;

typedef struct CallSite {
    const char *callee; // its label, or "" if that is unknown
    uint32_t return_label;
    bool is_tail;
} CallSite;

// A function in the assembly, with its cold part.
typedef struct Routine {
    const Function *function;
    DebugEntry *entry; // NULL if it has no code
    uint32_t start_label;
    DebugEntry *first_scope, *start; // the innermost entry that holds its first instruction, and a label for that
    VECTOR(CallSite) calls;
    bool has_tail_calls, is_split;
} Routine;

typedef struct Dwarf {
    Plan *plan;
    Arena *arena;
    int version;
    Map files; // a path to its number in the line table
    Text file_directives, ranges;
    uint32_t label_count;
    Ranges code; // all of it
    DebugEntry *unit;
    Map routines, declarations; // by label
} Dwarf;

#define CODE_LABEL ".Lhunch_code"

// ---- dwarf.c

uint32_t dwarf_file_number(Dwarf *dwarf, const char *path);
void add_address(Dwarf *dwarf, DebugEntry *entry, DebugName name, uint32_t label, uint32_t offset);
void add_ranges(Dwarf *dwarf, DebugEntry *entry, const Ranges *ranges);
void add_expression(Dwarf *dwarf, DebugEntry *entry, DebugName name, const char *directives);
// The unit's entries, and whatever they refer to.
void write_dwarf(Dwarf *dwarf, Text *output);

// ---- call_sites.c

void mark_switch_jumps(Assembly *assembly); // in GCC's own output, to tell them from tail calls
void note_call(Dwarf *dwarf, Routine *caller, const AssemblyLine *line, Text *output); // just after any line is output
void add_call_sites(Dwarf *dwarf, const Routine *caller); // once every routine has its entry

#endif
