// Cuts the machine code into functions, and gives each line its place in the source.
#include "explorer.h"
#include "machine/machine.h"

#include <ctype.h>
#include <string.h>

// GCC's parts and clones of a function, such as f.cold and f.constprop.0, are listed with it.
static Subject *subject_of_label(Explorer *explorer, const char *label) {
    char *name = arena_format(explorer->arena, "%s", label);
    for (char *dot; !map_get(&explorer->subjects, name) && (dot = strrchr(name, '.'));)
        *dot = '\0';
    return map_get(&explorer->subjects, name);
}

// Instructions, the labels that they jump to, and jump tables.
static bool is_shown(const MachineLine *line) {
    if (line->kind == LINE_LABEL)
        return !is_local_symbol(line->symbol) || isdigit((unsigned char)line->symbol->name[strlen(".L")]);
    return line->kind == LINE_INSTRUCTION || (line->kind == LINE_DATA && is_local_symbol(line->operands->value.symbol));
}

// A row is a file, a line, and the text as a string.
static void add_row(Explorer *explorer, Subject *subject, const MachineLine *line) {
    Text text = {0};
    machine_print_line(line, &text);
    Location at = line->place.location;
    int row[] = {at.file && line->kind != LINE_LABEL ? file_number(explorer, at.file) : -1, (int)at.line,
                 string_number(explorer, text.data, text.length)};
    append_row(subject->assembly, row, COUNT_OF(row));
    text_free(&text);
}

void explorer_add_assembly(Explorer *explorer, const char *assembly) {
    MachineFile machine = {0};
    machine_parse(&machine, assembly);
    Subject *subject = NULL;
    FOR_EACH_LINE (line, &machine) {
        if (line->kind == LINE_SIZE)
            subject = NULL;
        else if (line->kind == LINE_LABEL && line->symbol && line->symbol->is_function)
            subject = subject_of_label(explorer, line->symbol->name);
        if (subject && is_shown(line))
            add_row(explorer, subject, line);
    }
    machine_free(&machine);
}
