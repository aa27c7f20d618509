// Joins the front end's description of the source to the finished assembly. GCC's own DWARF knows only our temporaries,
// so just two things come from it: the line of each instruction, and at -O0 the place of each stack slot. An inlining
// context travels through GCC as a mark at the end of a file's name.
#include "dwarf.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OP_ADDRESS_OF = 0x03, OP_CONSTANT8 = 0x0E, OP_CALL_FRAME = 0x9C, OP_THREAD_ADDRESS = 0xE0 };
enum { LANGUAGE_C99 = 0x0C, LANGUAGE_C11 = 0x1D, INLINED = 1 };

// A function, an inlined copy of one, or a block in either, as it turned out in the code.
typedef struct Scope {
    struct Scope *parent;
    const DebugEntry *source;
    const Context *context;
    uint32_t depth;
    Range open;
    size_t instructions_at_start;
    Ranges ranges;
    VECTOR(struct Scope *) children;
    const struct Scope *first; // of a function: the scope of its first instruction
    DebugEntry *entry;
} Scope;

typedef struct SourceFile {
    const char *path;
    const Context *context;
} SourceFile;

typedef struct Describer {
    Dwarf dwarf;
    Assembly assembly;
    Map functions, variables; // the entries of the one, and the symbols of the other, by their keys
    Map scopes, bodies, origins, commons;
    VECTOR(SourceFile) files;
    VECTOR(Scope *) roots;
    VECTOR(Routine *) routines; // one for each root
    Scope *root, *current;
    size_t instructions;
    uint64_t last_row[3];
    Text *output;
} Describer;

// Directories may have been mapped, and a static name may have been changed by -flto.
static const char *key_of(Arena *arena, const char *name, const char *file, uint64_t line) {
    return arena_format(arena, "%s %s %zu", name ? name : "", file ? path_base_name(file) : "", (size_t)line);
}

static const char *key_of_entry(Arena *arena, const DebugEntry *entry) {
    return key_of(arena, debug_get(entry, AT_NAME).text, debug_get(entry, AT_FILE).text,
                  entry->tag == DEBUG_FUNCTION ? 0 : debug_get(entry, AT_LINE).number);
}

static const DebugEntry *function_entry(Describer *describer, const char *name, const char *file) {
    Arena *arena = describer->dwarf.arena;
    DebugEntry *entry = map_get(&describer->functions, key_of(arena, name, file, 0));
    if (!entry) { // its file was compiled without -g
        debug_add_text(arena, entry = debug_new_entry(arena, NULL, DEBUG_FUNCTION), AT_NAME, name);
        map_put(arena, &describer->functions, key_of(arena, name, file, 0), entry);
    }
    return entry;
}

// ---- Which scope each instruction is in

static Scope *inner_scope(Describer *describer, Scope *parent, const DebugEntry *source, const Context *context) {
    Arena *arena = describer->dwarf.arena;
    const void *key[] = {parent, source, context};
    void **place = map_place(arena, &describer->scopes, key, sizeof key);
    if (!*place) {
        *place = arena_copy(arena, &(Scope){parent, source, context, .depth = parent->depth + 1}, sizeof(Scope));
        PUSH(arena, parent->children, *place);
    }
    return *place;
}

static bool encloses(const DebugEntry *block, Location location) {
    uint64_t position = (uint64_t)location.line << 32 | location.column;
    const char *file = debug_get(block, AT_FILE).text;
    return position >= (debug_get(block, AT_LINE).number << 32 | debug_get(block, AT_COLUMN).number) &&
           position <= (debug_get(block, AT_END_LINE).number << 32 | debug_get(block, AT_END_COLUMN).number) && file &&
           location.file && !strcmp(path_base_name(file), path_base_name(location.file));
}

