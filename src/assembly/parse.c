// Parses assembly text into typed lines.
#include "assembly/assembly.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_space(const char *text) { return text + strspn(text, " \t"); }

// A dollar sign may be part of a name, but at the start it marks an immediate.
static bool starts_symbol(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '.' || character & 0x80;
}

size_t assembly_symbol_length(const char *text) {
    size_t length = 0;
    while (starts_symbol(text[length]) || (length && text[length] == '$'))
        length++;
    return length;
}

static const char *skip_string(const char *quote) {
    for (quote++; *quote && *quote != '"'; quote++)
        quote += *quote == '\\' && quote[1];
    return quote + (*quote != '\0');
}

const char *assembly_next_symbol(const char *text, size_t *length) {
    while (*text && !starts_symbol(*text))
        text = *text == '"' ? skip_string(text) : text + 1;
    *length = assembly_symbol_length(text);
    return *text ? text : NULL;
}

static const char *unquote(Arena *arena, const char *quoted) {
    char *result = arena_format(arena, "%s", quoted), *out = result;
    for (const char *in = quoted + 1; *in && *in != '"'; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + in[3] - '0');
            in += 3;
        } else {
            in += *in == '\\' && in[1];
            *out++ = *in;
        }
    }
    *out = '\0';
    return result;
}

const char *assembly_operand(Arena *arena, const AssemblyLine *directive, size_t index) {
    const char *next = directive->operands;
    for (; index; index--) {
        next = *next == '"' ? skip_string(next) : next + strcspn(next, ", \t");
        next += strspn(next, ", \t");
    }
    return *next == '"' ? unquote(arena, next) : arena_string(arena, next, strcspn(next, ", \t"));
}

const AssemblyLabel *assembly_find_label(const Assembly *assembly, const char *name, size_t length) {
    return map_find(&assembly->labels, name, length);
}

static AssemblyLabel *label_named(Assembly *assembly, const char *name, size_t length) {
    void **place = map_place(assembly->arena, &assembly->labels, name, length);
    if (!*place) {
        AssemblyLabel label = {arena_string(assembly->arena, name, length), assembly->label_count++, SIZE_MAX};
        *place = arena_copy(assembly->arena, &label, sizeof label);
    }
    return *place;
}

bool is_directive(const AssemblyLine *line, const char *names) {
    return line->kind == LINE_DIRECTIVE && is_among(line->name, names);
}

static void read_flow(Assembly *assembly, AssemblyLine *line) {
    const char *mnemonic = line->name, *target = line->operands;
    line->flow = starts_with(mnemonic, "jmp")    ? LINE_JUMPS
                 : *mnemonic == 'j'              ? LINE_BRANCHES
                 : starts_with(mnemonic, "call") ? LINE_CALLS
                 : starts_with(mnemonic, "ret")  ? LINE_RETURNS
                 : !strcmp(mnemonic, "ud2")      ? LINE_TRAPS
                                                 : LINE_FALLS_THROUGH;
    if (line->flow < LINE_JUMPS || line->flow > LINE_CALLS)
        return;
    line->is_indirect = *target == '*' && !strstr(target, "@GOTPCREL(");
    target += *target == '*';
    if (!line->is_indirect)
        line->label = label_named(assembly, target, assembly_symbol_length(target));
}

AssemblyLine assembly_parse_line(Assembly *assembly, const char *text) {
    const char *start = skip_space(text);
    start += starts_with(start, "notrack ") ? strlen("notrack ") : 0;
    size_t length = assembly_symbol_length(start);
    AssemblyLine line = {.text = text, .name = "", .operands = skip_space(start + length)};
    if (length && start[length] == ':' && !*skip_space(start + length + 1)) {
        line.kind = LINE_LABEL;
        line.label = label_named(assembly, start, length);
        line.name = line.label->name;
    } else if (length) {
        line.kind = *start == '.' && start[length] != ':' ? LINE_DIRECTIVE : LINE_INSTRUCTION;
        line.name = arena_string(assembly->arena, start, length);
        read_flow(assembly, &line);
    }
    return line;
}

// With -dp an instruction ends in "\t# NUMBER\t[c=COST l=BYTES] PATTERN". This cuts that off, and gives the bytes.
static uint32_t take_note(char *text) {
    char *cost = text[0] == '\t' && text[1] != '.' ? strstr(text, "\t[c=") : NULL;
    char *note = cost ? memrchr(text, '\t', (size_t)(cost - text)) : NULL;
    const char *size = note ? strstr(note, " l=") : NULL;
    if (note)
        *note = '\0';
    return size ? (uint32_t)strtoul(size + strlen(" l="), NULL, 10) : 0;
}

// GCC writes these between two asm statements without ending the inline part.
static bool is_debug_line(const AssemblyLine *line) {
    if (line->kind != LINE_LABEL)
        return is_directive(line, ".loc .file");
    return is_among(line->name, ".LBB* .LBE* .LBI* .LVL*") && isdigit((unsigned char)line->name[strlen(".LBB")]) &&
           *line->text == '.';
}

void assembly_set_lines(Assembly *assembly, AssemblyLines lines) {
    assembly->lines = lines;
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].kind == LINE_LABEL)
            label_named(assembly, lines.items[i].name, strlen(lines.items[i].name))->line = i;
}

Assembly assembly_parse(Arena *arena, const char *text) {
    Assembly assembly = {.arena = arena};
    bool is_inline = false;
    for (char *start = arena_string(arena, text, strlen(text)), *rest = start; rest && *rest;) {
        char *own = strsep(&rest, "\n");
        is_inline = !strcmp(own, "#APP") || (is_inline && strcmp(own, "#NO_APP") != 0);
        uint32_t size = take_note(own);
        AssemblyLine line = assembly_parse_line(&assembly, own);
        line.size = size;
        line.offset = (size_t)(own - start);
        line.is_inline = is_inline && !is_debug_line(&line);
        PUSH(arena, assembly.lines, line);
    }
    assembly_set_lines(&assembly, assembly.lines);
    return assembly;
}
