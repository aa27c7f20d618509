// Link-time optimization. An object from -flto carries its IR in a section, beside plain code. A trial link of the
// plain code shows which archive members the program needs; their IR then becomes one module, and one object.
#include "hunch/driver.h"
#include "hunch/measure.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

#define IR_SECTION ".hunch.ir"
// The section's first line repeats the options that the link must honour even if it is not given them.
#define OPTIONS_LINE "; options"

void embed_module(const Module *module, const Options *options, Text *assembly) {
    const BackOptions *back = &options->back;
    Text text = {0};
    text_format(&text, OPTIONS_LINE " %d %d %d %d %d %d\n", back->level, back->for_size, back->debug, back->wraps,
                back->code_model, back->strict_aliasing);
    ir_print_module(module, &text);
    text_add(assembly, "\t.section\t" IR_SECTION ",\"e\",@progbits\n\t.string\t");
    text_add_quoted(assembly, text.data, text.length);
    text_add(assembly, "\n");
    text_free(&text);
}

typedef struct Joiner {
    const Options *options;
    Arena *arena;
    VECTOR(Module *) modules;
    Map needed;       // names that other code uses
    Map replaced;     // objects whose IR we have
    Strings recorded; // options
    bool skips_archives;
    const char *archive_path, *archive; // the last one read
    size_t archive_size;
} Joiner;

static void note_needed_symbols(Joiner *joiner, const ElfFile *file, const char *table_name) {
    const Elf64_Shdr *table = elf_section(file, table_name);
    if (!table || table->sh_link >= file->section_count)
        return;
    const Elf64_Shdr *names = &file->sections[table->sh_link];
    for (size_t offset = 0; offset + sizeof(Elf64_Sym) <= table->sh_size; offset += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, file->bytes + table->sh_offset + offset, sizeof symbol);
        const char *name =
            symbol.st_name < names->sh_size ? (const char *)file->bytes + names->sh_offset + symbol.st_name : "";
        if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL && *name)
            *map_place(joiner->arena, &joiner->needed, name, strnlen(name, names->sh_size - symbol.st_name)) = joiner;
    }
}

// Returns whether it took the object's IR; otherwise it notes the symbols that the object knows.
static bool take_object(Joiner *joiner, const char *name, const char *path, bool wants_ir) {
    ElfFile file;
    if (!elf_read(joiner->arena, path, &file))
        return false;
    const Elf64_Shdr *section = wants_ir ? elf_section(&file, IR_SECTION) : NULL;
    if (!section) {
        note_needed_symbols(joiner, &file, ".symtab");
        return false;
    }
    const char *text = arena_string(joiner->arena, (const char *)file.bytes + section->sh_offset, section->sh_size);
    PUSH(joiner->arena, joiner->modules, read_module(name, text));
    PUSH(joiner->arena, joiner->recorded, starts_with(text, OPTIONS_LINE) ? text + strlen(OPTIONS_LINE) : "");
    return true;
}

static void take_member(Joiner *joiner, const char *archive_path, const char *wanted) {
    if (!joiner->archive_path || strcmp(joiner->archive_path, archive_path) != 0)
        joiner->archive = file_read(joiner->arena, joiner->archive_path = archive_path, &joiner->archive_size);
    size_t size = joiner->archive_size;
    const char *archive = joiner->archive, *long_names = "";
    for (size_t offset = SARMAG, length; starts_with(archive, ARMAG) && offset + sizeof(struct ar_hdr) <= size;
         offset += round_up(length, 2)) {
        const struct ar_hdr *header = (const struct ar_hdr *)(archive + offset);
        offset += sizeof *header;
        if ((length = strtoul(header->ar_size, NULL, 10)) > size - offset)
            return;
        const char *name = header->ar_name;
        if (starts_with(name, "//"))
            long_names = arena_string(joiner->arena, archive + offset, length);
        else if (*name == '/')
            name = long_names + MINIMUM(strtoul(name + 1, NULL, 10), strlen(long_names));
        bool is_symbol_table = starts_with(header->ar_name, "/ ");
        if (is_symbol_table || !starts_with(name, wanted) || name[strlen(wanted)] != '/')
            continue;
        const char *copy = temporary_path(joiner->arena, ".o");
        file_write(copy, archive + offset, length);
        take_object(joiner, arena_format(joiner->arena, "%s(%s)", archive_path, wanted), copy, !joiner->skips_archives);
    }
}

