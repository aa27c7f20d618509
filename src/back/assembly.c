// Joins the partitions' assembly into one file, and adds what libgccjit cannot say.
#include "emitter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The end of the temporary name by which libgccjit calls the unit in debug information.
#define FAKE_SOURCE "/fake.c\"\n"

typedef struct Rewriter {
    Plan *plan;
    int partition;
    Text *output;
    Map *files;                     // over all partitions: a file's name to its number
    VECTOR(uintptr_t) file_numbers; // this partition's to those
    bool keeps_debug_sections, in_debug_section;
} Rewriter;

const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line != '\0');
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '.';
}

static bool has_plain_name(const Symbol *symbol) {
    bool is_plain = !isdigit((unsigned char)*symbol->name);
    for (const char *next = symbol->name; *next; next++)
        is_plain &= is_name_character(*next) || *next & 0x80 || (*next == '$' && next != symbol->name);
    return is_plain;
}

void add_symbol_name(Text *output, const Symbol *symbol) {
    if (has_plain_name(symbol)) {
        text_add(output, symbol->name);
        return;
    }
    text_add(output, "\"");
    for (const char *next = symbol->name; *next; next++)
        text_format(output, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next == '\n' ? ' ' : *next);
    text_add(output, "\"");
}

// Sets `end` to what follows the stand-in.
static const Symbol *stand_in_symbol(const Module *module, const char *stand_in, char **end) {
    unsigned long id = strtoul(stand_in + strlen(STAND_IN_PREFIX), end, 10);
    return id < module->symbols.count ? module->symbols.items[id] : NULL;
}

static const Symbol *named_symbol(Rewriter *rewriter, const char *name) {
    const Module *module = rewriter->plan->module;
    if (!starts_with(name, STAND_IN_PREFIX))
        return ir_find_symbol(module, arena_string(&rewriter->plan->arena, name, strcspn(name, ",\n")));
    char *end;
    const Symbol *symbol = stand_in_symbol(module, name, &end);
    return *end != '.' ? symbol : NULL;
}

// GCC adds suffixes such as ".cold" to a stand-in. The real name can take them too, unless it needs quotes.
static const char *add_real_name(const Rewriter *rewriter, const char *stand_in) {
    char *end;
    const Symbol *symbol = stand_in_symbol(rewriter->plan->module, stand_in, &end);
    if (!symbol || (*end == '.' && !has_plain_name(symbol)))
        return stand_in;
    add_symbol_name(rewriter->output, symbol);
    return end;
}

// Puts real names back, and keeps each partition's private labels apart.
static void add_with_names(Rewriter *rewriter, const char *next, const char *end) {
    const char *copied = next;
    while (next < end) {
        const char *start = next++;
        if (*start == '"') {
            while (next < end && *next != '"')
                next += *next == '\\' ? 2 : 1;
            next++;
        }
        if (!is_name_character(*start))
            continue;
        while (next < end && is_name_character(*next))
            next++;
        if (*start == '_' && starts_with(start, STAND_IN_PREFIX)) {
            text_append(rewriter->output, copied, (size_t)(start - copied));
            copied = add_real_name(rewriter, start);
        } else if (rewriter->partition && (starts_with(start, ".L") || starts_with(start, "CSWTCH."))) {
            text_append(rewriter->output, copied, (size_t)(next - copied));
            text_format(rewriter->output, ".%d", rewriter->partition);
            copied = next;
        }
    }
    text_append(rewriter->output, copied, (size_t)(end - copied));
}

