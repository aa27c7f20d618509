// The IR inside an object: writing it, reading it, and telling whether it may stand for the object.
#include "stored.h"

#include <stdlib.h>
#include <string.h>

#define IR_SECTION ".hunch.ir"
// A module is one string. Its first line has the numbers of StoredModule, and since version 2 the flags after them.
#define VERSION_1_LINE "; options "
#define VERSION_2_LINE "; object 2 "

void add_names_in(Arena *arena, Map *names, const char *text) {
    // A "$" or "." may be part of a name, or may mark an operand or an offset.
    static const char *const SEPARATORS[] = {"", "$", "$."};
    for (size_t kind = 0; kind < COUNT_OF(SEPARATORS); kind++) {
        const char *all = arena_format(arena, " \t\r\n!\"#%%&'()*+,-/:;<=>?@[\\]^`{|}~%s", SEPARATORS[kind]);
        Strings words = split_string(arena, text, all);
        for (size_t i = 0; i < words.count; i++)
            map_put(arena, names, words.items[i], names);
    }
}

void add_names_in_assembly(Arena *arena, Map *names, const Module *module) {
    for (size_t i = 0; i < module->assembly.count; i++)
        add_names_in(arena, names, module->assembly.items[i]);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (instruction->opcode == OP_ASM || instruction->opcode == OP_EXTENDED_ASM)
                    add_names_in(arena, names,
                                 instruction->opcode == OP_ASM ? instruction->text : instruction->assembly->text);
                else if (instruction->opcode == OP_MARK) // it may name functions as the linker does
                    add_names_in(arena, names, instruction->mark->text);
}

// Assembly would not follow when a static is renamed, and at file scope it defines names of which the IR knows nothing.
bool can_be_stored(const Module *module) {
    Arena arena = {0};
    Map names = {0};
    add_names_in_assembly(&arena, &names, module);
    bool is_safe = !module->assembly.count;
    for (size_t i = 0; i < module->symbols.count; i++)
        is_safe &=
            module->symbols.items[i]->linkage != LINKAGE_INTERNAL || !map_get(&names, module->symbols.items[i]->name);
    arena_free(&arena);
    return is_safe;
}

typedef struct PathMapper {
    Arena *arena;
    Strings maps;
    Map done;
} PathMapper;

static void map_path(PathMapper *mapper, const char **path) {
    if (!*path)
        return;
    void **place = map_place(mapper->arena, &mapper->done, *path, strlen(*path));
    *path = *place = *place ? *place : (void *)path_with_prefix_mapped(mapper->arena, *path, &mapper->maps);
}

// The object must not depend on the directory that it was built in, and the link may not be given the maps.
static void print_with_mapped_paths(const Module *original, Strings maps, Text *text) {
    Module *module = ir_copy_module(original);
    PathMapper mapper = {&module->arena, .maps = maps};
    map_path(&mapper, &module->source);
    for (size_t i = 0; i < module->symbols.count; i++)
        map_path(&mapper, &module->symbols.items[i]->location.file);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                map_path(&mapper, &instruction->location.file);
    ir_print_module(module, text);
    ir_free_module(module);
}

void embed_module(const Module *module, const Options *options, Text *assembly) {
    const BackOptions *back = &options->back;
    Text text = {0};
    Strings maps = {0};
    text_format(&text, VERSION_2_LINE "%d %d %d %d %d %d %d", back->level, back->for_size, back->debug, back->wraps,
                back->code_model, back->strict_aliasing, back->no_builtins);
    for (size_t i = 0; i < back->flags.count; i++) {
        const char *flag = back->flags.items[i];
        if (starts_with(flag, "-fdebug-prefix-map="))
            PUSH(options->arena, maps, strchr(flag, '=') + 1);
        else if (!strpbrk(flag, " \n") && !is_among(flag, "-fopt-info* -fdump-*")) // those name files of this run
            text_format(&text, " %s", flag);
    }
    text_add(&text, "\n");
    if (maps.count)
        print_with_mapped_paths(module, maps, &text);
    else
        ir_print_module(module, &text);
    text_add(assembly, "\t.section\t" IR_SECTION ",\"e\",@progbits\n\t.string\t");
    text_add_quoted(assembly, text.data, text.length);
    text_add(assembly, "\n");
    text_free(&text);
}

