// Reads names, values, registers and the operands of AT&T syntax.
#include "reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// A dollar sign may be part of a name, but at the start it marks an immediate.
static bool starts_name(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '.' || character & 0x80;
}

size_t name_length(const char *text) {
    size_t length = 0;
    while (starts_name(text[length]) || (length && text[length] == '$'))
        length++;
    return length;
}

bool is_plain_name(const char *name) { return *name && !isdigit((unsigned char)*name) && !name[name_length(name)]; }

const char *skip_quoted(const char *quote) {
    for (quote++; *quote && *quote != '"'; quote++)
        quote += *quote == '\\' && quote[1];
    return quote + (*quote != '\0');
}

const char *read_quoted(Arena *arena, const char *quote, size_t *length) {
    static const char LETTERS[] = "bfnrt", MEANINGS[] = "\b\f\n\r\t";
    char *bytes = arena_allocate(arena, (size_t)(skip_quoted(quote) - quote) + 1);
    *length = 0;
    for (const char *next = quote + 1; *next && *next != '"';) {
        size_t digits = *next == '\\' ? MINIMUM(strspn(next + 1, "01234567"), 3) : 0;
        bool is_escape = *next == '\\' && next[1];
        const char *letter = is_escape ? strchr(LETTERS, next[1]) : NULL;
        int byte = digits ? 0 : letter ? MEANINGS[letter - LETTERS] : next[is_escape];
        for (size_t i = 1; i <= digits; i++)
            byte = byte * 8 + next[i] - '0';
        bytes[(*length)++] = (char)byte;
        next += 1 + (digits ? digits : is_escape);
    }
    return bytes;
}