// GCC's own DWARF describes one partition and our temporaries. Without it, the assembler makes line tables and function
// entries from the .file and .loc directives, which are renumbered here. Returns whether the line has been dealt with.
static bool rewrite_debug_line(Rewriter *rewriter, const char *line, const char *end) {
    if (starts_with(line, "\t.section") || starts_with(line, "\t.text"))
        rewriter->in_debug_section = starts_with(line, "\t.section\t.debug_");
    bool is_file = starts_with(line, "\t.file ");
    if (!is_file && !starts_with(line, "\t.loc "))
        return rewriter->in_debug_section;
    char *rest;
    size_t number = strtoul(strchr(line, ' '), &rest, 10);
    while (rewriter->file_numbers.count <= number)
        PUSH(&rewriter->plan->arena, rewriter->file_numbers, 0);
    if (is_file && number) {
        void **known = map_place(&rewriter->plan->arena, rewriter->files, rest, (size_t)(end - rest));
        rewriter->file_numbers.items[number] =
            (uintptr_t)(*known = *known ? *known : (void *)(uintptr_t)rewriter->files->count);
    }
    if (number)
        text_format(rewriter->output, "\t.%s %zu%.*s", is_file ? "file" : "loc",
                    (size_t)rewriter->file_numbers.items[number], (int)(end - rest), rest);
    return true;
}

static void rewrite_line(Rewriter *rewriter, const char *line, const char *end) {
    Text *output = rewriter->output;
    const char *section = rewriter->plan->partitions.items[rewriter->partition].section;
    if (starts_with(line, "\t.file\t") || starts_with(line, "\t" RESTRAINT_PREFIX) || starts_with(line, "\t.ident\t") ||
        starts_with(line, "\t.section\t.note.GNU-stack") ||
        (!rewriter->keeps_debug_sections && rewrite_debug_line(rewriter, line, end)))
        return;
    const char *fake_end = memmem(line, (size_t)(end - line), FAKE_SOURCE, strlen(FAKE_SOURCE));
    if (fake_end && memmem(line, (size_t)(end - line), "/libgccjit-", strlen("/libgccjit-"))) {
        text_append(output, line, (size_t)((const char *)memrchr(line, '"', (size_t)(fake_end - line)) - line));
        text_add_quoted(output, rewriter->plan->module->source, strlen(rewriter->plan->module->source));
        text_add(output, "\n");
        return;
    }
    if (section && starts_with(line, "\t.text\n")) {
        text_add(output, "\t.section\t");
        text_add_quoted(output, section, strlen(section));
        text_add(output, ",\"ax\",@progbits\n");
        return;
    }
    const Symbol *symbol = starts_with(line, "\t.globl\t") || starts_with(line, "\t.type\t")
                               ? named_symbol(rewriter, strchr(line + 1, '\t') + 1)
                               : NULL;
    if (symbol && line[2] == 'g' && symbol->linkage != LINKAGE_EXTERNAL)
        return; // it was exported only to keep GCC from changing or dropping it
    if (symbol && symbol->function && symbol->alignment > 1)
        text_format(output, "\t.balign %u\n", symbol->alignment);
    add_with_names(rewriter, line, end);
}

static int compare_labels(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// GCC orders these by their hashes, and one of them is a temporary name. Each is a label and a string.
static const char *add_line_strings(Rewriter *rewriter, const char *text) {
    Strings entries = {0};
    for (; starts_with(text, ".LASF"); text = next_line(next_line(text)))
        PUSH(&rewriter->plan->arena, entries, text);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_labels);
    for (size_t i = 0; i < entries.count; i++) {
        const char *string = next_line(entries.items[i]);
        rewrite_line(rewriter, entries.items[i], string);
        rewrite_line(rewriter, string, next_line(string));
    }
    return text;
}

void add_partition_assembly(Plan *plan, int partition, const char *text, Map *files, Text *output) {
    Rewriter rewriter = {plan, partition, output, files,
                         .keeps_debug_sections = !plan->options->level && plan->partitions.count == 1};
    if (plan->options->follows_heat && plan->partitions.items[partition].treatment == TREATMENT_HOT)
        text = align_loops(&plan->arena, text);
    if (plan->options->copies_dispatch && plan->partitions.items[partition].treatment != TREATMENT_COLD)
        text = duplicate_dispatch(&plan->arena, text);
    for (const char *end; *text; text = end) {
        end = next_line(text);
        rewrite_line(&rewriter, text, end);
        if (starts_with(text, "\t.section\t.debug_line_str"))
            end = add_line_strings(&rewriter, end);
    }
}
