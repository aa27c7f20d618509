// Reads GCC's own DWARF from its assembly, where each number and each string is a line. It is strict version 4,
// so no expression refers to another entry.
#include "gcc_dwarf.h"
#include "dwarf.h"

#include <string.h>

typedef struct AttributeForm {
    uint64_t name, form;
} AttributeForm;

typedef struct Abbreviation {
    uint64_t tag;
    VECTOR(AttributeForm) attributes;
} Abbreviation;

typedef struct DwarfReader {
    Arena *arena;
    const MachineLine *next;
    uint64_t offset;                    // of `next` in its unit
    VECTOR(Abbreviation) abbreviations; // whose codes count from 1
} DwarfReader;

static bool has_data(DwarfReader *reader) {
    while (reader->next && takes_no_room(reader->next))
        reader->next = reader->next->next;
    return reader->next && (reader->next->kind == LINE_DATA || reader->next->kind == LINE_STRING);
}

static uint64_t size_in_bytes(const MachineLine *line) {
    if (line->size)
        return line->size;
    int64_t number = line->operands->value.number;
    uint64_t magnitude = line->is_signed ? (uint64_t)(number < 0 ? ~number : number) << 1 : (uint64_t)number, size = 1;
    while (magnitude >>= 7)
        size++;
    return size;
}

static const MachineLine *take(DwarfReader *reader) {
    if (!has_data(reader))
        fail_internal("GCC's debug information ends early");
    const MachineLine *line = reader->next;
    size_t length = line->kind == LINE_DATA ? size_in_bytes(line) : 0;
    if (line->kind == LINE_STRING)
        machine_string(reader->arena, line, &length);
    reader->offset += length;
    reader->next = line->next;
    return line;
}

static uint64_t take_number(DwarfReader *reader) {
    const MachineLine *line = take(reader);
    return line->kind == LINE_DATA ? (uint64_t)line->operands->value.number : 0;
}

// A long string comes in several lines, of which the last ends it.
static const char *take_string(DwarfReader *reader) {
    const char *string = "";
    for (bool is_open = true; is_open;) {
        const MachineLine *line = take(reader);
        size_t length = 0;
        const char *piece = line->kind == LINE_STRING ? machine_string(reader->arena, line, &length) : "";
        is_open = length && piece[length - 1];
        string = *string ? arena_format(reader->arena, "%s%s", string, piece) : piece;
    }
    return string;
}

static const char *take_indirect_string(DwarfReader *reader) {
    const MachineSymbol *label = take(reader)->operands->value.symbol;
    return label && label->definition ? take_string(&(DwarfReader){reader->arena, .next = label->definition}) : "";
}

static GccExpression take_block(DwarfReader *reader) {
    GccExpression block = {.size = take_number(reader)};
    for (uint64_t start = reader->offset; reader->offset - start < block.size;)
        PUSH(reader->arena, block.lines, take(reader));
    return block;
}

// Each entry is a start, an end and an expression. Two zeros end the list.
static void take_location_list(DwarfReader *unit, GccVariable *variable) {
    const MachineSymbol *label = take(unit)->operands->value.symbol;
    DwarfReader reader = {unit->arena, .next = label ? label->definition : NULL};
    while (has_data(&reader)) {
        GccLocation location = {.start = take(&reader)->operands->value};
        location.end = take(&reader)->operands->value;
        if (!location.start.symbol)
            return;
        location.expression = take_block(&reader);
        PUSH(unit->arena, variable->locations, location);
    }
}

const char *print_expression(Arena *arena, GccExpression expression) {
    Text directives = {0};
    for (size_t i = 0; i < expression.lines.count; i++) {
        machine_print_line(expression.lines.items[i], &directives);
        text_add(&directives, "\n");
    }
    const char *result = arena_string(arena, directives.data, directives.length);
    text_free(&directives);
    return result;
}

static void read_abbreviations(DwarfReader *reader) {
    reader->abbreviations.count = 0;
    while (has_data(reader) && take_number(reader)) {
        Abbreviation abbreviation = {.tag = take_number(reader)};
        take(reader); // whether it has children
        for (AttributeForm own; own.name = take_number(reader), (own.form = take_number(reader));) {
            PUSH(reader->arena, abbreviation.attributes, own);
            if (own.form == FORM_IMPLICIT_CONSTANT)
                take(reader);
        }
        PUSH(reader->arena, reader->abbreviations, abbreviation);
    }
}

static void read_attribute(DwarfReader *reader, AttributeForm attribute, GccVariable *variable) {
    GccExpression block;
    const char *text;
    switch (attribute.form) {
    case FORM_FLAG_PRESENT:
    case FORM_IMPLICIT_CONSTANT:
        break;
    case FORM_STRING:
    case FORM_INDIRECT_STRING:
        text = attribute.form == FORM_STRING ? take_string(reader) : take_indirect_string(reader);
        variable->name = attribute.name == AT_NAME ? text : variable->name;
        break;
    case FORM_BLOCK1:
    case FORM_BLOCK2:
    case FORM_BLOCK4:
    case FORM_EXPRESSION:
        block = take_block(reader);
        if (attribute.name == AT_LOCATION && block.size)
            PUSH(reader->arena, variable->locations, (GccLocation){.expression = block});
        break;
    case FORM_DATA16:
        take(reader);
        take(reader);
        break;
    default:
        if (attribute.name == AT_LOCATION)
            take_location_list(reader, variable);
        else if (attribute.name == AT_ORIGIN)
            variable->origin = take_number(reader);
        else
            take(reader);
    }
}

// The header has four numbers.
static void read_unit(DwarfReader *reader, GccVariables *variables) {
    Map names = {0}; // by the entry's offset
    GccVariables found = {0};
    reader->offset = 0;
    for (int i = 0; i < 4; i++)
        take(reader);
    while (has_data(reader)) {
        uint64_t offset = reader->offset, code = take_number(reader);
        if (!code || code > reader->abbreviations.count)
            continue;
        const Abbreviation *abbreviation = &reader->abbreviations.items[code - 1];
        GccVariable variable = {0};
        for (size_t i = 0; i < abbreviation->attributes.count; i++)
            read_attribute(reader, abbreviation->attributes.items[i], &variable);
        if ((abbreviation->tag != DEBUG_VARIABLE && abbreviation->tag != DEBUG_PARAMETER) ||
            (variable.name && !strchr(variable.name, '#')))
            continue;
        *map_place(reader->arena, &names, &offset, sizeof offset) = (void *)variable.name;
        PUSH(reader->arena, found, variable);
    }
    for (GccVariable *variable = found.items; variable < END(found); variable++) {
        variable->name = variable->name ? variable->name : map_find(&names, &variable->origin, sizeof variable->origin);
        if (variable->name && variable->locations.count)
            PUSH(reader->arena, *variables, *variable);
    }
}

// GCC writes the entries before their abbreviations.
GccVariables read_gcc_variables(Arena *arena, const MachineFile *machine) {
    GccVariables variables = {0};
    const MachineLine *entries = NULL;
    FOR_EACH_LINE (line, machine) {
        DwarfReader reader = {arena, .next = line->next};
        if (line->kind != LINE_SECTION || line->is_inline || !has_data(&reader))
            continue;
        if (!strcmp(line->section->name, ".debug_info")) {
            entries = reader.next;
        } else if (entries && !strcmp(line->section->name, ".debug_abbrev")) {
            read_abbreviations(&reader);
            reader.next = entries;
            read_unit(&reader, &variables);
            entries = NULL;
        }
    }
    return variables;
}
