// Reads GCC's own DWARF from its assembly, where each number and each string is a line.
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
    VECTOR(Abbreviation) abbreviations; // whose codes count from 1
} DwarfReader;

static bool has_data(DwarfReader *reader) {
    while (reader->next && takes_no_room(reader->next))
        reader->next = reader->next->next;
    return reader->next && (reader->next->kind == LINE_DATA || reader->next->kind == LINE_STRING);
}

static const MachineLine *take(DwarfReader *reader) {
    if (!has_data(reader))
        fail_internal("GCC's debug information ends early");
    const MachineLine *line = reader->next;
    reader->next = line->next;
    return line;
}

static uint64_t take_number(DwarfReader *reader) {
    const MachineLine *line = take(reader);
    return line->kind == LINE_DATA ? (uint64_t)line->operands->value.number : 0;
}

static uint64_t size_in_bytes(const MachineLine *line) {
    if (line->kind != LINE_DATA || line->size)
        return line->size;
    int64_t number = line->operands->value.number;
    uint64_t magnitude = line->is_signed ? (uint64_t)(number < 0 ? ~number : number) << 1 : (uint64_t)number, size = 1;
    while (magnitude >>= 7)
        size++;
    return size;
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
    GccExpression block = {.first = reader->next};
    for (uint64_t done = 0; done < size; block.count++)
        done += size_in_bytes(take(reader));
    return block;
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
        variable->location = attribute.name == AT_LOCATION ? block : variable->location;
        break;
    case FORM_DATA16:
        take(reader);
        take(reader);
        break;
    default:
        take(reader);
    }
}

// The header has a length, the version, and two more numbers or, from version 5 on, three.
static void read_unit(DwarfReader *reader, GccVariables *variables) {
    take(reader);
    for (int rest = take_number(reader) >= 5 ? 3 : 2; rest > 0; rest--)
        take(reader);
    while (has_data(reader)) {
        uint64_t code = take_number(reader);
        if (!code || code > reader->abbreviations.count)
            continue;
        const Abbreviation *abbreviation = &reader->abbreviations.items[code - 1];
        GccVariable variable = {0};
        for (size_t i = 0; i < abbreviation->attributes.count; i++)
            read_attribute(reader, abbreviation->attributes.items[i], &variable);
        if (variable.name && (abbreviation->tag == DEBUG_VARIABLE || abbreviation->tag == DEBUG_PARAMETER))
            PUSH(reader->arena, *variables, variable);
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
