// Reads GCC's assembly text for what the linked code no longer shows: which side of a label a mark is on, what a jump
// table holds, and source lines. The labels that it adds are local, so the code stays byte for byte the same.
#include "hunch/wcet.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char SYMBOL_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";

typedef struct Reader {
    Listing *listing;
    Arena *arena;
    bool in_code, was_in_code;
    VECTOR(bool) pushed;
    Map code_sections, functions, files;
    Strings aliases; // name, target, name, target, ...
    Location location;
    size_t open_table; // 1 plus the index of the indirect jump that a table may still follow, or 0
} Reader;

static const char *skip_space(const char *text) { return text + strspn(text, " \t"); }

static size_t symbol_length(const char *text) {
    size_t length = 0;
    while (text[length] && (strchr(SYMBOL_CHARACTERS, text[length]) || text[length] & 0x80))
        length++;
    return length;
}

static const char *symbol_at(Reader *reader, const char *text) {
    return arena_string(reader->arena, text, symbol_length(text));
}

static const char *unquote(Reader *reader, const char *quoted) {
    char *result = arena_format(reader->arena, "%s", quoted), *out = result;
    for (const char *in = quoted + 1; *in && *in != '"'; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + in[3] - '0');
            in += 3;
        } else {
            in += *in == '\\' && in[1];
            *out++ = *in;
        }
    }
    *out = 0;
    return result;
}

static void enter_section(Reader *reader, const char *operands) {
    const char *name = arena_string(reader->arena, operands, strcspn(operands, ", \t"));
    const char *flags = strstr(operands, ",\"");
    if (starts_with(name, ".text") || (flags && memchr(flags + 2, 'x', strcspn(flags + 2, "\""))))
        map_put(reader->arena, &reader->code_sections, name, reader);
    reader->was_in_code = reader->in_code;
    reader->in_code = map_get(&reader->code_sections, name) != NULL;
}

static bool read_section_directive(Reader *reader, const char *name, const char *operands) {
    if (!strcmp(name, ".text") || !strcmp(name, ".data") || !strcmp(name, ".bss")) {
        enter_section(reader, name);
    } else if (!strcmp(name, ".section") || !strcmp(name, ".pushsection")) {
        if (name[1] == 'p')
            PUSH(reader->arena, reader->pushed, reader->in_code);
        enter_section(reader, operands);
    } else if (!strcmp(name, ".popsection") && reader->pushed.count) {
        reader->in_code = POP(reader->pushed);
    } else if (!strcmp(name, ".previous")) {
        bool previous = reader->was_in_code;
        reader->was_in_code = reader->in_code;
        reader->in_code = previous;
    } else {
        return false;
    }
    return true;
}

// Returns whether the directive puts bytes into the code.
static bool read_directive(Reader *reader, const char *name, const char *operands) {
    if (read_section_directive(reader, name, operands))
        return false;
    if (!strcmp(name, ".type") && strstr(operands, "@function")) {
        map_put(reader->arena, &reader->functions, symbol_at(reader, operands), reader);
    } else if (!strcmp(name, ".size")) {
        reader->open_table = 0; // data that follows an indirect tail call is not its table
    } else if (!strcmp(name, ".set") && strchr(operands, ',')) {
        PUSH(reader->arena, reader->aliases, symbol_at(reader, operands));
        PUSH(reader->arena, reader->aliases, symbol_at(reader, skip_space(strchr(operands, ',') + 1)));
    } else if (!strcmp(name, ".file") && isdigit((unsigned char)*operands) && strchr(operands, '"')) {
        map_put(reader->arena, &reader->files, symbol_at(reader, operands),
                (void *)unquote(reader, strchr(operands, '"')));
    } else if (!strcmp(name, ".loc")) {
        char *rest;
        uint32_t line = (uint32_t)strtoul(operands + symbol_length(operands), &rest, 10);
        reader->location =
            (Location){map_get(&reader->files, symbol_at(reader, operands)), line, (uint32_t)strtoul(rest, NULL, 10)};
    } else if ((!strcmp(name, ".long") || !strcmp(name, ".quad")) && reader->open_table &&
               starts_with(operands, ".L")) {
        PUSH(reader->arena, reader->listing->points.items[reader->open_table - 1].table, symbol_at(reader, operands));
    } else {
        return is_among(name, ".p2align .align .balign .byte .value .word .short .long .quad .zero .skip .fill .nops");
    }
    return false;
}