static Scope *scope_at(Describer *describer, const Context *context, Location location) {
    const void *key[] = {describer->root, context};
    Scope *scope = context ? map_find(&describer->bodies, key, sizeof key) : describer->root;
    if (!scope) {
        scope = inner_scope(describer, scope_at(describer, context->parent, context->location),
                            function_entry(describer, context->callee, context->callee_file), context);
        *map_place(describer->dwarf.arena, &describer->bodies, key, sizeof key) = scope;
    }
    for (size_t i = 0; i < scope->source->children.count; i++) {
        const DebugEntry *block = scope->source->children.items[i];
        if (block->tag == DEBUG_BLOCK && encloses(block, location)) {
            scope = inner_scope(describer, scope, block, context);
            i = SIZE_MAX;
        }
    }
    return scope;
}

static void end_range(Describer *describer, Scope *scope, uint32_t label) {
    scope->open.end = label;
    if (scope->instructions_at_start == describer->instructions)
        return;
    PUSH(describer->dwarf.arena, scope->ranges, scope->open);
    if (!scope->parent)
        PUSH(describer->dwarf.arena, describer->dwarf.code, scope->open);
}

static void move_to(Describer *describer, Scope *next) {
    if (next == describer->current)
        return;
    uint32_t label = describer->dwarf.label_count++;
    text_format(describer->output, CODE_LABEL "%u:\n", label);
    for (Scope *left = describer->current, *entered = next; left != entered;) {
        if (left && (!entered || left->depth >= entered->depth)) {
            end_range(describer, left, label);
            left = left->parent;
        } else {
            entered->open.start = label;
            entered->instructions_at_start = describer->instructions;
            entered = entered->parent;
        }
    }
    describer->current = next;
}

// GCC's clones and cold parts have the function's name, and then a dot and more.
static void start_function(Describer *describer, const char *label) {
    Arena *arena = describer->dwarf.arena;
    const Symbol *symbol = NULL;
    for (char *name = arena_format(arena, "%s", label), *dot = name; dot && !symbol;) {
        symbol = ir_find_symbol(describer->dwarf.plan->module, name);
        if ((dot = strrchr(name, '.')))
            *dot = '\0';
    }
    if (!symbol || !symbol->function)
        return;
    if (!describer->root || LAST(describer->routines)->function != symbol->function || !ends_with(label, ".cold")) {
        describer->root = NEW(arena, Scope);
        describer->root->source = function_entry(describer, symbol->source_name, symbol->location.file);
        PUSH(arena, describer->roots, describer->root);
        PUSH(arena, describer->routines, arena_copy(arena, &(Routine){.function = symbol->function}, sizeof(Routine)));
        map_put(arena, &describer->dwarf.routines, label, LAST(describer->routines));
    }
    move_to(describer, describer->root);
    memset(describer->last_row, 0, sizeof describer->last_row);
}

static void read_file_directive(Describer *describer, const AssemblyLine *line) {
    Arena *arena = describer->dwarf.arena;
    const Module *module = describer->dwarf.plan->module;
    char *path = (char *)assembly_operand(arena, line, 1), *mark = strstr(path, CONTEXT_MARK);
    size_t id = mark ? strtoul(mark + strlen(CONTEXT_MARK), NULL, 10) : SIZE_MAX,
           number = strtoul(line->operands, NULL, 10);
    if (mark)
        *mark = '\0';
    while (describer->files.count <= number)
        PUSH(arena, describer->files, ((SourceFile){"", NULL}));
    describer->files.items[number] =
        (SourceFile){path, id < module->contexts.count ? module->contexts.items[id] : NULL};
}

// A repeated row would make a debugger stop before the parameters have been stored.
static void read_line_directive(Describer *describer, const AssemblyLine *line) {
    char *next = (char *)line->operands;
    uint64_t row[3];
    for (size_t i = 0; i < COUNT_OF(row); i++)
        row[i] = strtoul(next, &next, 10);
    if (row[0] >= describer->files.count || !memcmp(row, describer->last_row, sizeof row))
        return;
    memcpy(describer->last_row, row, sizeof row);
    SourceFile file = describer->files.items[row[0]];
    if (describer->current)
        move_to(describer,
                scope_at(describer, file.context, (Location){file.path, (uint32_t)row[1], (uint32_t)row[2]}));
    text_format(describer->output, "\t.loc %u %u %u\n", dwarf_file_number(&describer->dwarf, file.path),
                (uint32_t)row[1], (uint32_t)row[2]);
}

