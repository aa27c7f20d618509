// Writes a tree of entries as DWARF's sections. The assembler makes the line table from the .loc directives.
#include "dwarf.h"

#include <inttypes.h>
#include <string.h>

enum { RANGE_START_END = 6, UNIT_COMPILE = 1 };

uint32_t add_code_label(Dwarf *dwarf, MachineLine *before) {
    const char *name = arena_format(dwarf->arena, CODE_LABEL "%u", dwarf->label_count);
    machine_add_label(dwarf->machine, before, machine_symbol(dwarf->machine, 0, name, strlen(name)));
    return dwarf->label_count++;
}

static void add_assembly(Dwarf *dwarf, DebugEntry *entry, DebugName name, uint64_t form, const char *directives) {
    PUSH(dwarf->arena, entry->attributes, ((DebugAttribute){name, DEBUG_ASSEMBLY, form, directives, NULL}));
}

void add_offset(Dwarf *dwarf, DebugEntry *entry, DebugName name, const char *label) {
    add_assembly(dwarf, entry, name, dwarf->version >= 4 ? FORM_SECTION_OFFSET : FORM_DATA4,
                 arena_format(dwarf->arena, "\t.long %s\n", label));
}

void add_address(Dwarf *dwarf, DebugEntry *entry, DebugName name, uint32_t label, uint32_t offset) {
    add_assembly(dwarf, entry, name, FORM_ADDRESS,
                 arena_format(dwarf->arena, "\t.quad " CODE_LABEL "%u+%u\n", label, offset));
}

void add_ranges(Dwarf *dwarf, DebugEntry *entry, const CodeRanges *ranges) {
    for (int i = 0; ranges->count == 1 && entry != dwarf->unit && i < 2; i++)
        add_address(dwarf, entry, i ? AT_HIGH_PC : AT_LOW_PC, i ? ranges->items->end : ranges->items->start, 0);
    if (!ranges->count || (ranges->count == 1 && entry != dwarf->unit))
        return;
    const char *label = arena_format(dwarf->arena, ".Lhunch_ranges%u", dwarf->label_count++);
    add_offset(dwarf, entry, AT_RANGES, label);
    text_format(&dwarf->ranges, "%s:\n", label);
    for (const CodeRange *range = ranges->items; range < END(*ranges); range++) {
        text_format(&dwarf->ranges, dwarf->version >= 5 ? "\t.byte %d\n" : "", RANGE_START_END);
        text_format(&dwarf->ranges, "\t.quad " CODE_LABEL "%u, " CODE_LABEL "%u\n", range->start, range->end);
    }
    text_add(&dwarf->ranges, dwarf->version >= 5 ? "\t.byte 0\n" : "\t.quad 0, 0\n");
}

// An expression is under 128 bytes, so both forms start with one byte of length.
void add_expression(Dwarf *dwarf, DebugEntry *entry, DebugName name, const char *directives) {
    uint32_t label = dwarf->label_count++;
    add_assembly(
        dwarf, entry, name, dwarf->version >= 4 ? FORM_EXPRESSION : FORM_BLOCK1,
        arena_format(dwarf->arena, "\t.byte .Lhunch_end%u - . - 1\n%s.Lhunch_end%u:\n", label, directives, label));
}

typedef struct DwarfWriter {
    Dwarf *dwarf;
    Text *output, abbreviations;
    Map codes;
} DwarfWriter;

static uint64_t write_value(DwarfWriter *writer, const DebugAttribute *own, Text *values) {
    if (own->kind == DEBUG_ASSEMBLY) {
        text_add(values, own->text);
        return own->number;
    }
    if (own->kind == DEBUG_TEXT && own->name != AT_FILE && own->name != AT_CALL_FILE) {
        text_add(values, "\t.string ");
        text_add_quoted(values, own->text, strlen(own->text));
        text_add(values, "\n");
        return FORM_STRING;
    }
    if (own->kind == DEBUG_REFERENCE) {
        if (!own->entry->number) { // the unit takes in only the types that something uses
            own->entry->number = ++writer->dwarf->label_count;
            PUSH(writer->dwarf->arena, writer->dwarf->unit->children, own->entry);
        }
        text_format(values, "\t.long .Lhunch_entry%u - .Lhunch_info\n", own->entry->number);
        return FORM_REFERENCE4;
    }
    text_format(values, "\t%s%" PRIu64 "\n",
                own->kind == DEBUG_FLAG       ? ".byte "
                : own->kind == DEBUG_NEGATIVE ? ".sleb128 -"
                                              : ".uleb128 ",
                own->text                 ? machine_source_number(writer->dwarf->machine, own->text)
                : own->kind == DEBUG_FLAG ? 1
                                          : own->number);
    return own->kind == DEBUG_FLAG ? FORM_FLAG : own->kind == DEBUG_NEGATIVE ? FORM_SIGNED : FORM_UNSIGNED;
}