bool has_stored_module(const ElfFile *object) { return elf_section(object, IR_SECTION); }

static StoredModule read_stored_module(Arena *arena, const char *name, const char *text) {
    StoredModule stored = {.has_flags = starts_with(text, VERSION_2_LINE)};
    if (!stored.has_flags && !starts_with(text, VERSION_1_LINE))
        fail("'%s' holds IR in a form that this hunch does not know; compile it again, or link with -fno-lto", name);
    const char *line = text + strlen(stored.has_flags ? VERSION_2_LINE : VERSION_1_LINE);
    Strings words = split_string(arena, arena_string(arena, line, strcspn(line, "\n")), " ");
    int *numbers[] = {&stored.level,      &stored.for_size,        &stored.debug,      &stored.wraps,
                      &stored.code_model, &stored.strict_aliasing, &stored.no_builtins};
    for (size_t i = 0; i < words.count; i++)
        if (i < COUNT_OF(numbers))
            *numbers[i] = (int)MINIMUM(strtoul(words.items[i], NULL, 10), 3);
        else
            PUSH(arena, stored.flags, words.items[i]);
    stored.module = read_module(name, text);
    return stored;
}

static bool is_exported(const Symbol *symbol) {
    return (symbol->flags & SYMBOL_DEFINED) && symbol->linkage != LINKAGE_INTERNAL &&
           symbol->linkage != LINKAGE_INLINE_ONLY;
}

// Code generation adds calls of its own.
static bool is_expected_import(const StoredModules *modules, const char *name) {
    bool is_expected = find_library_function(name) || is_among(name, "_* mcount sincos* stpcpy");
    for (size_t i = 0; i < modules->count && !is_expected; i++)
        is_expected = ir_find_symbol(modules->items[i].module, name);
    return is_expected;
}

// `ld -r` may have added code without IR, and objcopy may have renamed, hidden or weakened a symbol.
static bool stands_for(Arena *arena, const StoredModules *modules, const ElfFile *object) {
    Map exported = {0};
    for (size_t m = 0; m < modules->count; m++) {
        const Module *module = modules->items[m].module;
        for (size_t i = 0; i < module->symbols.count; i++) {
            Symbol *symbol = module->symbols.items[i];
            if (is_exported(symbol) && (symbol->linkage != LINKAGE_WEAK || !map_get(&exported, symbol->name)))
                map_put(arena, &exported, symbol->name, symbol);
        }
    }
    ElfSymbols symbols = elf_symbols(arena, object, ".symtab");
    size_t files = 0, found = 0;
    for (const ElfSymbol *symbol = symbols.items; symbol < END(symbols); symbol++) {
        files += symbol->type == STT_FILE;
        if (!symbol->is_defined && !is_expected_import(modules, symbol->name))
            return false;
        if (!symbol->is_defined || symbol->binding == STB_LOCAL || starts_with(symbol->name, "__x86_"))
            continue; // the last are the thunks that GCC adds
        const Symbol *own = map_get(&exported, symbol->name);
        if (!own || (own->linkage == LINKAGE_WEAK) != (symbol->binding == STB_WEAK))
            return false;
        found++;
    }
    return files <= modules->count && found == exported.count;
}

StoredModules read_stored_modules(Arena *arena, const char *name, const ElfFile *object) {
    StoredModules modules = {0};
    const Elf64_Shdr *section = elf_section(object, IR_SECTION);
    if (!section || section->sh_type != SHT_PROGBITS)
        return modules;
    const char *text = arena_string(arena, (const char *)object->bytes + section->sh_offset, section->sh_size);
    for (const char *end = text + section->sh_size; text < end; text += strlen(text) + 1)
        if (*text)
            PUSH(arena, modules, read_stored_module(arena, name, text));
    if (!stands_for(arena, &modules, object))
        while (modules.count)
            ir_free_module(POP(modules).module);
    return modules;
}