static void read_line(Describer *describer, const AssemblyLine *line) {
    bool is_gcc_s = !line->is_inline;
    if (is_gcc_s && is_directive(line, ".file .loc")) {
        (is_directive(line, ".file") ? read_file_directive : read_line_directive)(describer, line);
        return;
    }
    if (is_gcc_s && is_directive(line, ".cfi_endproc .size"))
        move_to(describer, NULL);
    text_format(describer->output, "%s\n", line->text);
    describer->instructions += line->kind == LINE_INSTRUCTION;
    if (describer->current && line->kind == LINE_INSTRUCTION && !describer->root->first)
        describer->root->first = describer->current;
    if (describer->current && describer->dwarf.plan->options->level)
        note_call(&describer->dwarf, LAST(describer->routines), line, describer->output);
    if (is_gcc_s && line->kind == LINE_LABEL && !is_local_label(line->label) && !describer->current)
        start_function(describer, line->name);
}

// ---- The entries

static DebugEntry *copy_entry(Arena *arena, DebugEntry *parent, const DebugEntry *source) {
    DebugEntry *entry = debug_new_entry(arena, parent, source->tag);
    for (size_t i = 0; source->tag != DEBUG_BLOCK && i < source->attributes.count; i++)
        PUSH(arena, entry->attributes, source->attributes.items[i]);
    return entry;
}

// GCC may have removed a variable that we gave it. If one without a place were external, a debugger would show any
// library's variable of that name.
static void add_static_location(Describer *describer, DebugEntry *entry) {
    Arena *arena = describer->dwarf.arena;
    const Symbol *symbol = map_get(&describer->variables, key_of_entry(arena, entry));
    const AssemblyLabel *label =
        symbol ? assembly_find_label(&describer->assembly, symbol->name, strlen(symbol->name)) : NULL;
    if (!symbol || !has_plain_name(symbol) ||
        (describer->dwarf.plan->home[symbol->id] != NOWHERE && (!label || label->line == SIZE_MAX) &&
         !map_get(&describer->commons, symbol->name))) {
        for (size_t i = 0; i < entry->attributes.count; i++)
            if (entry->attributes.items[i].name == AT_EXTERNAL)
                entry->attributes.items[i] = POP(entry->attributes);
        return;
    }
    add_expression(&describer->dwarf, entry, AT_LOCATION,
                   symbol->flags & SYMBOL_THREAD_LOCAL
                       ? arena_format(arena, "\t.byte %d\n\t.quad %s@dtpoff\n\t.byte %d\n", OP_CONSTANT8, symbol->name,
                                      OP_THREAD_ADDRESS)
                       : arena_format(arena, "\t.byte %d\n\t.quad %s\n", OP_ADDRESS_OF, symbol->name));
}

static const char *slot_key(Arena *arena, const Context *context, const char *name, uint64_t line, uint64_t column) {
    return arena_format(arena, "%u %s %zu %zu", context ? context->id + 1 : 0, name ? name : "", (size_t)line,
                        (size_t)column);
}

// Two variables of one name from one use of a macro cannot be told apart, so neither is shown.
static Map find_slots(Describer *describer, const Function *function) {
    Arena *arena = describer->dwarf.arena;
    const Plan *plan = describer->dwarf.plan;
    const uint32_t *owners = plan->options->level ? NULL : slot_owners(arena, plan, function);
    Map places = {0};
    for (const Instruction *slot = function->blocks.items[0]->first; owners && slot; slot = slot->next) {
        if (slot->opcode != OP_SLOT &&
            (slot->opcode != OP_PARAMETER || !function->signature.parameters[slot->index].size))
            continue;
        const char *key = slot_key(arena, slot->context, slot->opcode == OP_SLOT ? slot->slot.name : NULL,
                                   slot->location.line, slot->location.column);
        map_put(arena, &places, key,
                map_get(&places, key) ? ""
                                      : map_get(&plan->frame_places, slot_name(arena, function, owners[slot->id])));
    }
    return places;
}

