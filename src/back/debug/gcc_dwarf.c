// Reads GCC's own DWARF from its assembly, where each number and each string is a line. It is version 4.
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
    VECTOR(const MachineLine *) block;
} DwarfReader;

// What we take from one entry.
typedef struct GccEntry {
    GccVariable variable;
    GccCall call;
    GccExpression value;
} GccEntry;

static bool has_data(DwarfReader *reader) {
    while (reader->next && takes_no_room(reader->next))
        reader->next = reader->next->next;
    return reader->next && (reader->next->kind == LINE_DATA || reader->next->kind == LINE_STRING);
}

static const MachineLine *take(DwarfReader *reader) {
    if (!has_data(reader))
        fail_internal("GCC's debug information ends early");
    const MachineLine *line = reader->next;
    size_t length = line->kind == LINE_DATA ? data_size(line) : 0;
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
    uint64_t size = take_number(reader);
    reader->block.count = 0;
    for (uint64_t start = reader->offset; reader->offset - start < size;)
        PUSH(reader->arena, reader->block, take(reader));
    return (GccExpression){arena_copy(reader->arena, reader->block.items, reader->block.count * sizeof(MachineLine *)),
                           reader->block.count};
}

// Each entry is a start, an end and an expression. Two zeros end the list.
static void take_location_list(DwarfReader *unit, GccVariable *variable) {
    const MachineSymbol *label = take(unit)->operands->value.symbol;
    const MachineLine *next = unit->next;
    uint64_t offset = unit->offset;
    for (unit->next = label ? label->definition : NULL; has_data(unit);) {
        GccLocation location = {.start = take(unit)->operands->value};
        location.end = take(unit)->operands->value;
        if (!location.start.symbol)
            break;
        location.expression = take_block(unit);
        PUSH(unit->arena, variable->locations, location);
    }
    unit->next = next;
    unit->offset = offset;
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

static void read_attribute(DwarfReader *reader, AttributeForm attribute, GccEntry *entry) {
    GccVariable *variable = &entry->variable;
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
        if (attribute.name == AT_LOCATION && block.count)
            PUSH(reader->arena, variable->locations, (GccLocation){.expression = block});
        else if (attribute.name == AT_GNU_CALL_VALUE)
            entry->value = block;
        else if (attribute.name == AT_GNU_CALL_TARGET)
            entry->call.target = block;
        break;
    case FORM_DATA16:
        take(reader);
        take(reader);
        break;
    default:
        if (attribute.name == AT_LOCATION && variable->name && !strchr(variable->name, '#'))
            take(reader); // one of our temporaries
        else if (attribute.name == AT_LOCATION)
            take_location_list(reader, variable);
        else if (attribute.name == AT_LOW_PC)
            entry->call.return_label = take(reader)->operands->value.symbol;
        else if (attribute.name == AT_ORIGIN)
            variable->origin = take_number(reader);
        else
            take(reader);
    }
}

// The header has four numbers.
static void read_unit(DwarfReader *reader, GccDwarf *result) {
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
        GccEntry entry = {0};
        for (size_t i = 0; i < abbreviation->attributes.count; i++)
            read_attribute(reader, abbreviation->attributes.items[i], &entry);
        GccVariable variable = entry.variable;
        if (abbreviation->tag == DEBUG_GNU_CALL_SITE)
            PUSH(reader->arena, result->calls, entry.call);
        if (abbreviation->tag == DEBUG_GNU_CALL_ARGUMENT && result->calls.count && variable.locations.count)
            PUSH(reader->arena, LAST(result->calls).arguments,
                 ((GccArgument){variable.locations.items->expression, entry.value}));
        if ((abbreviation->tag != DEBUG_VARIABLE && abbreviation->tag != DEBUG_PARAMETER) ||
            (variable.name && !strchr(variable.name, '#')))
            continue;
        *map_place(reader->arena, &names, &offset, sizeof offset) = (void *)variable.name;
        PUSH(reader->arena, found, variable);
    }
    for (GccVariable *variable = found.items; variable < END(found); variable++) {
        variable->name = variable->name ? variable->name : map_find(&names, &variable->origin, sizeof variable->origin);
        if (variable->name && variable->locations.count)
            PUSH(reader->arena, result->variables, *variable);
    }
}

// GCC writes the entries before their abbreviations.
GccDwarf read_gcc_dwarf(Arena *arena, const MachineFile *machine) {
    GccDwarf result = {0};
    const MachineLine *entries = NULL;
    FOR_EACH_LINE (line, machine) {
        if (line->kind != LINE_SECTION || line->is_inline)
            continue;
        DwarfReader reader = {arena, .next = line->next};
        if (!has_data(&reader))
            continue;
        if (!strcmp(line->section->name, ".debug_info")) {
            entries = reader.next;
        } else if (entries && !strcmp(line->section->name, ".debug_abbrev")) {
            read_abbreviations(&reader);
            reader.next = entries;
            read_unit(&reader, &result);
            entries = NULL;
        }
    }
    return result;
}
