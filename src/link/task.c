// Joins a program for --objective=wcet, whose bound is of the whole: from sources, and from the objects and archives
// that were compiled with that objective.
#include "stored.h"

#include <string.h>

typedef struct Gatherer {
    Arena *arena;
    StoredModules modules;
    Map defined, wanted;
} Gatherer;

static void add_modules(Gatherer *gatherer, StoredModules added) {
    for (size_t i = 0; i < added.count; i++) {
        const Module *module = added.items[i].module;
        for (size_t id = 0; id < module->symbols.count; id++) {
            const Symbol *symbol = module->symbols.items[id];
            bool is_defined = (symbol->flags & SYMBOL_DEFINED) && symbol->linkage != LINKAGE_INLINE_ONLY;
            if (symbol->linkage != LINKAGE_INTERNAL && (is_defined || symbol->linkage != LINKAGE_WEAK))
                map_put(gatherer->arena, is_defined ? &gatherer->defined : &gatherer->wanted, symbol->name, gatherer);
        }
        PUSH(gatherer->arena, gatherer->modules, added.items[i]);
    }
}

static bool is_wanted(Gatherer *gatherer, const ElfFile *object) {
    ElfSymbols symbols = elf_symbols(gatherer->arena, object, ".symtab");
    for (const ElfSymbol *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++)
        if (symbol->is_defined && symbol->binding != STB_LOCAL && map_get(&gatherer->wanted, symbol->name) &&
            !map_get(&gatherer->defined, symbol->name))
            return true;
    return false;
}

// As the linker does, it takes members until none defines anything that is still missing.
static void take_members(Gatherer *gatherer, const char *path) {
    Archive archive;
    if (!archive_read(gatherer->arena, path, &archive))
        return;
    for (size_t before = SIZE_MAX; before != gatherer->defined.count;) {
        before = gatherer->defined.count;
        ElfFile object;
        for (size_t i = 0; i < archive.members.count; i++)
            if (archive_open_member(gatherer->arena, &archive.members.items[i], &object) &&
                has_stored_module(&object) && is_wanted(gatherer, &object))
                add_modules(gatherer, read_stored_modules(gatherer->arena, path, &object));
    }
}

static const char *file_of(const Options *options, const char *word) {
    for (size_t i = 0; starts_with(word, "-l") && i < options->inputs.count; i++) {
        const char *other = options->inputs.items[i].text;
        const char *path =
            starts_with(other, "-L") ? arena_format(options->arena, "%s/lib%s.a", other + 2, word + 2) : "";
        if (file_exists(path))
            return path;
    }
    return *word == '-' ? NULL : word;
}

static Input as_object(const Options *options, Input input) {
    Text assembly = {0};
    translate_input(options, input, path_base_name(input.text), &assembly);
    input = (Input){assemble_to_temporary(options, &assembly), INPUT_LINKER};
    text_free(&assembly);
    return input;
}

Module *load_task(Options *options) {
    const Options given = *options;
    Gatherer gatherer = {.arena = given.arena};
    bool has_files = false;
    for (size_t i = 0; i < given.inputs.count; i++)
        has_files |= given.inputs.items[i].kind == INPUT_LINKER && file_of(&given, given.inputs.items[i].text);
    map_put(given.arena, &gatherer.wanted, "main", &gatherer);
    for (size_t i = 0; i < given.entries.count; i++)
        map_put(given.arena, &gatherer.wanted, given.entries.items[i], &gatherer);
    Options rest = given;
    memset(&rest.inputs, 0, sizeof rest.inputs);
    for (size_t i = 0; i < given.inputs.count; i++) {
        Input input = given.inputs.items[i];
        // Stored modules carry their flags, so beside objects the sources become objects too.
        if (input.kind != INPUT_LINKER && (has_files || input.kind > INPUT_IR))
            input = as_object(&given, input);
        const char *path = input.kind == INPUT_LINKER ? file_of(&given, input.text) : NULL;
        ElfFile object;
        StoredModules own = {0};
        if (path && !file_exists(path))
            file_read(given.arena, path, NULL);
        if (path && elf_read(given.arena, path, &object))
            own = has_stored_module(&object) ? read_stored_modules(given.arena, path, &object) : own;
        else if (path)
            take_members(&gatherer, path);
        add_modules(&gatherer, own);
        if (!own.count)
            PUSH(given.arena, rest.inputs, input);
    }
    if (!gatherer.modules.count) {
        if (has_files)
            fail("no input holds IR; compile the program's own files with --objective=wcet -c");
        *options = rest;
        return load_program(options);
    }
    *options = combine_options(&given, &gatherer.modules);
    options->inputs = rest.inputs;
    Module **modules = NEW_ARRAY(given.arena, Module *, gatherer.modules.count);
    for (size_t i = 0; i < gatherer.modules.count; i++)
        modules[i] = gatherer.modules.items[i].module;
    Module *program = ir_link_modules(modules, gatherer.modules.count);
    for (size_t i = 0; i < gatherer.modules.count; i++)
        ir_free_module(modules[i]);
    return program;
}
