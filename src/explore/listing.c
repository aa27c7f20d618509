// Cuts the assembly into functions, and gives each line the place that the last .loc directive named.
#include "explorer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Listing {
    Explorer *explorer;
    VECTOR(int) files; // from the assembler's numbers to the document's
    Subject *subject;  // NULL between functions
    int file, line;
} Listing;

// Reads the string that starts at `quote`, as GCC escapes it.
static const char *unquote(Arena *arena, const char *quote) {
    static const char LETTERS[] = "bfnrt", VALUES[] = "\b\f\n\r\t";
    char *text = arena_string(arena, quote + 1, strlen(quote + 1)), *kept = text;
    for (const char *next = quote + 1; *next && *next != '"'; next++) {
        if (*next != '\\' || !next[1]) {
            *kept++ = *next;
        } else if (strspn(++next, "01234567") >= 3) {
            *kept++ = (char)((next[0] - '0') << 6 | (next[1] - '0') << 3 | (next[2] - '0'));
            next += 2;
        } else {
            *kept++ = (char)(strchr(LETTERS, *next) ? VALUES[strchr(LETTERS, *next) - LETTERS] : *next);
        }
    }
    *kept = '\0';
    return text;
}

static void read_file_directive(Listing *listing, const char *operands) {
    size_t number = strtoul(operands, NULL, 10);
    const char *quote = strchr(operands, '"');
    if (!number || !quote || number > UINT16_MAX)
        return;
    while (listing->files.count <= number)
        PUSH(listing->explorer->arena, listing->files, -1);
    listing->files.items[number] = file_number(listing->explorer, unquote(listing->explorer->arena, quote));
}

static void read_location_directive(Listing *listing, const char *operands) {
    char *rest;
    size_t number = strtoul(operands, &rest, 10);
    listing->file = number < listing->files.count ? listing->files.items[number] : -1;
    listing->line = (int)strtol(rest, NULL, 10);
}

// GCC's parts and clones of a function, such as f.cold and f.constprop.0, are listed with it.
static Subject *subject_of_label(Explorer *explorer, const char *label) {
    char *name = arena_string(explorer->arena, label, strlen(label) - 1);
    for (char *dot; !map_get(&explorer->subjects, name) && (dot = strrchr(name, '.'));)
        *dot = '\0';
    return map_get(&explorer->subjects, name);
}

// Instructions, the labels that they jump to, and jump tables.
static bool is_code(const char *line) {
    if (starts_with(line, ".L"))
        return isdigit((unsigned char)line[2]);
    return *line != '#' && (!starts_with(line, "\t.") || strstr(line, "\t.long\t.L") || strstr(line, "\t.quad\t.L"));
}

// A row is a file, a line, and the text as a string.
void explorer_add_assembly(Explorer *explorer, const char *assembly) {
    Listing listing = {explorer, .file = -1};
    Strings lines = split_string(explorer->arena, assembly, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool is_label = *line != '\t' && ends_with(line, ":");
        if (starts_with(line, "\t.file "))
            read_file_directive(&listing, line + strlen("\t.file "));
        else if (starts_with(line, "\t.loc "))
            read_location_directive(&listing, line + strlen("\t.loc "));
        else if (starts_with(line, "\t.size\t"))
            listing.subject = NULL, listing.file = -1;
        else if (is_label && *line != '.')
            listing.subject = subject_of_label(explorer, line);
        if (listing.subject && is_code(line)) {
            int row[] = {is_label ? -1 : listing.file, listing.line, string_number(explorer, line, strlen(line))};
            append_row(listing.subject->assembly, row, COUNT_OF(row));
        }
    }
}
