// Reads GCC's assembly text for what the linked code no longer shows: which side of a label a mark is on, what a jump
// table holds, and source lines. The labels that it adds are local, so the code stays byte for byte the same.
#include "hunch/assembly.h"
#include "hunch/wcet.h"

#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    Listing *listing;
    Arena *arena;
    SectionState sections;
    Map functions, files;
    Strings aliases; // name, target, name, target, ...
    Location location;
    size_t open_table; // 1 plus the index of the indirect jump that a table may still follow, or 0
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
        return is_directive(line,
                            ".p2align .align .balign .byte .value .word .short .long .quad .zero .skip .fill .nops");
    }
    return false;
}

// Returns whether the line is a point.
static bool read_line(Reader *reader, const AssemblyLine *line, Point *point) {
    Mark mark;
    if (sections_follow(&reader->sections, line))
        return false;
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
        reader->open_table = line->flow == LINE_JUMPS && line->is_indirect ? reader->listing->points.count + 1 : 0;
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
    Reader reader = {listing, listing->arena, .sections = sections_start(listing->arena)};
    const char *source = listing->text = arena_format(reader.arena, "%s", assembly);
    AssemblyLines lines = assembly_parse(reader.arena, assembly).lines;
    for (const AssemblyLine *line = lines.items; line < lines.items + lines.count; line++) {
        Point point = {.source = source + line->offset, .length = strlen(line->text)};
        if (read_line(&reader, line, &point)) {
            size_t index = listing->points.count;
            point.location = reader.location;
            PUSH(reader.arena, listing->points, point);
            text_format(labelled, ".Lfrom%zu:\n%s\n.Lto%zu:\n", index, line->text, index);
        } else {
            text_format(labelled, "%s\n", line->text);
        }
    }
    text_add(labelled, "\t.section .hunch.points,\"\",@progbits\n");
    for (size_t i = 0; i < listing->points.count; i++)
        text_format(labelled, "\t.quad .Lfrom%zu, .Lto%zu\n", i, i);
    resolve_labels(&reader);
}

const External *listing_external(const Listing *listing, const Point *point) {
    if (point->kind != POINT_INSTRUCTION || !point->name || map_get(&listing->labels, point->name))
        return NULL;
    const External *stated = map_get(&listing->machine->externals, point->name);
    return stated ? stated : map_get(&listing->library, point->name);
}