// Entries of one tag, with the same attributes in the same forms, share an abbreviation.
static size_t abbreviation_for(DwarfWriter *writer, const Text *shape) {
    void **code = map_place(writer->dwarf->arena, &writer->codes, shape->data, shape->length);
    if (*code)
        return (size_t)*code;
    text_format(&writer->abbreviations, "\t.uleb128 %zu", writer->codes.count);
    for (size_t at = 0; at < shape->length; at += sizeof(uint32_t)) {
        uint32_t number;
        memcpy(&number, shape->data + at, sizeof number);
        text_format(&writer->abbreviations, ", %u", number);
    }
    text_add(&writer->abbreviations, ", 0, 0\n");
    return (size_t)(*code = (void *)writer->codes.count);
}

static void write_entry(DwarfWriter *writer, const DebugEntry *entry) {
    Text shape = {0}, values = {0};
    bool has_children = entry->children.count;
    text_append(&shape, (uint32_t[]){entry->tag, has_children}, 2 * sizeof(uint32_t));
    for (const DebugAttribute *own = entry->attributes.items; own < END(entry->attributes); own++)
        if (own->name < AT_END_LINE)
            text_append(&shape, (uint32_t[]){own->name, (uint32_t)write_value(writer, own, &values)},
                        2 * sizeof(uint32_t));
    if (entry->number)
        text_format(writer->output, ".Lhunch_entry%u:\n", entry->number);
    text_format(writer->output, "\t.uleb128 %zu\n", abbreviation_for(writer, &shape));
    text_append(writer->output, values.data, values.length);
    text_free(&shape);
    text_free(&values);
    for (size_t i = 0; has_children && i < entry->children.count; i++)
        write_entry(writer, entry->children.items[i]);
    text_add(writer->output, has_children ? "\t.byte 0\n" : "");
}

static void start_section(Text *output, const char *name, int version) {
    text_format(output, "\t.section .debug_%s,\"\",@progbits\n.Lhunch_%s:\n", name, name);
    text_format(output, version ? "\t.long .Lhunch_%s_end - . - 4\n\t.value %d\n" : "", name, version);
}

static void write_lists(const Dwarf *dwarf, Text *output, const char *name, Text *lists) {
    if (lists->length) {
        start_section(output, name, dwarf->version >= 5 ? 5 : 0);
        text_format(output, "%s%s.Lhunch_%s_end:\n", dwarf->version >= 5 ? "\t.byte 8, 0\n\t.long 0\n" : "",
                    lists->data, name);
    }
    text_free(lists);
}

void write_dwarf(Dwarf *dwarf, Text *output) {
    DwarfWriter writer = {dwarf, .output = output};
    add_assembly(dwarf, dwarf->unit, AT_LOW_PC, FORM_ADDRESS, "\t.quad 0\n");
    add_ranges(dwarf, dwarf->unit, &dwarf->code);
    add_offset(dwarf, dwarf->unit, AT_LINES, ".Lhunch_line");
    start_section(output, "info", dwarf->version);
    text_format(output,
                dwarf->version >= 5 ? "\t.byte %d, 8\n\t.long .Lhunch_abbrev\n" : "\t.long .Lhunch_abbrev\n\t.byte 8\n",
                UNIT_COMPILE);
    write_entry(&writer, dwarf->unit);
    text_add(output, ".Lhunch_info_end:\n");
    start_section(output, "abbrev", 0);
    text_format(output, "%s\t.byte 0\n", writer.abbreviations.data);
    start_section(output, "aranges", 2);
    text_add(output, "\t.long .Lhunch_info\n\t.byte 8, 0\n\t.long 0\n");
    for (const CodeRange *range = dwarf->code.items; range < END(dwarf->code); range++)
        text_format(output, "\t.quad " CODE_LABEL "%u, " CODE_LABEL "%u - " CODE_LABEL "%u\n", range->start, range->end,
                    range->start);
    text_add(output, "\t.quad 0, 0\n.Lhunch_aranges_end:\n");
    write_lists(dwarf, output, dwarf->version >= 5 ? "rnglists" : "ranges", &dwarf->ranges);
    write_lists(dwarf, output, dwarf->version >= 5 ? "loclists" : "loc", &dwarf->location_lists);
    start_section(output, "line", 0);
    text_free(&writer.abbreviations);
}
