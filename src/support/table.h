// Tables for the terminal, Markdown and CSV. Cells are plain text in all three.
#ifndef HUNCH_TABLE_H
#define HUNCH_TABLE_H

#include "support/support.h"

typedef enum TableStyle { TABLE_TERMINAL, TABLE_MARKDOWN, TABLE_CSV } TableStyle;

typedef struct Table {
    Arena *arena;
    VECTOR(Strings) rows; // the first is the heading
} Table;                  // `Table table = {.arena = arena};`

void table_row(Table *table);
PRINTF_LIKE(2) void table_cell(Table *table, const char *format, ...);
// Adds a row from cells separated by '|'.
void table_heading(Table *table, const char *cells);
// Columns of numbers are aligned to the right.
void table_render(const Table *table, TableStyle style, Text *out);
void table_print(const Table *table);
// Appends users' text so that the terminal, Markdown or a spreadsheet shows it and does not act on it.
void text_add_escaped(Text *out, TableStyle style, const char *string);

#endif