static MachineRegister describe_register(const char *name) {
    static const char *const LEGACY[][8] = {{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
                                            {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
                                            {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
                                            {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
                                            {"ah", "ch", "dh", "bh", "", "", "", ""}};
    for (size_t row = 0; row < COUNT_OF(LEGACY); row++)
        for (uint8_t number = 0; number < 8; number++)
            if (*name && !strcmp(name, LEGACY[row][number]))
                return (MachineRegister){name, FILE_GENERAL, number, (uint8_t)(1 << row % 4)};
    char *suffix = NULL;
    unsigned long number = *name == 'r' && isdigit((unsigned char)name[1]) ? strtoul(name + 1, &suffix, 10) : 0;
    if (number >= 8 && number < GENERAL_REGISTER_COUNT)
        return (MachineRegister){name, FILE_GENERAL, (uint8_t)number,
                                 !*suffix         ? 8
                                 : *suffix == 'd' ? 4
                                 : *suffix == 'w' ? 2
                                                  : 1};
    return (MachineRegister){name, .file = !strcmp(name, "rip")                  ? FILE_RIP
                                           : is_among(name, "cs ds es fs gs ss") ? FILE_SEGMENT
                                                                                 : FILE_OTHER};
}

// Moves past the register that starts the text, if one does.
static const MachineRegister *accept_register(MachineFile *file, const char **text) {
    if (**text != '%')
        return NULL;
    size_t length = name_length(++*text);
    void **known = map_place(&file->arena, &file->registers, *text, length);
    if (!*known) {
        MachineRegister found = describe_register(arena_string(&file->arena, *text, length));
        *known = arena_copy(&file->arena, &found, sizeof found);
    }
    *text += length;
    return *known;
}

// In an instruction a quoted string is a name. In most directives it is data.
static bool has_quoted_names(const MachineLine *line) {
    return !line->is_inline && (line->kind == LINE_LABEL || line->kind == LINE_INSTRUCTION || line->kind == LINE_DATA ||
                                (line->kind >= LINE_GLOBAL && line->kind <= LINE_COMMON));
}

void find_mentions(AssemblyReader *reader, MachineLine *line, const char *from) {
    MachineFile *file = reader->file;
    reader->mentions.count = 0;
    for (const char *next = from; *next && (*next != '#' || line->is_inline);) {
        const char *start = next, *name = next;
        size_t length = name_length(next);
        if (*next == '%') {
            const MachineRegister *named = accept_register(file, &next);
            line->registers |= (uint16_t)((named->file == FILE_GENERAL) << named->number);
            continue;
        }
        next = *next == '"'   ? skip_quoted(next)
               : *next == '@' ? next + 1 + name_length(next + 1)
                              : next + MAXIMUM(length, 1);
        if (*start == '"' && has_quoted_names(line))
            name = read_quoted(&file->arena, start, &length);
        else if (isdigit((unsigned char)*start) || (length == 1 && *start == '.'))
            continue;
        if (length)
            PUSH(&file->arena, reader->mentions,
                 ((Mention){machine_symbol(file, reader->part, name, length), (uint32_t)(start - line->text),
                            (uint32_t)(next - start)}));
    }
    line->mention_count = (uint32_t)reader->mentions.count;
    if (line->mention_count)
        line->mentions = arena_copy(&file->arena, reader->mentions.items, line->mention_count * sizeof(Mention));
}

Strings machine_template_names(Arena *arena, const char *text) {
    Strings names = {0};
    while (*text) {
        size_t length = name_length(text);
        if (length)
            PUSH(arena, names, arena_string(arena, text, length));
        text = *text == '"' ? skip_quoted(text) : text + MAXIMUM(length, 1);
    }
    return names;
}

static const Mention *mention_at(const MachineLine *line, const char *place) {
    for (const Mention *mention = line->mentions; mention && mention < line->mentions + line->mention_count; mention++)
        if (line->text + mention->start == place)
            return mention;
    return NULL;
}

MachineSymbol *mentioned_at(const MachineLine *line, const char *place) {
    return mention_at(line, place) ? mention_at(line, place)->symbol : NULL;
}

// term: number | name ["@" relocation]. Returns false if the value has no room for it.
static bool read_term(MachineFile *file, const MachineLine *line, const char **text, bool is_negative,
                      MachineValue *value) {
    if (isdigit((unsigned char)**text)) {
        char *end;
        uint64_t number = strtoull(*text, &end, 0);
        value->number = (int64_t)((uint64_t)value->number + (is_negative ? -number : number));
        *text = end;
        return !starts_name(*end); // as "1f" does
    }
    const Mention *mention = mention_at(line, *text);
    MachineSymbol **place = is_negative ? &value->minus : &value->symbol;
    if (!mention || *place)
        return false;
    *place = mention->symbol;
    *text += mention->length;
    if (**text == '@') {
        size_t length = name_length(++*text);
        value->relocation = arena_string(&file->arena, *text, length);
        *text += length;
    }
    return true;
}

// value: ["-"] term {("+" | "-") term}
static bool read_value(MachineFile *file, const MachineLine *line, const char **text, MachineValue *value) {
    do {
        bool is_negative = **text == '-';
        *text += is_negative || **text == '+';
        if (!read_term(file, line, text, is_negative, value))
            return false;
    } while (**text == '+' || **text == '-');
    return true;
}

// memory: [value] ["(" [base] ["," index ["," scale]] ")"]
static bool read_memory(MachineFile *file, const MachineLine *line, const char **text, MachineOperand *operand) {
    if (**text != '(' && !read_value(file, line, text, &operand->value))
        return false;
    if (**text != '(')
        return true;
    ++*text;
    operand->base = accept_register(file, text);
    if (**text == ',') {
        ++*text;
        operand->index = accept_register(file, text);
        operand->scale = 1;
    }
    if (**text == ',' && isdigit((unsigned char)(*text)[1])) {
        operand->scale = (uint8_t)((*text)[1] - '0');
        *text += 2;
    }
    return **text == ')' && ++*text;
}

// numbered: digits ("f" | "b")
static bool is_numbered_label(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && name_length(text) == digits + 1 && strchr("fb", text[digits]);
}

// operand: ["*"] ("$" value | register | numbered | [segment ":"] memory)
static MachineOperand read_operand(MachineFile *file, const MachineLine *line, const char *text, const char *end) {
    MachineOperand operand = {OPERAND_MEMORY, .is_indirect = *text == '*'};
    text += operand.is_indirect;
    const MachineRegister *first = accept_register(file, &text);
    bool is_read = true;
    if (first && *text != ':') {
        operand.kind = OPERAND_REGISTER;
        operand.base = first;
    } else if (*text == '$') {
        operand.kind = OPERAND_IMMEDIATE;
        text++;
        is_read = read_value(file, line, &text, &operand.value);
    } else if (!first && is_numbered_label(text)) {
        operand.value.number = strtoll(text, NULL, 10);
        text += name_length(text);
        operand.kind = text[-1] == 'f' ? OPERAND_NEXT_LABEL : OPERAND_PREVIOUS_LABEL;
    } else {
        operand.segment = first;
        text += first != NULL;
        is_read = read_memory(file, line, &text, &operand);
    }
    return is_read && skip_blanks(text) >= end ? operand
                                               : (MachineOperand){OPERAND_OTHER, .is_indirect = operand.is_indirect};
}

static bool ends_operands(char character) { return !character || character == '#' || character == ';'; }

static const char *end_of_operand(const char *text) {
    for (int depth = 0; !ends_operands(*text) && (*text != ',' || depth);
         text = *text == '"' ? skip_quoted(text) : text + 1)
        depth += (*text == '(') - (*text == ')');
    return text;
}

void read_operands(AssemblyReader *reader, MachineLine *line, const char *text) {
    if (ends_operands(*text))
        return;
    line->operand_count = 1;
    for (const char *end = end_of_operand(text); *end == ','; end = end_of_operand(end + 1))
        line->operand_count++;
    line->operands = NEW_ARRAY(&reader->file->arena, MachineOperand, line->operand_count);
    for (uint32_t i = 0; i < line->operand_count; i++) {
        const char *end = end_of_operand(text);
        line->operands[i] = read_operand(reader->file, line, skip_blanks(text), end);
        text = end + 1;
    }
}