static void add_variables(Describer *describer, DebugEntry *parent, const Scope *scope, const Map *places) {
    Arena *arena = describer->dwarf.arena;
    for (size_t i = 0; i < scope->source->children.count; i++) {
        const DebugEntry *source = scope->source->children.items[i];
        if (source->tag == DEBUG_BLOCK)
            continue;
        DebugEntry *entry = copy_entry(arena, parent, source);
        uint64_t line = debug_get(source, AT_LINE).number, column = debug_get(source, AT_COLUMN).number;
        const char *place =
            map_get(places, slot_key(arena, scope->context, debug_get(source, AT_NAME).text, line, column));
        if (!place && source->tag == DEBUG_PARAMETER)
            place = map_get(places, slot_key(arena, scope->context, NULL, line, column));
        if (debug_get(source, AT_IS_STATIC).number)
            add_static_location(describer, entry);
        else if (place && *place)
            add_expression(&describer->dwarf, entry, AT_LOCATION, place);
    }
}

static DebugEntry *inlined_entry(Describer *describer, DebugEntry *parent, const Scope *scope) {
    Arena *arena = describer->dwarf.arena;
    void **origin = map_place(arena, &describer->origins, &scope->source, sizeof(DebugEntry *));
    if (!*origin)
        debug_add(arena, *origin = copy_entry(arena, NULL, scope->source), AT_INLINE, DEBUG_NUMBER, INLINED);
    DebugEntry *entry = debug_new_entry(arena, parent, DEBUG_INLINED);
    Location call = scope->context->location;
    debug_add_reference(arena, entry, AT_ORIGIN, *origin);
    debug_add_text(arena, entry, AT_CALL_FILE, call.file ? debug_name(describer->dwarf.plan, call.file) : NULL);
    debug_add(arena, entry, AT_CALL_LINE, DEBUG_NUMBER, call.line);
    debug_add(arena, entry, AT_CALL_COLUMN, DEBUG_NUMBER, call.column);
    return entry;
}

static void add_scope(Describer *describer, DebugEntry *parent, Scope *scope, const Map *places) {
    Arena *arena = describer->dwarf.arena;
    if (!scope->ranges.count)
        return;
    DebugEntry *entry = scope->entry = scope->parent && scope->source->tag == DEBUG_FUNCTION
                                           ? inlined_entry(describer, parent, scope)
                                           : copy_entry(arena, parent, scope->source);
    add_ranges(&describer->dwarf, entry, &scope->ranges);
    if (!scope->parent)
        add_expression(&describer->dwarf, entry, AT_FRAME_BASE, arena_format(arena, "\t.byte %d\n", OP_CALL_FRAME));
    add_variables(describer, entry, scope, places);
    for (size_t i = 0; i < scope->children.count; i++)
        add_scope(describer, entry, scope->children.items[i], places);
}

static void add_routines(Describer *describer) {
    Dwarf *dwarf = &describer->dwarf;
    for (size_t i = 0; i < describer->roots.count; i++) {
        Routine *routine = describer->routines.items[i];
        Map places = find_slots(describer, routine->function);
        Scope *root = describer->roots.items[i];
        add_scope(describer, dwarf->unit, root, &places);
        if (!(routine->entry = root->entry))
            continue;
        routine->entry->number = ++dwarf->label_count;
        routine->is_split = root->ranges.count > 1;
        routine->start_label = root->ranges.items[0].start;
        routine->first_scope = root->first->entry;
    }
    for (size_t i = 0; dwarf->plan->options->level && i < describer->routines.count; i++)
        if (describer->routines.items[i]->entry)
            add_call_sites(dwarf, describer->routines.items[i]);
}