static void read_instruction(Reader *reader, const char *line, Point *point) {
    if (starts_with(line, "notrack "))
        line += strlen("notrack ");
    const char *operand = skip_space(line + symbol_length(line));
    bool is_indirect = *operand == '*' && !strstr(operand, "@GOTPCREL(");
    if ((*line == 'j' || starts_with(line, "call")) && !is_indirect)
        point->name = symbol_at(reader, operand + (*operand == '*'));
    reader->open_table = *line == 'j' && is_indirect ? reader->listing->points.count + 1 : 0;
    point->kind = POINT_INSTRUCTION;
}

// Returns whether the line is a point.
static bool read_line(Reader *reader, const char *line, Point *point) {
    const char *word = symbol_at(reader, line), *rest = line + strlen(word);
    Mark mark;
    if (*rest == ':' && *word && !*skip_space(rest + 1)) {
        point->kind = map_get(&reader->functions, word) ? POINT_FUNCTION : POINT_LABEL;
        point->name = word;
        if (point->kind == POINT_FUNCTION) {
            reader->open_table = 0;
            reader->location = (Location){0};
        }
    } else if (*line == '.' && *rest != ':') {
        point->kind = strstr(word, "align") ? POINT_PADDING : POINT_INSTRUCTION;
        return read_directive(reader, word, skip_space(rest)) && reader->in_code;
    } else if (mark_parse(reader->arena, line, &mark)) {
        point->kind = POINT_MARK;
        point->mark = arena_copy(reader->arena, &mark, sizeof mark);
    } else if (!*word) {
        return false;
    } else if (reader->in_code) {
        read_instruction(reader, line, point);
    }
    return reader->in_code;
}

static void name_target(Listing *listing, const char *name) {
    Point *label = map_get(&listing->labels, name);
    if (label)
        label->is_target = true;
}

static void resolve_labels(const Reader *reader) {
    Listing *listing = reader->listing;
    bool leads_nowhere = true;
    for (size_t i = listing->points.count; i-- > 0;) {
        Point *point = &listing->points.items[i];
        point->leads_nowhere = leads_nowhere && point->kind != POINT_INSTRUCTION;
        leads_nowhere = point->leads_nowhere || point->kind == POINT_FUNCTION;
        if (point->kind == POINT_FUNCTION || point->kind == POINT_LABEL)
            map_put(reader->arena, &listing->labels, point->name, point);
    }
    for (size_t i = 0; i < reader->aliases.count; i += 2)
        map_put(reader->arena, &listing->labels, reader->aliases.items[i],
                map_get(&listing->labels, reader->aliases.items[i + 1]));
    for (size_t i = 0; i < listing->points.count; i++) {
        const Point *point = &listing->points.items[i];
        if (point->kind == POINT_INSTRUCTION && point->name)
            name_target(listing, point->name);
        for (size_t entry = 0; entry < point->table.count; entry++)
            name_target(listing, point->table.items[entry]);
    }
}

void listing_parse(Listing *listing, const char *assembly, Text *labelled) {
    Reader reader = {.listing = listing, .arena = listing->arena, .in_code = true};
    listing->text = arena_format(reader.arena, "%s", assembly);
    for (const char *line = listing->text; *line;) {
        Point point = {.source = line, .length = strcspn(line, "\n")};
        int length = (int)point.length;
        if (read_line(&reader, skip_space(arena_string(reader.arena, line, point.length)), &point)) {
            size_t index = listing->points.count;
            point.location = reader.location;
            PUSH(reader.arena, listing->points, point);
            text_format(labelled, ".Lfrom%zu:\n%.*s\n.Lto%zu:\n", index, length, line, index);
        } else {
            text_format(labelled, "%.*s\n", length, line);
        }
        line += point.length + (line[point.length] != 0);
    }
    text_add(labelled, "\t.section .hunch.points,\"\",@progbits\n");
    for (size_t i = 0; i < listing->points.count; i++)
        text_format(labelled, "\t.quad .Lfrom%zu, .Lto%zu\n", i, i);
    resolve_labels(&reader);
}

const External *listing_external(const Listing *listing, const Point *point) {
    if (point->kind != POINT_INSTRUCTION || !point->name || map_get(&listing->labels, point->name))
        return NULL;
    return map_get(&listing->machine->externals, point->name);
}
