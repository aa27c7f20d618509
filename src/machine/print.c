// Writes machine code as assembly text. A line that no pass made is written as it came, but for the symbols' names.
#include "machine/machine.h"

#include <inttypes.h>
#include <string.h>

void machine_print_name(const char *name, Text *output) {
    if (is_plain_name(name)) {
        text_add(output, name);
        return;
    }
    text_add(output, "\"");
    for (const char *next = name; *next; next++)
        text_format(output, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next == '\n' ? ' ' : *next);
    text_add(output, "\"");
}

static void print_symbol(MachineSymbol *symbol, Text *output) {
    machine_print_name(machine_resolve(symbol)->name, output);
}

void machine_print_value(MachineValue value, Text *output) {
    if (value.symbol)
        print_symbol(value.symbol, output);
    if (value.relocation)
        text_format(output, "@%s", value.relocation);
    if (value.minus) {
        text_add(output, "-");
        print_symbol(value.minus, output);
    }
    if (value.number || !(value.symbol || value.minus))
        text_format(output, value.symbol || value.minus ? "%+" PRId64 : "%" PRId64, value.number);
}

static void print_operand(const MachineOperand *operand, Text *output) {
    text_add(output, operand->is_indirect ? "*" : operand->kind == OPERAND_IMMEDIATE ? "$" : "");
    if (operand->kind == OPERAND_REGISTER) {
        text_format(output, "%%%s", operand->base->name);
        return;
    }
    if (operand->segment)
        text_format(output, "%%%s:", operand->segment->name);
    if (operand->value.symbol || operand->value.number || !operand->base)
        machine_print_value(operand->value, output);
    if (operand->base || operand->index)
        text_format(output, operand->base ? "(%%%s" : "(", operand->base ? operand->base->name : "");
    if (operand->index)
        text_format(output, ",%%%s,%d", operand->index->name, operand->scale);
    text_add(output, operand->base || operand->index ? ")" : "");
}

static void print_operands(const MachineLine *line, Text *output) {
    for (uint32_t i = 0; i < line->operand_count; i++) {
        text_add(output, i || line->symbol ? ", " : "\t");
        print_operand(&line->operands[i], output);
    }
}

// An alignment's `size` is the most that it may skip, or 0.
static void print_made(const MachineLine *line, Text *output) {
    switch (line->kind) {
    case LINE_LABEL:
        print_symbol(line->symbol, output);
        text_add(output, ":");
        break;
    case LINE_SECTION:
        text_add(output, "\t.section\t");
        if (is_plain_name(line->section->name))
            text_add(output, line->section->name);
        else
            text_add_quoted(output, line->section->name, strlen(line->section->name));
        text_add(output, line->section->attributes);
        break;
    case LINE_ALIGN:
        text_format(output, line->size ? "\t.p2align %d,,%u" : "\t.p2align %d", __builtin_ctzll(line->number),
                    line->size);
        break;
    case LINE_ORIGIN:
        text_format(output, "# %u ", line->place.location.line);
        text_add_quoted(output, line->place.location.file, strlen(line->place.location.file));
        text_add(output, " 1");
        break;
    default:
        text_format(output, "\t%s%s%s", line->is_untracked ? "notrack " : "", line->mnemonic, line->symbol ? "\t" : "");
        if (line->symbol)
            print_symbol(line->symbol, output);
        print_operands(line, output);
    }
}

void machine_print_line(const MachineLine *line, Text *output) {
    uint32_t done = 0;
    for (uint32_t i = 0; line->text && i < line->mention_count; i++) {
        Mention mention = line->mentions[i];
        text_append(output, line->text + done, mention.start - done);
        print_symbol(mention.symbol, output);
        done = mention.start + mention.length;
    }
    if (line->text)
        text_add(output, line->text + done);
    else
        print_made(line, output);
}

static bool is_same_place(Location left, Location right) {
    return left.line == right.line && left.column == right.column && left.file && !strcmp(left.file, right.file);
}

static bool needs_place(const MachineLine *line) {
    bool is_code = line->kind == LINE_INSTRUCTION || (line->is_inline && !takes_no_room(line));
    return is_code && line->section->is_code && line->place.location.file;
}

// The assembler counts an asm's lines from its origin, so a directive of ours goes before that.
static const MachineLine *placed_line(const MachineLine *line) {
    bool is_origin = line->kind == LINE_ORIGIN;
    while (is_origin && line->next && line->is_inline && takes_no_room(line))
        line = line->next;
    return needs_place(line) ? line : NULL;
}

void machine_print(MachineFile *file, Text *output) {
    Text code = {0};
    Location last = {0};
    FOR_EACH_LINE (line, file) {
        if (line->kind == LINE_LABEL && line->symbol && machine_resolve(line->symbol)->is_function)
            last = (Location){0};
        const MachineLine *placed = placed_line(line);
        if (placed && !is_same_place(last, placed->place.location)) {
            last = placed->place.location;
            text_format(&code, "\t.loc %u %u %u\n", machine_source_number(file, last.file), last.line, last.column);
        }
        machine_print_line(line, &code);
        text_add(&code, "\n");
    }
    for (size_t i = 0; i < file->source_files.count; i++) {
        text_format(output, "\t.file %zu ", i + 1);
        text_add_quoted(output, file->source_files.items[i], strlen(file->source_files.items[i]));
        text_add(output, "\n");
    }
    text_append(output, code.data, code.length);
    text_free(&code);
}