static void read_unit(Describer *describer, const char *text) {
    Dwarf *dwarf = &describer->dwarf;
    const DebugEntry *unit = debug_parse(dwarf->arena, text);
    if (!unit)
        fail("%s: its debug information is malformed", dwarf->plan->module->source);
    for (size_t i = 0; i < unit->children.count; i++) {
        DebugEntry *entry = unit->children.items[i];
        if (entry->tag == DEBUG_FUNCTION) {
            map_put(dwarf->arena, &describer->functions, key_of_entry(dwarf->arena, entry), entry);
        } else if (entry->tag == DEBUG_VARIABLE) {
            add_static_location(describer, copy_entry(dwarf->arena, dwarf->unit, entry));
        } else if (entry->tag == DEBUG_ENUMERATION) {
            entry->number = ++dwarf->label_count;
            PUSH(dwarf->arena, dwarf->unit->children, entry);
        }
    }
}

static void describe_unit(Dwarf *dwarf) {
    char *own = get_current_dir_name();
    const char *directory = debug_name(dwarf->plan, arena_format(dwarf->arena, "%s", own ? own : "."));
    const char *source = debug_name(dwarf->plan, dwarf->plan->module->source);
    free(own);
    debug_add_text(dwarf->arena, dwarf->unit, AT_PRODUCER, "hunch " HUNCH_VERSION);
    debug_add(dwarf->arena, dwarf->unit, AT_LANGUAGE, DEBUG_NUMBER, dwarf->version >= 5 ? LANGUAGE_C11 : LANGUAGE_C99);
    debug_add_text(dwarf->arena, dwarf->unit, AT_NAME, source);
    debug_add_text(dwarf->arena, dwarf->unit, AT_DIRECTORY, directory);
    if (dwarf->version >= 5) {
        text_add(&dwarf->file_directives, "\t.file 0 ");
        text_add_quoted(&dwarf->file_directives, directory, strlen(directory));
        text_add(&dwarf->file_directives, " ");
        text_add_quoted(&dwarf->file_directives, source, strlen(source));
        text_add(&dwarf->file_directives, "\n");
    }
    dwarf_file_number(dwarf, source);
}

void add_with_debug_information(Plan *plan, const char *code, Text *output) {
    Arena arena = {0};
    Text body = {0};
    const char *version = last_flag(plan, NULL, "-gdwarf-*");
    Describer describer = {{plan, &arena, *version ? version[strlen("-gdwarf-")] - '0' : 5,
                            .unit = debug_new_entry(&arena, NULL, DEBUG_UNIT)},
                           assembly_parse(&arena, code),
                           .output = &body};
    Dwarf *dwarf = &describer.dwarf;
    describe_unit(dwarf);
    Symbol ambiguous = {.name = "0"}; // gets no location
    for (size_t i = 0; i < plan->module->symbols.count; i++) {
        Symbol *symbol = plan->module->symbols.items[i];
        const char *key = key_of(&arena, symbol->source_name, symbol->location.file, symbol->location.line);
        if ((symbol->flags & SYMBOL_DEFINED) && !(symbol->flags & (SYMBOL_FUNCTION | SYMBOL_STRING)))
            map_put(&arena, &describer.variables, key, map_get(&describer.variables, key) ? &ambiguous : symbol);
    }
    for (const AssemblyLine *line = describer.assembly.lines.items;
         line < describer.assembly.lines.items + describer.assembly.lines.count; line++)
        if (is_directive(line, ".comm"))
            map_put(&arena, &describer.commons, assembly_operand(&arena, line, 0), &describer);
    for (size_t i = 0; i < plan->module->debug_units.count; i++)
        read_unit(&describer, plan->module->debug_units.items[i]);
    for (size_t i = 0; i < describer.assembly.lines.count; i++)
        read_line(&describer, &describer.assembly.lines.items[i]);
    add_routines(&describer);
    write_dwarf(dwarf, &body);
    text_format(output, "%s%s", dwarf->file_directives.data, body.data);
    text_free(&dwarf->file_directives);
    text_free(&body);
    arena_free(&arena);
}
