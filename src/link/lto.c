// Link-time optimization. A trial link of the ordinary code shows which objects and archive members the program needs;
// their IR then becomes one module, and one object.
#include "stored.h"

#include <stdlib.h>
#include <string.h>

#define LLVM_MAGIC "BC\xC0\xDE"

typedef struct Joiner {
    Arena *arena;
    LinkerDemands demands;
    bool takes_ir;       // otherwise it only notes what is needed
    bool has_foreign_ir; // of GCC's or LLVM's link-time optimizer, whose needs no symbol table shows
    StoredModules modules;
    Map needed;           // names that code outside the modules knows
    Map given;            // the arguments
    Map seen;             // lines of the linker's trace
    Map replaced;         // the arguments whose IR we have
    Map archives;         // by path
    Map thin_members;     // by their real paths
    ObjectVisitor *visit; // in place of the joining, or NULL
    void *data;
} Joiner;

static void note_needed_symbols(Joiner *joiner, const ElfFile *file, const char *table_name) {
    ElfSymbols symbols = elf_symbols(joiner->arena, file, table_name);
    for (const ElfSymbol *symbol = symbols.items; symbol < END(symbols); symbol++)
        if (symbol->binding != STB_LOCAL)
            *map_place(joiner->arena, &joiner->needed, symbol->name, strcspn(symbol->name, "@")) = joiner;
}

// Inside one module a reference would reach the definition, past --wrap, --defsym or an assignment in a script.
static bool defines_redirected_name(const Joiner *joiner, const ElfFile *object) {
    ElfSymbols symbols = elf_symbols(joiner->arena, object, joiner->demands.redirects ? ".symtab" : "");
    for (const ElfSymbol *symbol = symbols.items; symbol < END(symbols); symbol++)
        if (symbol->binding != STB_LOCAL && (symbol->is_defined ? map_get(&joiner->demands.names, symbol->name) != NULL
                                                                : starts_with(symbol->name, "__real_")))
            return true;
    return false;
}

static bool has_gcc_ir(const ElfFile *object) {
    for (size_t i = 0; i < object->section_count; i++)
        if (starts_with(object->section_names + object->sections[i].sh_name, ".gnu.lto_"))
            return true;
    return false;
}

// Returns whether it took the object's IR; otherwise it notes the symbols that the object knows.
static bool take_object(Joiner *joiner, const char *name, const ElfFile *object, bool may_join) {
    if (joiner->visit)
        return joiner->visit(joiner->data, name, object, may_join);
    StoredModules own = {0};
    joiner->has_foreign_ir |= has_gcc_ir(object);
    if (may_join && joiner->takes_ir && has_stored_module(object) &&
        !strstr(joiner->demands.scripts, path_base_name(name)) && !defines_redirected_name(joiner, object))
        own = read_stored_modules(joiner->arena, name, object);
    for (size_t i = 0; i < own.count; i++)
        PUSH(joiner->arena, joiner->modules, own.items[i]);
    if (!own.count)
        note_needed_symbols(joiner, object, ".symtab");
    return own.count;
}

static const Archive *open_archive(Joiner *joiner, const char *path) {
    Archive *archive = map_get(&joiner->archives, path);
    if (archive || !archive_read(joiner->arena, path, archive = NEW(joiner->arena, Archive)))
        return map_get(&joiner->archives, path);
    map_put(joiner->arena, &joiner->archives, path, archive);
    for (size_t i = 0; archive->is_thin && i < archive->members.count; i++)
        map_put(joiner->arena, &joiner->thin_members, path_absolute(joiner->arena, archive->members.items[i].name),
                archive);
    return archive;
}

// The trace does not say which of several members of one name the linker took, so unless it took all they stay as they
// are.
static bool take_member(Joiner *joiner, const char *path, const char *name, size_t times) {
    const Archive *archive = open_archive(joiner, path);
    VECTOR(const ArchiveMember *) named = {0};
    for (size_t i = 0; archive && i < archive->members.count; i++)
        if (!strcmp(path_base_name(archive->members.items[i].name), path_base_name(name)))
            PUSH(joiner->arena, named, &archive->members.items[i]);
    bool may_join = named.count == times && !joiner->demands.keeps_archives &&
                    !strstr(joiner->demands.scripts, path_base_name(path));
    ElfFile object;
    for (size_t i = 0; i < named.count; i++)
        if (archive_open_member(joiner->arena, named.items[i], &object))
            take_object(joiner, arena_format(joiner->arena, "%s(%s)", path, name), &object, may_join);
        else
            joiner->has_foreign_ir = true;
    return named.count;
}

static bool is_object(const char *path) {
    Elf64_Ehdr header = {0};
    FILE *stream = file_starts_with(path, ELFMAG) ? fopen(path, "rb") : NULL;
    bool is_relocatable = stream && fread(&header, sizeof header, 1, stream) && header.e_type == ET_REL;
    if (stream)
        fclose(stream);
    return is_relocatable;
}

