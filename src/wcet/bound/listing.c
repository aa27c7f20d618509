// Reads GCC's assembly text for what the linked code no longer shows: which side of a label a mark is on, what a jump
// table holds, and source lines. The labels that it adds are local, so the code stays byte for byte the same.
#include "assembly/assembly.h"
#include "wcet/wcet.h"

#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    Listing *listing;
    Arena *arena;
    SectionState sections;
    Map functions, ifuncs, files;
    Strings aliases; // name, target, name, target, ...
    Location location;
    bool has_changed_section; // since the last point
    size_t open_table;        // 1 plus the index of the indirect jump that a table may still follow, or 0
} Reader;

static uint32_t number_operand(const Reader *reader, const AssemblyLine *line, size_t index) {
    return (uint32_t)strtoul(assembly_operand(reader->arena, line, index), NULL, 10);
}

// Returns whether the directive puts bytes into the code.
static bool read_directive(Reader *reader, const AssemblyLine *line) {
    Arena *arena = reader->arena;
    const char *first = assembly_operand(arena, line, 0), *second = assembly_operand(arena, line, 1);
    if (is_directive(line, ".type") && !strcmp(second, "@function")) {
        map_put(arena, &reader->functions, first, reader);
    } else if (is_directive(line, ".type") && !strcmp(second, "@gnu_indirect_function")) {
        map_put(arena, &reader->ifuncs, first, reader);
    } else if (is_directive(line, ".size")) {
        reader->open_table = 0; // data that follows an indirect tail call is not its table
    } else if (is_directive(line, ".set")) {
        PUSH(arena, reader->aliases, first);
        PUSH(arena, reader->aliases, second);
    } else if (is_directive(line, ".file") && *second) {
        map_put(arena, &reader->files, first, (void *)second);
    } else if (is_directive(line, ".loc")) {
        reader->location = (Location){map_get(&reader->files, first), number_operand(reader, line, 1),
                                      number_operand(reader, line, 2)};
    } else if (is_directive(line, ".long .quad") && reader->open_table && starts_with(first, ".L")) {
        PUSH(arena, reader->listing->points.items[reader->open_table - 1].table,
             arena_string(arena, first, assembly_symbol_length(first)));
    } else {
        // An asm may use any directive, and a macro of its own.
        return line->is_inline ||
               is_directive(line,
                            ".p2align .align .balign .byte .value .word .short .long .quad .zero .skip .fill .nops");
    }
    return false;
}

// Returns whether the line is a point.
static bool read_line(Reader *reader, const AssemblyLine *line, Point *point) {
    Mark mark;
    if (sections_follow(&reader->sections, line)) {
        reader->has_changed_section = true;
        return false;
    }
    bool in_code = reader->sections.current.is_code;
    point->name = line->label ? line->label->name : NULL;
    if (line->kind == LINE_LABEL) {
        point->kind = map_get(&reader->functions, line->name) ? POINT_FUNCTION : POINT_LABEL;
        if (point->kind == POINT_FUNCTION) {
            reader->open_table = 0;
            reader->location = (Location){0};
        }
    } else if (line->kind == LINE_DIRECTIVE) {
        point->kind = is_directive(line, ".p2align .align .balign") ? POINT_PADDING : POINT_INSTRUCTION;
        return read_directive(reader, line) && in_code;
    } else if (line->kind == LINE_COMMENT) {
        if (!mark_parse(reader->arena, line->operands, &mark))
            return false;
        point->kind = POINT_MARK;
        point->mark = arena_copy(reader->arena, &mark, sizeof mark);
    } else if (in_code) {
        point->kind = POINT_INSTRUCTION;
        bool may_have_table = line->flow == LINE_JUMPS && line->is_indirect && !line->is_inline;
        reader->open_table = may_have_table ? reader->listing->points.count + 1 : 0;
    }
    return in_code;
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
        if (point->kind == POINT_FUNCTION)
            PUSH(reader->arena, listing->function_names, point->name);
    }
    for (size_t i = 0; i < reader->aliases.count; i += 2) {
        const char *alias = reader->aliases.items[i];
        Point *original = map_get(&listing->labels, reader->aliases.items[i + 1]);
        if (!original || map_get(&reader->ifuncs, alias))
            continue;
        map_put(reader->arena, &listing->labels, alias, original);
        if (original->kind == POINT_FUNCTION)
            PUSH(reader->arena, listing->function_names, alias);
    }
    for (size_t i = 0; i < listing->points.count; i++) {
        const Point *point = &listing->points.items[i];
        if (point->kind == POINT_INSTRUCTION && point->name)
            name_target(listing, point->name);
        for (size_t entry = 0; entry < point->table.count; entry++)
            name_target(listing, point->table.items[entry]);
    }
}

// How many blocks of the assembler's own the line opens, less those that it closes.
static int opened_blocks(Arena *arena, const AssemblyLine *line) {
    int count = 0;
    size_t length = 0;
    if (!line->is_inline || line->kind == LINE_COMMENT)
        return 0;
    for (const char *word = line->text; (word = assembly_next_symbol(word + length, &length));) {
        const char *name = *word == '.' ? arena_string(arena, word, length) : "";
        count += is_among(name, ".rept .irp .irpc .macro .if*") - is_among(name, ".endr .endm .endif");
    }
    return count;
}

// The lines of such a block may be assembled any number of times, so they can have no labels, and are one point.
static const AssemblyLine *last_of_block(Arena *arena, const AssemblyLine *line, const AssemblyLine *end) {
    for (int depth = opened_blocks(arena, line); depth > 0 && line + 1 < end;)
        depth += opened_blocks(arena, ++line);
    return line;
}

static void add_lines(Text *text, const AssemblyLine *first, const AssemblyLine *last) {
    for (const AssemblyLine *line = first; line <= last; line++)
        text_format(text, "%s\n", line->text);
}

void listing_parse(Listing *listing, const char *assembly, Text *labelled) {
    Reader reader = {listing, listing->arena, .sections = sections_start(listing->arena)};
    const char *source = listing->text = arena_format(reader.arena, "%s", assembly);
    AssemblyLines lines = assembly_parse(reader.arena, assembly).lines;
    const AssemblyLine *end = lines.items + lines.count;
    for (const AssemblyLine *line = lines.items, *last; line < end; line = last + 1) {
        last = last_of_block(reader.arena, line, end);
        Point point = {.source = source + line->offset, .length = strlen(line->text), .is_inline = line->is_inline};
        if (!read_line(&reader, line, &point)) {
            add_lines(labelled, line, last);
            continue;
        }
        point.location = reader.location;
        point.follows_section_change = reader.has_changed_section;
        reader.has_changed_section = false;
        text_format(labelled, ".Lfrom%zu:\n", listing->points.count);
        add_lines(labelled, line, last);
        text_format(labelled, ".Lto%zu:\n", listing->points.count);
        PUSH(reader.arena, listing->points, point);
    }
    resolve_labels(&reader);
}
