// Symbols, sections, and changes to the list of lines.
#include "machine/machine.h"

#include <string.h>

void machine_free(MachineFile *file) {
    arena_free(&file->arena);
    *file = (MachineFile){0};
}

static void **name_place(MachineFile *file, uint32_t part, const char *name, size_t length) {
    while (file->names.count <= part)
        PUSH(&file->arena, file->names, (Map){0});
    return map_place(&file->arena, &file->names.items[part], name, length);
}

MachineSymbol *machine_symbol(MachineFile *file, uint32_t part, const char *name, size_t length) {
    void **place = name_place(file, part, name, length);
    if (!*place) {
        MachineSymbol symbol = {arena_string(&file->arena, name, length), (uint32_t)file->symbols.count, .part = part};
        *place = arena_copy(&file->arena, &symbol, sizeof symbol);
        PUSH(&file->arena, file->symbols, *place);
    }
    return *place;
}

MachineSymbol *machine_find_symbol(const MachineFile *file, uint32_t part, const char *name) {
    return part < file->names.count ? map_get(&file->names.items[part], name) : NULL;
}

MachineSymbol *machine_resolve(MachineSymbol *symbol) {
    while (symbol && symbol->merged_into)
        symbol = symbol->merged_into;
    return symbol;
}

void machine_rename(MachineFile *file, MachineSymbol *symbol, const char *name) {
    if (machine_find_symbol(file, symbol->part, symbol->name) == symbol)
        *name_place(file, symbol->part, symbol->name, strlen(symbol->name)) = NULL;
    void **place = name_place(file, symbol->part, name, strlen(name));
    MachineSymbol *other = *place;
    if (!other) {
        symbol->name = arena_string(&file->arena, name, strlen(name));
        *place = symbol;
        return;
    }
    symbol->merged_into = other;
    other->definition = other->definition ? other->definition : symbol->definition;
    other->source = other->source ? other->source : symbol->source;
    other->is_function |= symbol->is_function;
    other->is_ifunc |= symbol->is_ifunc;
    other->is_built_for_size |= symbol->is_built_for_size;
    other->keeps_name |= symbol->keeps_name;
}

// A section's flags are given only the first time.
MachineSection *machine_section(MachineFile *file, const char *name, const char *attributes) {
    void **place = map_place(&file->arena, &file->sections, name, strlen(name));
    if (!*place) {
        const char *flags = strchr(attributes, '"');
        bool is_code = starts_with(name, ".text") || (flags && flags[1 + strcspn(flags + 1, "x\"")] == 'x');
        MachineSection section = {arena_format(&file->arena, "%s", name), arena_format(&file->arena, "%s", attributes),
                                  is_code};
        *place = arena_copy(&file->arena, &section, sizeof section);
    }
    return *place;
}

uint32_t machine_source_number(MachineFile *file, const char *path) {
    void **number = map_place(&file->arena, &file->source_numbers, path, strlen(path));
    if (!*number) {
        PUSH(&file->arena, file->source_files, arena_format(&file->arena, "%s", path));
        *number = (void *)file->source_files.count;
    }
    return (uint32_t)(uintptr_t)*number;
}

MachineLine *machine_new_line(MachineFile *file, const MachineLine *model, LineKind kind, uint32_t operand_count) {
    MachineLine line = {.kind = kind,
                        .part = model->part,
                        .operand_count = operand_count,
                        .operands = NEW_ARRAY(&file->arena, MachineOperand, operand_count),
                        .section = model->section,
                        .place = model->place,
                        .unwind = model->unwind};
    return arena_copy(&file->arena, &line, sizeof line);
}

MachineLine *machine_copy_line(MachineFile *file, const MachineLine *line) {
    return arena_copy(&file->arena, line, sizeof *line);
}

MachineLine *machine_add_label(MachineFile *file, MachineLine *before, MachineSymbol *symbol) {
    MachineLine *label = symbol->definition = machine_new_line(file, before, LINE_LABEL, 0);
    label->symbol = symbol;
    machine_insert(file, before, label);
    return label;
}

void machine_insert(MachineFile *file, MachineLine *before, MachineLine *line) {
    line->next = before;
    line->previous = before ? before->previous : file->last;
    *(line->previous ? &line->previous->next : &file->first) = line;
    *(before ? &before->previous : &file->last) = line;
}

void machine_remove(MachineFile *file, MachineLine *line) {
    *(line->previous ? &line->previous->next : &file->first) = line->next;
    *(line->next ? &line->next->previous : &file->last) = line->previous;
    MachineSymbol *symbol = machine_resolve(line->symbol);
    if (symbol && symbol->definition == line)
        symbol->definition = NULL;
}

void machine_replace(MachineFile *file, MachineLine *old, MachineLine *line) {
    machine_insert(file, old, line);
    machine_remove(file, old);
}

void machine_set_string(MachineFile *file, MachineLine *line, const char *string) {
    Text text = {0};
    text_format(&text, "\t%s\t", line->mnemonic);
    text_add_quoted(&text, string, strlen(string));
    line->text = arena_string(&file->arena, text.data, text.length);
    text_free(&text);
}

void machine_remark(MachineFile *file, MachineRemark remark) { PUSH(&file->arena, file->remarks, remark); }

MachineSymbol *machine_target(const MachineLine *line) {
    bool takes_target = line->operation >= MACHINE_JUMP && line->operation <= MACHINE_CALL && line->operand_count == 1;
    const MachineOperand *operand = takes_target && line->operands->kind == OPERAND_MEMORY ? line->operands : NULL;
    if (!operand || operand->value.minus || operand->value.number)
        return NULL;
    bool is_through_table = operand->value.relocation && !strcmp(operand->value.relocation, "GOTPCREL");
    return !operand->is_indirect || is_through_table ? machine_resolve(operand->value.symbol) : NULL;
}

bool takes_no_room(const MachineLine *line) {
    return line->kind == LINE_COMMENT || line->kind == LINE_LABEL || line->kind == LINE_ORIGIN ||
           line->kind == LINE_MARK;
}