// An object that came by another way than an argument or an archive cannot be taken out of the link.
static void take_file(Joiner *joiner, const char *path) {
    ElfFile object;
    if (file_starts_with(path, "!<thin>"))
        open_archive(joiner, path);
    joiner->has_foreign_ir |= file_starts_with(path, LLVM_MAGIC);
    if (!is_object(path) || !elf_read(joiner->arena, path, &object))
        return;
    bool is_member =
        !joiner->demands.keeps_archives && map_get(&joiner->thin_members, path_absolute(joiner->arena, path));
    if (take_object(joiner, path, &object, is_member || map_get(&joiner->given, path)))
        map_put(joiner->arena, &joiner->replaced, path, joiner);
}

// A line is a file, or a member: "(archive)member" from ld, "archive(member)" from other linkers. Names may hold
// parentheses too. Returns false if it is none of these.
static bool follow_line(Joiner *joiner, const char *line, size_t times) {
    Arena *arena = joiner->arena;
    if (file_exists(line)) {
        take_file(joiner, line);
        return true;
    }
    for (const char *mark = line; (mark = strpbrk(mark + 1, "()"));) {
        if (*mark == ')' && *line == '(' &&
            take_member(joiner, arena_string(arena, line + 1, (size_t)(mark - line - 1)), mark + 1, times))
            return true;
        if (*mark == '(' && ends_with(mark, ")") &&
            take_member(joiner, arena_string(arena, line, (size_t)(mark - line)),
                        arena_string(arena, mark + 1, strlen(mark) - 2), times))
            return true;
    }
    joiner->has_foreign_ir |= ends_with(line, ".o"); // gold names only what a plugin made, which is gone by now
    return !strchr(line, '(');                       // the linker's own words, under an option that makes it talk
}

// With -t twice, the linker prints each file and each archive member that it takes. Returns whether all were
// understood.
static bool follow_trial_link(Joiner *joiner, const Strings *arguments, const char *extra) {
    Arena *arena = joiner->arena;
    const char *trial = temporary_path(arena, "");
    Process process = {.output_path = temporary_path(arena, ".txt"), .error_path = "/dev/null"};
    process.arguments = split_string(arena, BACK_LINK_DRIVER " -Wl,-t,-t -o", " ");
    PUSH(arena, process.arguments, trial);
    if (extra)
        PUSH(arena, process.arguments, extra);
    for (size_t i = 0; i < arguments->count; i++)
        PUSH(arena, process.arguments, arguments->items[i]);
    PUSH(arena, process.arguments, "-Wl,--unresolved-symbols=ignore-all");
    ElfFile program;
    if (process_run(&process) != 0 || !elf_read(arena, trial, &program))
        return false; // the real link will say what is wrong
    note_needed_symbols(joiner, &program, ".dynsym");
    Strings lines = split_string(arena, file_read(arena, process.output_path, NULL), "\n");
    Map times = {0};
    for (size_t i = 0; i < lines.count; i++)
        map_put(arena, &times, lines.items[i], (void *)((uintptr_t)map_get(&times, lines.items[i]) + 1));
    for (size_t i = 0; i < lines.count; i++) {
        if (!map_get(&joiner->seen, lines.items[i]) &&
            !follow_line(joiner, lines.items[i], (uintptr_t)map_get(&times, lines.items[i])))
            return false;
        map_put(arena, &joiner->seen, lines.items[i], joiner);
    }
    return true;
}

// The IR may still hold a call that was optimized out of the ordinary code. The member that it would bring in must find
// the definitions that it needs, or it would bring in a second copy of them.
static bool follow_late_members(Joiner *joiner, const Module *module, const Strings *arguments) {
    Text wanted = {0};
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = module->symbols.items[i];
        if (symbol->linkage == LINKAGE_INLINE_ONLY ||
            (symbol->linkage == LINKAGE_EXTERNAL && !(symbol->flags & SYMBOL_DEFINED)))
            text_format(&wanted, strpbrk(symbol->name, "\"\\") ? "" : "-u \"%s\"\n", symbol->name);
    }
    const char *path = temporary_path(joiner->arena, ".txt");
    file_write(path, wanted.data, wanted.length);
    text_free(&wanted);
    joiner->takes_ir = false;
    return follow_trial_link(joiner, arguments, arena_format(joiner->arena, "--for-linker=@%s", path));
}

