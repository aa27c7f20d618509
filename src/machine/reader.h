// What the files that read assembly text share.
#ifndef HUNCH_MACHINE_READER_H
#define HUNCH_MACHINE_READER_H

#include "machine/machine.h"

typedef struct SectionPair {
    MachineSection *current, *previous;
} SectionPair;

typedef struct AssemblyReader {
    MachineFile *file;
    uint32_t part;
    bool is_inline, has_code; // the latter: the part has had more than comments
    bool is_finished;         // see machine_parse_finished
    bool is_in_comment, is_in_macro;
    uint32_t open_blocks; // .rept, .macro and .if
    SectionPair sections;
    VECTOR(SectionPair) pushed;
    Strings source_files; // by the part's own numbers
    SourcePlace place;
    UnwindState unwind;
    VECTOR(UnwindState) remembered;
    VECTOR(Mention) mentions; // of the present line
} AssemblyReader;

static inline const char *skip_blanks(const char *text) {
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

// ---- operands.c

size_t name_length(const char *text); // of the unquoted name or number that starts the text
const char *skip_quoted(const char *quote);
const char *read_quoted(Arena *arena, const char *quote, size_t *length);
void find_mentions(AssemblyReader *reader, MachineLine *line, const char *from);
// These two come after find_mentions.
MachineSymbol *mentioned_at(const MachineLine *line, const char *place);
void read_operands(AssemblyReader *reader, MachineLine *line, const char *text);

// ---- directives.c

// Returns false for one that only sets the reader's state, and so leaves no line.
bool read_directive(AssemblyReader *reader, MachineLine *line, const char *operands);

#endif
