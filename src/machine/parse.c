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
    else
        line->number = strtoull(start, NULL, 10);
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

const char *machine_trimmed_text(const MachineLine *line) { return skip_blanks(line->text); }

static void follow_block_word(AssemblyReader *reader, const char *word) {
    if (is_among(word, ".rept .irp .irpc .macro .if*"))
        reader->open_blocks++;
    else if (is_among(word, ".endr .endm .endif") && reader->open_blocks)
        reader->open_blocks--;
    reader->is_in_macro = !strcmp(word, ".macro") || (reader->is_in_macro && strcmp(word, ".endm") != 0);
}

// Follows the blocks and the C comments that a line of an asm opens and closes.
static void follow_blocks(AssemblyReader *reader, const char *text) {
    while (*text && (*text != '#' || reader->is_in_comment)) {
        size_t length = name_length(text);
        if (starts_with(text, reader->is_in_comment ? "*/" : "/*")) {
            reader->is_in_comment = !reader->is_in_comment;
            length = 2;
        } else if (*text == '"' && !reader->is_in_comment) {
            length = (size_t)(skip_quoted(text) - text);
        } else if (*text == '.' && !reader->is_in_comment) {
            follow_block_word(reader, arena_string(&reader->file->arena, text, length));
        }
        text += MAXIMUM(length, 1);
    }
}

static void read_line(AssemblyReader *reader, char *text) {
    if (*text == '#')
        reader->is_inline = !strcmp(text, "#APP") || (reader->is_inline && strcmp(text, "#NO_APP") != 0);
    MachineLine *line = NEW(&reader->file->arena, MachineLine);
    *line = (MachineLine){.is_inline = reader->is_inline,
                          .is_continuation = reader->open_blocks || reader->is_in_comment,
                          .size = take_size(text),
                          .place = reader->place,
                          .unwind = reader->unwind,
                          .text = text};
    if (line->is_inline)
        follow_blocks(reader, text);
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

static void read_lines(MachineFile *file, const char *text, bool is_finished) {
    MachineSection *start = machine_section(file, ".text", "");
    AssemblyReader reader = {file, file->last ? file->last->part : 0, .has_code = file->last,
                             .is_finished = is_finished, .sections = {start, start}};
    for (char *rest = arena_string(&file->arena, text, strlen(text)); rest && *rest;)
        read_line(&reader, strsep(&rest, "\n"));
}

void machine_parse(MachineFile *file, const char *text) { read_lines(file, text, false); }

const MachineFile *machine_parse_finished(Arena *arena, const char *text) {
    MachineFile *file = NEW(arena, MachineFile);
    file->arena = *arena; // borrowed
    read_lines(file, text, true);
    *arena = file->arena;
    file->arena = (Arena){0};
    return file;
}