// What only the module itself uses becomes internal, so that it can be inlined away.
static void internalize(Joiner *joiner, Module *module) {
    Map in_assembly = {0};
    add_names_in_assembly(joiner->arena, &in_assembly, module);
    for (size_t i = 0; i < module->symbols.count; i++) {
        Symbol *symbol = module->symbols.items[i];
        if (symbol->linkage != LINKAGE_EXTERNAL || !(symbol->flags & SYMBOL_DEFINED))
            continue;
        bool is_named = map_get(&joiner->needed, symbol->name) || map_get(&joiner->demands.names, symbol->name) ||
                        map_get(&in_assembly, symbol->name);
        // A section is reached through __start_NAME, and GCC may yet call memcpy, __stack_chk_fail and their kin.
        if (is_named || (symbol->flags & (SYMBOL_USED | SYMBOL_RETAIN)) || symbol->section ||
            find_library_function(symbol->name) || is_among(symbol->name, "__* mcount"))
            continue;
        symbol->linkage = LINKAGE_INTERNAL;
        symbol->flags &= ~(uint32_t)SYMBOL_INTERPOSABLE;
    }
}

static bool names_object_with_ir(const Strings *arguments) {
    bool is_found = false;
    for (size_t i = 0; i < arguments->count && !is_found; i++) {
        Arena scratch = {0};
        ElfFile file;
        is_found = is_object(arguments->items[i]) && elf_read(&scratch, arguments->items[i], &file) &&
                   has_stored_module(&file);
        arena_free(&scratch);
    }
    return is_found;
}

// The new object comes before any library, but after the leading objects that stay: their constructors run first.
static Strings replace_objects(const Joiner *joiner, const Strings *arguments, const char *object) {
    size_t first = 0;
    while (first < arguments->count && !map_get(&joiner->replaced, arguments->items[first]) &&
           is_object(arguments->items[first]))
        first++;
    Strings kept = {0};
    for (size_t i = 0; i <= arguments->count; i++) {
        if (i == first)
            PUSH(joiner->arena, kept, object);
        if (i < arguments->count && !map_get(&joiner->replaced, arguments->items[i]))
            PUSH(joiner->arena, kept, arguments->items[i]);
    }
    return kept;
}

void visit_linked_objects(Arena *arena, Strings *arguments, const Strings *roots, ObjectVisitor *visit, void *data) {
    expand_whole_archives(arena, arguments);
    Joiner joiner = {arena, read_linker_demands(arena, arguments), .visit = visit, .data = data};
    joiner.demands.scripts = ""; // the visitor joins what a script names, too
    Strings trial = {0}, kept = {0};
    for (size_t i = 0; i < roots->count; i++)
        PUSH(arena, trial, arena_format(arena, "-Wl,-u,%s", roots->items[i]));
    for (size_t i = 0; i < arguments->count; i++) {
        map_put(arena, &joiner.given, arguments->items[i], &joiner);
        PUSH(arena, trial, arguments->items[i]);
    }
    // If the trial fails, the objects are taken as they stand, and the real link says what is wrong.
    bool is_followed = follow_trial_link(&joiner, &trial, "-no-pie");
    for (size_t i = 0; i < arguments->count; i++) {
        if (!is_followed && !map_get(&joiner.seen, arguments->items[i]))
            take_file(&joiner, arguments->items[i]);
        if (!map_get(&joiner.replaced, arguments->items[i]))
            PUSH(arena, kept, arguments->items[i]);
    }
    *arguments = kept;
}

static Module *join(const Joiner *joiner) {
    Module **modules = NEW_ARRAY(joiner->arena, Module *, joiner->modules.count);
    for (size_t i = 0; i < joiner->modules.count; i++)
        modules[i] = joiner->modules.items[i].module;
    return ir_link_modules(modules, joiner->modules.count);
}

void optimize_at_link(const Options *options, Strings *arguments, const char *output_path) {
    if (options->forbids_lto || (!options->whole_program && !names_object_with_ir(arguments)))
        return;
    Strings expanded = *arguments;
    expand_whole_archives(options->arena, &expanded);
    Joiner joiner = {options->arena, read_linker_demands(options->arena, &expanded), .takes_ir = true};
    for (size_t i = 0; i < expanded.count; i++)
        map_put(options->arena, &joiner.given, expanded.items[i], &joiner);
    Module *module = NULL;
    Options combined;
    if (!joiner.demands.forbids_joining && follow_trial_link(&joiner, &expanded, NULL) && joiner.modules.count) {
        combined = combine_options(options, &joiner.modules);
        module = join(&joiner);
    }
    while (joiner.modules.count)
        ir_free_module(POP(joiner.modules).module);
    if (!module)
        return;
    if (follow_late_members(&joiner, module, &expanded) && !joiner.has_foreign_ir)
        internalize(&joiner, module);
    Text assembly = {0};
    compile_module(module, &combined, output_path, &assembly);
    *arguments = replace_objects(&joiner, &expanded, assemble_to_temporary(options, &assembly));
    text_free(&assembly);
    ir_free_module(module);
}
