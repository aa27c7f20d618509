// x86-64 assembly text in GCC's syntax, as typed lines. It knows nothing of the IR.
#ifndef HUNCH_ASSEMBLY_H
#define HUNCH_ASSEMBLY_H

#include "support/support.h"

typedef enum LineKind { LINE_COMMENT, LINE_LABEL, LINE_DIRECTIVE, LINE_INSTRUCTION } LineKind; // or empty

// Where control goes after an instruction.
typedef enum LineFlow { LINE_FALLS_THROUGH, LINE_JUMPS, LINE_BRANCHES, LINE_CALLS, LINE_RETURNS, LINE_TRAPS } LineFlow;

typedef struct AssemblyLabel {
    const char *name;
    uint32_t id; // below Assembly.label_count, so that users can keep arrays beside the labels
    size_t line; // the index of its definition; SIZE_MAX if there is none
} AssemblyLabel;

typedef struct AssemblyLine {
    LineKind kind;
    LineFlow flow;
    bool is_inline;   // from the template of an asm statement, and so not GCC's own
    bool is_indirect; // a jump or call through a register or memory, other than the global offset table
    uint32_t size;    // of an instruction, in bytes, if GCC ran with -dp
    size_t offset;    // in the text that was parsed
    const char *text; // without the newline, and without the note of -dp
    const char *name; // of a label; a directive with its dot; a mnemonic without `notrack`; otherwise ""
    const char *operands;
    const AssemblyLabel *label; // that the line defines, or jumps to or calls by name
} AssemblyLine;

typedef VECTOR(AssemblyLine) AssemblyLines;

typedef struct Assembly {
    Arena *arena;
    AssemblyLines lines;
    Map labels;
    uint32_t label_count;
} Assembly;

Assembly assembly_parse(Arena *arena, const char *text);
AssemblyLine assembly_parse_line(Assembly *assembly, const char *text); // for a line that a user adds
void assembly_set_lines(Assembly *assembly, AssemblyLines lines);       // after a user has edited them
const AssemblyLabel *assembly_find_label(const Assembly *assembly, const char *name, size_t length); // NULL if unseen
bool is_directive(const AssemblyLine *line, const char *names); // one of these, as for is_among
static inline bool is_local_label(const AssemblyLabel *label) { return label && starts_with(label->name, ".L"); }

// The length of the unquoted symbol that starts the text.
size_t assembly_symbol_length(const char *text);
// The next symbol outside strings, or NULL.
const char *assembly_next_symbol(const char *text, size_t *length);
// Operand number `index` of a directive, between commas or spaces and without quotes and escapes; "" past the last.
const char *assembly_operand(Arena *arena, const AssemblyLine *directive, size_t index);

// ---- Which section the lines go into (sections.c)

typedef struct AssemblySection {
    const char *name;
    bool is_code;
} AssemblySection;

typedef struct SectionState {
    Arena *arena;
    AssemblySection current, previous;
    VECTOR(AssemblySection) pushed;
    Map code_names;
} SectionState;

SectionState sections_start(Arena *arena); // in .text
// Returns whether the line is a directive that changes the section.
bool sections_follow(SectionState *state, const AssemblyLine *line);

#endif
