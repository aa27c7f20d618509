// Joins a program for --objective=wcet, whose bound is of the whole: from sources, and from the objects and archives
// that were compiled with that objective. A name in the joined module must mean what the linker would have made of it.
#include "stored.h"

#include <string.h>

typedef VECTOR(Module *) Modules;

typedef struct Gatherer {
    Arena *arena;
    StoredModules stored;
    Modules modules;
    Map weak_names; // that an object without IR has defined so far
} Gatherer;

static Symbol *declare_like(Module *module, const Symbol *model, const char *name) {
    Symbol *symbol = ir_find_symbol(module, name);
    if (!symbol) {
        symbol = ir_symbol(module, name);
        symbol->flags = model->flags & (SYMBOL_FUNCTION | SYMBOL_THREAD_LOCAL | SYMBOL_NORETURN | SYMBOL_RETURNS_TWICE);
        symbol->linkage = model->linkage == LINKAGE_WEAK ? LINKAGE_WEAK : LINKAGE_EXTERNAL;
        symbol->location = model->location;
    }
    return symbol;
}

static void redirect_uses(Module *module, const Symbol *from, Symbol *to) {
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *user = module->symbols.items[id];
        for (size_t i = 0; i < user->relocations.count; i++)
            if (user->relocations.items[i].target == from)
                user->relocations.items[i].target = to;
    }
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (user, block)
                for (uint32_t i = 0; i < user->operand_count; i++)
                    if (user->operands[i]->opcode == OP_ADDRESS && user->operands[i]->symbol == from)
                        user->operands[i]->symbol = to;
}

// Of two weak definitions the first prevails, and the joined object will come first. Its aliases keep the body.
static void yield_definition(Module *module, Symbol *symbol) {
    const char *name = symbol->name;
    map_put(&module->arena, &module->names, name, NULL);
    symbol->name = symbol->source_name = arena_format(&module->arena, "%s.overridden", name);
    map_put(&module->arena, &module->names, symbol->name, symbol);
    redirect_uses(module, symbol, declare_like(module, symbol, name));
    symbol->linkage = LINKAGE_INTERNAL;
}

static void add_module(Gatherer *gatherer, Module *module) {
    for (size_t id = 0; id < module->symbols.count; id++) {
        Symbol *symbol = module->symbols.items[id];
        if (symbol->linkage == LINKAGE_WEAK && symbol->flags & SYMBOL_DEFINED &&
            map_get(&gatherer->weak_names, symbol->name))
            yield_definition(module, symbol);
    }
    PUSH(gatherer->arena, gatherer->modules, module);
}

static bool is_definition(const Symbol *symbol) {
    return symbol && symbol->flags & SYMBOL_DEFINED && symbol->linkage != LINKAGE_INLINE_ONLY;
}

static bool is_defined_in(Modules modules, const char *name) {
    for (size_t i = 0; i < modules.count; i++) {
        const Symbol *symbol = ir_find_symbol(modules.items[i], name);
        if (is_definition(symbol) && symbol->linkage != LINKAGE_INTERNAL)
            return true;
    }
    return false;
}

static bool take_object(void *data, const char *name, const ElfFile *object, bool may_join) {
    Gatherer *gatherer = data;
    StoredModules own = may_join ? read_stored_modules(gatherer->arena, name, object) : (StoredModules){0};
    for (size_t i = 0; i < own.count; i++) {
        PUSH(gatherer->arena, gatherer->stored, own.items[i]);
        add_module(gatherer, own.items[i].module);
    }
    ElfSymbols symbols = own.count ? (ElfSymbols){0} : elf_symbols(gatherer->arena, object, ".symtab");
    for (const ElfSymbol *symbol = symbols.items; symbol < END(symbols); symbol++)
        if (symbol->is_defined && symbol->binding == STB_WEAK && !is_defined_in(gatherer->modules, symbol->name))
            map_put(gatherer->arena, &gatherer->weak_names, symbol->name, gatherer);
    return own.count;
}

static const char *file_of(const Options *options, const char *word) {
    for (size_t i = 0; starts_with(word, "-l") && i < options->inputs.count; i++) {
        const char *other = options->inputs.items[i].text;
        const char *path = !starts_with(other, "-L") ? ""
                           : word[2] == ':'          ? arena_format(options->arena, "%s/%s", other + 2, word + 3)
                                                     : arena_format(options->arena, "%s/lib%s.a", other + 2, word + 2);
        if (file_exists(path))
            return path;
    }
    return *word == '-' ? NULL : word;
}

static const char *as_object(const Options *options, Input input) {
    Text assembly = {0};
    translate_input(options, input, path_base_name(input.text), &assembly);
    const char *path = assemble_to_temporary(options, &assembly);
    text_free(&assembly);
    return path;
}

// Both of these return what is left to link.
static Strings gather_sources(Gatherer *gatherer, const Options *options) {
    Strings rest = {0};
    for (const Input *input = options->inputs.items; input < END(options->inputs); input++) {
        if (input->kind <= INPUT_IR) {
            add_module(gatherer, load_module(options, *input));
            continue;
        }
        PUSH(options->arena, rest, input->kind == INPUT_LINKER ? input->text : as_object(options, *input));
        ElfFile object;
        if (input->kind != INPUT_LINKER && elf_read(options->arena, LAST(rest), &object))
            take_object(gatherer, input->text, &object, false);
    }
    if (!gatherer->modules.count)
        fail_usage("no C or IR files were given");
    return rest;
}

