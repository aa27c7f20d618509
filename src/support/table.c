// Renders tables, and keeps users' text from being read as markup.
#include "support/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void table_row(Table *table) { PUSH(table->arena, table->rows, (Strings){0}); }

void table_cell(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cell;
    int length = vasprintf(&cell, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail_out_of_memory();
    PUSH(table->arena, LAST(table->rows), valid_utf8(table->arena, arena_string(table->arena, cell, (size_t)length)));
    free(cell);
}

void table_heading(Table *table, const char *cells) {
    PUSH(table->arena, table->rows, split_string(table->arena, cells, "|"));
}

static void add_csv_cell(Text *out, const char *string) {
    bool is_formula = *string && strchr("=+-@\t\r", *string);
    bool is_quoted = is_formula || strpbrk(string, ",\"\r\n");
    text_add(out, is_formula ? "\"'" : is_quoted ? "\"" : "");
    for (; *string; string++)
        text_append(out, *string == '"' ? "\"\"" : string, *string == '"' ? 2 : 1);
    text_add(out, is_quoted ? "\"" : "");
}

void text_add_escaped(Text *out, TableStyle style, const char *string) {
    if (style == TABLE_CSV) {
        add_csv_cell(out, string);
        return;
    }
    for (; *string; string++) {
        if (style == TABLE_MARKDOWN && strchr("\\`*_[]<>|&~#$", *string))
            text_add(out, "\\");
        text_append(out, iscntrl((unsigned char)*string) ? " " : string, 1);
    }
}

static const char *cell_at(const Table *table, size_t row, size_t column) {
    const Strings *cells = &table->rows.items[row];
    return column < cells->count ? cells->items[column] : "";
}

static size_t character_count(const char *string) {
    size_t count = 0;
    for (; *string; string++)
        count += (*string & 0xc0) != 0x80;
    return count;
}

typedef struct Column {
    size_t width;
    bool is_numeric;
} Column;

static Column measure_column(const Table *table, size_t index) {
    Column column = {.is_numeric = true};
    for (size_t row = 0; row < table->rows.count; row++) {
        const char *cell = cell_at(table, row, index);
        column.width = MAXIMUM(column.width, character_count(cell));
        if (row && *cell && !isdigit((unsigned char)*cell) && !strchr("-<", *cell))
            column.is_numeric = false;
    }
    return column;
}

static void add_row(const Table *table, const Column *columns, size_t row, TableStyle style, Text *out) {
    static const char *const SEPARATORS[] = {[TABLE_TERMINAL] = "  ", [TABLE_MARKDOWN] = " | ", [TABLE_CSV] = ","};
    text_add(out, style == TABLE_MARKDOWN ? "| " : "");
    for (size_t i = 0; i < table->rows.items[0].count; i++) {
        const char *cell = cell_at(table, row, i);
        int padding = style == TABLE_TERMINAL ? (int)(columns[i].width - character_count(cell)) : 0;
        text_format(out, "%s%*s", i ? SEPARATORS[style] : "", columns[i].is_numeric ? padding : 0, "");
        text_add_escaped(out, style, cell);
        text_format(out, "%*s", columns[i].is_numeric ? 0 : padding, "");
    }
    while (style == TABLE_TERMINAL && out->length && out->data[out->length - 1] == ' ')
        out->length--;
    text_add(out, style == TABLE_MARKDOWN ? " |\n" : "\n");
}

void table_render(const Table *table, TableStyle style, Text *out) {
    size_t count = table->rows.items[0].count;
    Column *columns = NEW_ARRAY(table->arena, Column, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = measure_column(table, i);
    for (size_t row = 0; row < table->rows.count; row++) {
        add_row(table, columns, row, style, out);
        if (row == 0 && style == TABLE_MARKDOWN) {
            for (size_t i = 0; i < count; i++)
                text_add(out, columns[i].is_numeric ? "|--:" : "|---");
            text_add(out, "|\n");
        }
    }
}

void table_print(const Table *table) {
    Text text = {0};
    table_render(table, TABLE_TERMINAL, &text);
    fputs(text.data, stdout);
    text_free(&text);
}