// With -t twice, the linker prints each object that it takes, and each archive member as "(archive)member".
static void follow_trial_link(Joiner *joiner, const Strings *arguments) {
    Arena *arena = joiner->arena;
    const char *trial = temporary_path(arena, "");
    Process process = {.output_path = temporary_path(arena, ".txt"), .error_path = "/dev/null"};
    process.arguments = split_string(arena, BACK_LINK_DRIVER " -Wl,-t,-t,--unresolved-symbols=ignore-all -o", " ");
    PUSH(arena, process.arguments, trial);
    for (size_t i = 0; i < arguments->count; i++)
        PUSH(arena, process.arguments, arguments->items[i]);
    ElfFile program;
    if (process_run(&process) != 0 || !elf_read(arena, trial, &program))
        return; // the real link will say what is wrong
    note_needed_symbols(joiner, &program, ".dynsym");
    Strings lines = split_string(arena, file_read(arena, process.output_path, NULL), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *member = *line == '(' ? strrchr(line, ')') : NULL;
        if (map_get(&joiner->replaced, line))
            continue;
        bool is_object = !member && !ends_with(line, ".a") && !strstr(path_base_name(line), ".so");
        if (member)
            take_member(joiner, arena_string(arena, line + 1, (size_t)(member - line - 1)), member + 1);
        map_put(arena, &joiner->replaced, line,
                is_object && take_object(joiner, line, line, true) ? (void *)joiner : (void *)arena);
    }
}

// The most careful of the objects' options wins, and the highest level unless the link names one.
static Options combine_options(const Joiner *joiner) {
    Options options = *joiner->options;
    int most[6] = {0};
    bool is_strict = true, is_pic = false;
    for (size_t i = 0; i < joiner->recorded.count; i++) {
        char *next = (char *)joiner->recorded.items[i];
        for (size_t field = 0; field < COUNT_OF(most); field++) {
            int value = (int)strtol(next, &next, 10);
            most[field] = MAXIMUM(most[field], value);
            is_pic |= field == 4 && value == CODE_PIC;
            is_strict &= field != 5 || value;
        }
    }
    if (!options.names_level) {
        Strings words = {0};
        PUSH(joiner->arena, words, most[1] ? "-Os" : arena_format(joiner->arena, "-O%d", most[0]));
        for (size_t i = 0; i < options.words.count; i++)
            PUSH(joiner->arena, words, options.words.items[i]);
        options = options_parse(joiner->arena, &words);
    }
    options.back.debug |= most[2];
    options.back.wraps |= most[3];
    options.back.strict_aliasing &= is_strict;
    if (is_pic && options.is_shared)
        options.back.code_model = CODE_PIC;
    return options;
}

// What only the module itself uses becomes internal, so that it can be inlined away.
static void internalize(Joiner *joiner, Module *module, const Strings *arguments) {
    bool linker_names_symbols = module->assembly.count > 0;
    for (size_t i = 0; i < arguments->count; i++)
        linker_names_symbols |= starts_with(arguments->items[i], "-u") || starts_with(arguments->items[i], "-T") ||
                                !strcmp(arguments->items[i], "-r") || strstr(arguments->items[i], "--wrap") ||
                                strstr(arguments->items[i], "--defsym") || strstr(arguments->items[i], "-nostart") ||
                                strstr(arguments->items[i], "-nostdlib");
    for (size_t i = 0; i < module->symbols.count && !linker_names_symbols; i++) {
        Symbol *symbol = module->symbols.items[i];
        if (symbol->linkage != LINKAGE_EXTERNAL || !(symbol->flags & SYMBOL_DEFINED) || (symbol->flags & SYMBOL_USED) ||
            map_get(&joiner->needed, symbol->name) ||
            find_library_function(symbol->name)) // GCC may yet call memcpy and its kin
            continue;
        symbol->linkage = LINKAGE_INTERNAL;
        symbol->flags &= ~(uint32_t)SYMBOL_INTERPOSABLE;
    }
}

static bool names_object_with_ir(Arena *arena, const Strings *arguments) {
    ElfFile file;
    for (size_t i = 0; i < arguments->count; i++)
        if (ends_with(arguments->items[i], ".o") && elf_read(arena, arguments->items[i], &file) &&
            elf_section(&file, IR_SECTION))
            return true;
    return false;
}

void optimize_at_link(const Options *options, Strings *arguments, const char *output_path) {
    Joiner joiner = {options, .arena = options->arena};
    for (size_t i = 0; i < arguments->count; i++) // these would take a member's plain code as well as its IR
        if (strstr(arguments->items[i], "whole-archive"))
            joiner.skips_archives = true;
    if (options->whole_program || names_object_with_ir(options->arena, arguments))
        follow_trial_link(&joiner, arguments);
    if (!joiner.modules.count)
        return;
    Module *module = ir_link_modules(joiner.modules.items, joiner.modules.count);
    for (size_t i = 0; i < joiner.modules.count; i++)
        ir_free_module(joiner.modules.items[i]);
    internalize(&joiner, module, arguments);
    Options combined = combine_options(&joiner);
    Text assembly = {0};
    compile_module(module, &combined, output_path, &assembly);
    Strings kept = {0};
    PUSH(options->arena, kept, assemble_to_temporary(options, &assembly));
    for (size_t i = 0; i < arguments->count; i++)
        if (map_get(&joiner.replaced, arguments->items[i]) != &joiner)
            PUSH(options->arena, kept, arguments->items[i]);
    *arguments = kept;
    text_free(&assembly);
    ir_free_module(module);
}
