// Parses assembly text into typed lines.
#include "reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static MachineOperation operation_named(const char *mnemonic) {
    static const struct {
        const char *mnemonic;
        MachineOperation operation;
    } KNOWN[] = {{"movq", MACHINE_MOVE_QUAD}, {"movslq", MACHINE_EXTEND_LONG}, {"addq", MACHINE_ADD_QUAD},
                 {"jmp", MACHINE_JUMP},       {"jmpq", MACHINE_JUMP},          {"call", MACHINE_CALL},
                 {"callq", MACHINE_CALL},     {"ret", MACHINE_RETURN},         {"retq", MACHINE_RETURN},
                 {"ud2", MACHINE_TRAP}};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (*KNOWN[i].mnemonic == *mnemonic && !strcmp(KNOWN[i].mnemonic, mnemonic))
            return KNOWN[i].operation;
    return *mnemonic == 'j' || starts_with(mnemonic, "loop") ? MACHINE_BRANCH : MACHINE_OTHER;
}

static bool is_prefix(const char *word, size_t length) {
    static const char *const PREFIXES[] = {"notrack", "lock", "rep", "repz", "repnz", "data16", "bnd"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (*PREFIXES[i] == *word && strlen(PREFIXES[i]) == length && starts_with(word, PREFIXES[i]))
            return true;
    return false;
}

static void read_instruction(AssemblyReader *reader, MachineLine *line, const char *start) {
    const char *word = start;
    size_t length = name_length(word);
    while (is_prefix(word, length) && isalpha((unsigned char)word[length + strspn(word + length, "; \t")])) {
        line->is_untracked |= starts_with(word, "notrack");
        word += length + strspn(word + length, "; \t");
        length = name_length(word);
    }
    line->kind = LINE_INSTRUCTION;
    line->mnemonic = arena_string(&reader->file->arena, word, length);
    line->operation = operation_named(line->mnemonic);
    // A template may put a label or several statements on one line.
    find_mentions(reader, line, line->is_inline ? start : word + length);
    read_operands(reader, line, skip_blanks(word + length));
}

// GCC writes the labels of its debug information between two asm statements without ending the inline part.
static bool is_debug_label(const char *text) {
    return starts_with(text, ".L") && (text[2] == 'B' || text[2] == 'V') && text[3] && isdigit((unsigned char)text[4]);
}

static void read_label(AssemblyReader *reader, MachineLine *line, const char *start) {
    line->kind = LINE_LABEL;
    line->is_inline &= !is_debug_label(line->text);
    find_mentions(reader, line, start);
    if ((line->symbol = mentioned_at(line, start)))
        line->symbol->definition = line;
    if (line->symbol && line->symbol->is_function)
        reader->place = (SourcePlace){0};
}

// Before an asm GCC writes: # LINE "FILE" 1
static void read_comment(AssemblyReader *reader, MachineLine *line, const char *start) {
    char *rest;
    if (starts_with(start, MARK_PREFIX)) {
        line->kind = LINE_MARK;
        line->number = strtoull(start + strlen(MARK_PREFIX), &rest, 10);
        find_mentions(reader, line, rest);
        read_operands(reader, line, skip_blanks(rest));
    } else if (line->is_inline && starts_with(line->text, "# ") && ends_with(start, "\" 1") && strchr(start, '"')) {
        uint32_t number = (uint32_t)strtoul(start + 1, &rest, 10);
        const char *file = strchr(start, '"') + 1;
        line->kind = LINE_ORIGIN;
        line->place.location = (Location){
            arena_string(&reader->file->arena, file, (size_t)MAXIMUM(strrchr(start, '"') - file, 0)), .line = number};
    }
}

// With -dp an instruction ends in "\t# NUMBER\t[c=COST l=BYTES] PATTERN". This cuts that off, and gives the bytes.
static uint32_t take_size(char *text) {
    char *cost = text[0] == '\t' && text[1] != '.' ? strstr(text, "\t[c=") : NULL;
    char *note = cost ? memrchr(text, '\t', (size_t)(cost - text)) : NULL;
    const char *size = note ? strstr(note, " l=") : NULL;
    if (note)
        *note = '\0';
    return size ? (uint32_t)strtoul(size + strlen(" l="), NULL, 10) : 0;
}

static void read_line(AssemblyReader *reader, char *text) {
    if (*text == '#')
        reader->is_inline = !strcmp(text, "#APP") || (reader->is_inline && strcmp(text, "#NO_APP") != 0);
    MachineLine *line = NEW(&reader->file->arena, MachineLine);
    *line = (MachineLine){.is_inline = reader->is_inline,
                          .size = take_size(text),
                          .place = reader->place,
                          .unwind = reader->unwind,
                          .text = text};
    const char *start = skip_blanks(text), *end = *start == '"' ? skip_quoted(start) : start + name_length(start);
    if (end > start && *end == ':' && !*skip_blanks(end + 1)) {
        read_label(reader, line, start);
    } else if (*start == '.' && *end != ':') {
        line->mnemonic = arena_string(&reader->file->arena, start, (size_t)(end - start));
        if (!read_directive(reader, line, skip_blanks(end)))
            return;
    } else if (*start && *start != '#') {
        read_instruction(reader, line, start);
    } else {
        read_comment(reader, line, start);
    }
    line->part = reader->part;
    line->section = reader->sections.current;
    reader->has_code |= line->kind != LINE_COMMENT;
    machine_insert(reader->file, NULL, line);
}

void machine_parse(MachineFile *file, const char *text) {
    MachineSection *start = machine_section(file, ".text", "");
    AssemblyReader reader = {file, file->last ? file->last->part : 0, .has_code = file->last,
                             .sections = {start, start}};
    for (char *rest = arena_string(&file->arena, text, strlen(text)); rest && *rest;)
        read_line(&reader, strsep(&rest, "\n"));
}