// Stored modules carry their flags, so beside objects the sources become objects too.
static Strings gather_objects(Gatherer *gatherer, const Options *options) {
    Strings arguments = {0}, roots = {0};
    for (const Input *input = options->inputs.items; input < END(options->inputs); input++) {
        PUSH(options->arena, arguments, input->kind == INPUT_LINKER ? input->text : as_object(options, *input));
        if (*LAST(arguments) != '-' && !file_exists(LAST(arguments)))
            file_read(options->arena, LAST(arguments), NULL);
    }
    for (size_t i = 0; i < options->entries.count; i++)
        PUSH(options->arena, roots, task_source_name(options->entries.items[i]));
    visit_linked_objects(options->arena, &arguments, &roots, take_object, gatherer);
    if (!gatherer->modules.count)
        fail("no input holds IR; compile the program's own files with --objective=wcet -c");
    return arguments;
}

// A facts file may speak of members that this program does not need.
static void check_facts(const Gatherer *gatherer, const Options *options) {
    Arena *arena = gatherer->arena;
    Modules all = gatherer->modules;
    all.capacity = all.count;
    for (size_t i = 0; i < options->inputs.count; i++) {
        const char *path = file_of(options, options->inputs.items[i].text);
        Archive archive = {0};
        if (path && file_starts_with(path, "!<"))
            archive_read(arena, path, &archive);
        for (size_t member = 0; member < archive.members.count; member++) {
            ElfFile object;
            bool is_open = archive_open_member(arena, &archive.members.items[member], &object);
            StoredModules own = is_open ? read_stored_modules(arena, path, &object) : (StoredModules){0};
            while (own.count)
                PUSH(arena, all, POP(own).module);
        }
    }
    check_fact_receipts(all.items, gatherer->modules.count, all.count, &options->front.fact_files);
    while (all.count > gatherer->modules.count)
        ir_free_module(POP(all));
}

static void rename_references(Module *module, const char *from, const char *to) {
    const Symbol *symbol = ir_find_symbol(module, from);
    if (symbol && !is_definition(symbol) && !(symbol->flags & SYMBOL_ALWAYS_INLINE))
        redirect_uses(module, symbol, declare_like(module, symbol, to));
}

// The linker wraps only what an object leaves undefined, which after the join would be less.
static void apply_wrap(Arena *arena, Modules modules, const char *name) {
    bool is_joined = is_defined_in(modules, name);
    for (size_t i = 0; i < modules.count; i++) {
        rename_references(modules.items[i], name, arena_format(arena, "__wrap_%s", name));
        if (is_joined)
            rename_references(modules.items[i], arena_format(arena, "__real_%s", name), name);
    }
}

// --defsym or a script may give such a name another value, or give its value to another. It becomes weak, so that
// nothing relies on its definition, and used, which tells the analysis that it may have callers by another name.
static void weaken_assigned(Module *program, const LinkerDemands *demands) {
    for (size_t i = 0; i < program->symbols.count && demands->assigns; i++) {
        Symbol *symbol = program->symbols.items[i];
        if (symbol->linkage == LINKAGE_INTERNAL || !map_get(&demands->names, symbol->name))
            continue;
        symbol->flags |= SYMBOL_USED;
        if (is_definition(symbol) && symbol->linkage == LINKAGE_EXTERNAL)
            symbol->linkage = LINKAGE_WEAK;
    }
}

static Strings linker_arguments(const Options *options) {
    Strings arguments = {0};
    for (size_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.items[i].kind == INPUT_LINKER)
            PUSH(options->arena, arguments, options->inputs.items[i].text);
    return arguments;
}

const char *task_source_name(const char *entry) {
    return entry && starts_with(entry, "__real_") ? entry + strlen("__real_") : entry;
}

bool is_wrapped(const Options *options, const char *name) {
    Strings arguments = linker_arguments(options), wrapped = read_linker_demands(options->arena, &arguments).wrapped;
    return *last_among(&wrapped, name);
}

static Module *join(Modules modules) {
    if (modules.count == 1)
        return modules.items[0];
    Module *program = ir_link_modules(modules.items, modules.count);
    while (modules.count)
        ir_free_module(POP(modules));
    return program;
}

Module *load_task(Options *options) {
    const Options given = *options;
    Gatherer gatherer = {.arena = given.arena};
    bool has_files = false;
    for (size_t i = 0; i < given.inputs.count; i++)
        has_files |= given.inputs.items[i].kind == INPUT_LINKER && file_of(&given, given.inputs.items[i].text);
    Strings rest = (has_files ? gather_objects : gather_sources)(&gatherer, &given);
    check_facts(&gatherer, &given);
    if (has_files)
        *options = combine_options(&given, &gatherer.stored);
    memset(&options->inputs, 0, sizeof options->inputs);
    for (size_t i = 0; i < rest.count; i++)
        PUSH(given.arena, options->inputs, ((Input){rest.items[i], INPUT_LINKER}));
    given.resolve_fact_names(gatherer.modules.items, gatherer.modules.count);
    options->resolve_fact_names = NULL;
    LinkerDemands demands = read_linker_demands(given.arena, &rest);
    if (demands.wrapped.count && *last_among(&rest, "-fuse-ld=lld -fuse-ld=mold"))
        fail("with --objective=wcet, --wrap needs a linker that wraps only undefined symbols: ld.bfd or ld.gold");
    for (size_t i = 0; i < demands.wrapped.count; i++)
        apply_wrap(given.arena, gatherer.modules, demands.wrapped.items[i]);
    Module *program = join(gatherer.modules);
    weaken_assigned(program, &demands);
    return program;
}
