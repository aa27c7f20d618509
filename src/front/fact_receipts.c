// Files are compiled one by one, so only the link can tell that a line of --facts named two files, or none. Each module
// therefore carries receipts for the lines that concerned it: variables that nothing uses, and so nothing emits.
#include "front/parse/parser.h"

#include <string.h>

#define RECEIPT_STEM "hunch.fact"

typedef struct Receipt {
    const char *line, *file; // the file is empty if the line names none that exists
    bool is_used;
} Receipt;

// From where it parts with the facts file's path, so that an object does not depend on where the project lies.
static const char *distinct_part(Arena *arena, const char *path, const char *facts_path) {
    const char *own = path_absolute(arena, path), *other = path_absolute(arena, facts_path), *part = own;
    for (; *own && *own == *other; own++, other++)
        part = *own == '/' ? own + 1 : part;
    return part;
}

void leave_fact_receipt(Module *module, const FiledFact *fact, const char *path, bool is_used) {
    Arena *arena = &module->arena;
    Symbol *symbol = ir_fresh_symbol(module, RECEIPT_STEM);
    char *text = arena_format(arena, "%d%s\n%s", is_used, fact->whole_line,
                              path ? distinct_part(arena, path, fact->origin.file) : "");
    symbol->flags = SYMBOL_DEFINED | SYMBOL_READ_ONLY;
    symbol->location = fact->origin;
    symbol->location.file = arena_format(arena, "%s", fact->origin.file);
    symbol->data = (unsigned char *)text;
    symbol->size = symbol->data_size = strlen(text);
}

static bool read_receipt(Arena *arena, const Symbol *symbol, Receipt *receipt) {
    if (!starts_with(symbol->name, RECEIPT_STEM ".") || !symbol->data_size)
        return false;
    char *file = arena_string(arena, (const char *)symbol->data + 1, symbol->data_size - 1);
    const char *line = strsep(&file, "\n");
    *receipt = (Receipt){line, file ? file : "", *symbol->data == '1'};
    return true;
}

typedef struct Ledger {
    Arena arena;
    Map files, used; // by the line's text
    Map reported;
} Ledger;

static bool is_new_fault(Ledger *ledger, const char *line) {
    bool is_new = !map_get(&ledger->reported, line);
    map_put(&ledger->arena, &ledger->reported, line, ledger);
    return is_new;
}

static void enter_receipt(Ledger *ledger, Receipt receipt, Location origin, bool is_linked) {
    const char *other = map_get(&ledger->files, receipt.line);
    if (receipt.is_used)
        map_put(&ledger->arena, &ledger->used, receipt.line, ledger);
    if (!*receipt.file || !is_linked)
        return;
    if (other && strcmp(other, receipt.file) != 0 && is_new_fault(ledger, receipt.line))
        diagnose(SEVERITY_ERROR, origin, "this place names both %s and %s; give the path of one", other, receipt.file);
    map_put(&ledger->arena, &ledger->files, receipt.line, (void *)receipt.file);
}

static void require_use(Ledger *ledger, const char *line, Location origin) {
    if (!map_get(&ledger->used, line) && is_new_fault(ledger, line))
        diagnose(SEVERITY_ERROR, origin,
                 "no statement of the program took this fact; check its place, and compile that file with it");
}

void check_fact_receipts(Module *const *modules, size_t linked_count, size_t count, const Strings *fact_files) {
    Ledger ledger = {0};
    Receipt receipt;
    for (size_t m = 0; m < count; m++)
        for (size_t i = 0; i < modules[m]->symbols.count; i++)
            if (read_receipt(&ledger.arena, modules[m]->symbols.items[i], &receipt))
                enter_receipt(&ledger, receipt, modules[m]->symbols.items[i]->location, m < linked_count);
    FiledFacts facts = read_fact_files(&ledger.arena, fact_files);
    for (size_t i = 0; i < facts.count; i++)
        require_use(&ledger, facts.items[i].whole_line, facts.items[i].origin);
    for (size_t m = 0; m < linked_count; m++)
        for (size_t i = 0; i < modules[m]->symbols.count; i++)
            if (read_receipt(&ledger.arena, modules[m]->symbols.items[i], &receipt))
                require_use(&ledger, receipt.line, modules[m]->symbols.items[i]->location);
    bool has_faults = ledger.reported.count > 0;
    arena_free(&ledger.arena);
    if (has_faults)
        fail_with_status(EXIT_BAD_INPUT);
}
