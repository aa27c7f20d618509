// Joins the front end's description of the source to the machine code. GCC's own DWARF knows only our temporaries, so
// little comes from it: the place of each instruction, that of each slot and value, and what each call passes.
#include "dwarf.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OP_ADDRESS_OF = 0x03,
    OP_DEREFERENCE = 0x06,
    OP_CONSTANT8 = 0x0E,
    OP_QUOTIENT = 0x1B,
    OP_CALL_FRAME = 0x9C,
    OP_THREAD_ADDRESS = 0xE0
};
enum { LANGUAGE_C99 = 0x0C, LANGUAGE_C11 = 0x1D, INLINED = 1 };

// A function, an inlined copy of one, or a block in either, as it turned out in the code.
typedef struct CodeScope {
    struct CodeScope *parent;
    const DebugEntry *source;
    const Context *context;
    uint32_t depth;
    CodeRange open;
    size_t instructions_at_start;
    CodeRanges ranges;
    VECTOR(struct CodeScope *) children;
    const struct CodeScope *first; // of a function: the scope of its first instruction
    DebugEntry *entry;
} CodeScope;

typedef struct CodeDescriber {
    Dwarf dwarf;
    Map functions, variables; // the entries of the one, and the symbols of the other, by their keys
    Map scopes, bodies, origins;
    VECTOR(CodeScope *) roots;
    VECTOR(Routine *) routines; // one for each root
    CodeScope *root, *current;
    size_t instructions;
    SourcePlace place; // of the last instruction
} CodeDescriber;

// A static name may have been changed by -flto. Directories may have been mapped in a way that is no longer known, so
// everything is also listed by its file's base name.
static const char *key_of(Arena *arena, const char *name, const char *file, uint64_t line, bool is_whole) {
    return arena_format(arena, "%s %s %zu", name ? name : "",
                        !file      ? ""
                        : is_whole ? file
                                   : path_base_name(file),
                        (size_t)line);
}

static const char *key_of_entry(Arena *arena, const DebugEntry *entry, bool is_whole) {
    return key_of(arena, debug_get(entry, AT_NAME).text, debug_get(entry, AT_FILE).text,
                  entry->tag == DEBUG_FUNCTION ? 0 : debug_get(entry, AT_LINE).number, is_whole);
}

static const DebugEntry *function_entry(CodeDescriber *describer, const char *name, const char *file) {
    Arena *arena = describer->dwarf.arena;
    DebugEntry *entry = map_get(&describer->functions,
                                key_of(arena, name, file ? debug_name(describer->dwarf.plan, file) : NULL, 0, true));
    entry = entry ? entry : map_get(&describer->functions, key_of(arena, name, file, 0, false));
    if (!entry) { // its file was compiled without -g
        debug_add_text(arena, entry = debug_new_entry(arena, NULL, DEBUG_FUNCTION), AT_NAME, name);
        map_put(arena, &describer->functions, key_of(arena, name, file, 0, false), entry);
    }
    return entry;
}

// ---- Which scope each instruction is in

static CodeScope *inner_scope(CodeDescriber *describer, CodeScope *parent, const DebugEntry *source,
                              const Context *context) {
    Arena *arena = describer->dwarf.arena;
    const void *key[] = {parent, source, context};
    void **place = map_place(arena, &describer->scopes, key, sizeof key);
    if (!*place) {
        *place =
            arena_copy(arena, &(CodeScope){parent, source, context, .depth = parent->depth + 1}, sizeof(CodeScope));
        PUSH(arena, parent->children, *place);
    }
    return *place;
}

// A block has a stretch for each file that it passes through.
static bool encloses(const DebugEntry *block, Location location) {
    uint64_t position = (uint64_t)location.line << 32 | location.column, start = 0, end = 0;
    bool is_in_file = false;
    for (size_t i = 0; location.file && i < block->attributes.count; i++) {
        DebugAttribute own = block->attributes.items[i];
        is_in_file =
            own.name == AT_FILE ? !strcmp(path_base_name(own.text), path_base_name(location.file)) : is_in_file;
        start = own.name == AT_LINE ? own.number << 32 : own.name == AT_COLUMN ? start | own.number : start;
        end = own.name == AT_END_LINE ? own.number << 32 : end;
        if (own.name == AT_END_COLUMN && is_in_file && position >= start && position <= (end | own.number))
            return true;
    }
    return false;
}

static CodeScope *scope_at(CodeDescriber *describer, const Context *context, Location location) {
    const void *key[] = {describer->root, context};
    CodeScope *scope = context ? map_find(&describer->bodies, key, sizeof key) : describer->root;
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

static void end_range(CodeDescriber *describer, CodeScope *scope, uint32_t label) {
    scope->open.end = label;
    if (scope->instructions_at_start == describer->instructions)
        return;
    PUSH(describer->dwarf.arena, scope->ranges, scope->open);
    if (!scope->parent)
        PUSH(describer->dwarf.arena, describer->dwarf.code, scope->open);
}

static void move_to(CodeDescriber *describer, CodeScope *next, MachineLine *before) {
    if (next == describer->current)
        return;
    uint32_t label = add_code_label(&describer->dwarf, before);
    for (CodeScope *left = describer->current, *entered = next; left != entered;) {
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

// GCC's clones are functions of their own, and a cold part is not.
static void start_function(CodeDescriber *describer, const MachineFunction *code) {
    Arena *arena = describer->dwarf.arena;
    const Symbol *symbol = code->symbol->source;
    describer->root = NEW(arena, CodeScope);
    describer->root->source = function_entry(describer, symbol->source_name, symbol->location.file);
    PUSH(arena, describer->roots, describer->root);
    PUSH(arena, describer->routines,
         arena_copy(arena, &(Routine){.function = symbol->function, .code = code}, sizeof(Routine)));
    map_put(arena, &describer->dwarf.routines, code->symbol->name, LAST(describer->routines));
}

static void follow_place(CodeDescriber *describer, MachineLine *line) {
    SourcePlace place = line->place;
    if (!place.location.file || (place.context == describer->place.context &&
                                 !memcmp(&place.location, &describer->place.location, sizeof place.location)))
        return;
    describer->place = place;
    const Context *context = place.context ? describer->dwarf.plan->module->contexts.items[place.context - 1] : NULL;
    // The assembler counts an asm's lines from its origin, so no label may follow that.
    MachineLine *first = line;
    for (MachineLine *before = line->previous; before->is_inline && takes_no_room(before); before = before->previous)
        first = before->kind == LINE_ORIGIN ? before : first;
    move_to(describer, scope_at(describer, context, place.location), first);
}

static void read_block(CodeDescriber *describer, const MachineBlock *block) {
    FOR_EACH_BLOCK_LINE (line, block) {
        if (!describer->current && line->kind != LINE_LABEL) {
            describer->place = (SourcePlace){0};
            move_to(describer, describer->root, line);
        }
        if (line->kind != LINE_INSTRUCTION && (!line->is_inline || takes_no_room(line)))
            continue;
        follow_place(describer, line);
        describer->instructions++;
        describer->root->first = describer->root->first ? describer->root->first : describer->current;
        if (describer->dwarf.plan->options->level)
            note_call(&describer->dwarf, LAST(describer->routines), line);
    }
}

static MachineLine *line_after(const MachineBlock *block) {
    MachineLine *line = block->last->next;
    while (line->kind == LINE_LABEL && line->section == block->last->section && is_local_symbol(line->symbol))
        line = line->next; // those of the calls
    return line;
}

static void read_function(CodeDescriber *describer, const MachineFunction *code) {
    const Symbol *symbol = code->symbol->source;
    if (!symbol || !symbol->function)
        return;
    start_function(describer, code);
    for (size_t i = 0; i < code->blocks.count; i++) {
        const MachineBlock *block = code->blocks.items[i];
        read_block(describer, block);
        if (i + 1 == code->blocks.count || code->blocks.items[i + 1]->starts_part)
            move_to(describer, NULL, line_after(block));
    }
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
static void add_static_location(CodeDescriber *describer, DebugEntry *entry) {
    Arena *arena = describer->dwarf.arena;
    const Symbol *symbol = map_get(&describer->variables, key_of_entry(arena, entry, true));
    symbol = symbol ? symbol : map_get(&describer->variables, key_of_entry(arena, entry, false));
    if (!symbol || !label_of(&describer->dwarf, symbol)) {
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

// Two variables of one name from one use of a macro cannot be told apart, so neither is shown.
static Map find_slots(CodeDescriber *describer, const Function *function) {
    Arena *arena = describer->dwarf.arena;
    const BackPlan *plan = describer->dwarf.plan;
    Map places = {0};
    for (const Instruction *slot = function->blocks.items[0]->first; slot; slot = slot->next) {
        const char *key = key_of_slot(arena, slot);
        if (!key)
            continue;
        map_put(arena, &places, key, map_get(&places, key) ? "" : (void *)find_frame_place(plan, function, slot));
    }
    return places;
}

// The length of an inner array is its size over that of its element, and either may be in a slot.
static void add_variable_lengths(CodeDescriber *describer, DebugEntry *type, const CodeScope *scope,
                                 const Map *places) {
    Arena *arena = describer->dwarf.arena;
    DebugEntry *range = NULL;
    const char *size = NULL;
    for (; type && type->tag != DEBUG_FUNCTION_TYPE && !describer->dwarf.plan->options->level;
         type = debug_get(type, AT_TYPE).entry) {
        if (type->tag != DEBUG_ARRAY || !debug_get(type, AT_SIZE_LINE).number)
            continue;
        const char *place =
            map_get(places, variable_key(arena, scope->context, NULL, debug_get(type, AT_SIZE_LINE).number,
                                         debug_get(type, AT_SIZE_COLUMN).number));
        if (!place || !*place || debug_get(type->children.items[0], AT_COUNT).kind)
            return;
        if (range)
            add_expression(&describer->dwarf, range, AT_COUNT,
                           arena_format(arena, "%s%s\t.byte %d, %d\n", size, place, OP_DEREFERENCE, OP_QUOTIENT));
        size = arena_format(arena, "%s\t.byte %d\n", place, OP_DEREFERENCE);
        range = type->children.items[0];
        uint64_t element = debug_get(type, AT_ELEMENT_SIZE).number;
        if (element)
            add_expression(&describer->dwarf, range, AT_COUNT,
                           arena_format(arena, "%s\t.byte %d\n\t.quad %zu\n\t.byte %d\n", size, OP_CONSTANT8,
                                        (size_t)element, OP_QUOTIENT));
        range = element ? NULL : range;
    }
}

static void add_variables(CodeDescriber *describer, DebugEntry *parent, const CodeScope *scope, const Map *places) {
    Arena *arena = describer->dwarf.arena;
    for (size_t i = 0; i < scope->source->children.count; i++) {
        const DebugEntry *source = scope->source->children.items[i];
        if (source->tag == DEBUG_BLOCK)
            continue;
        DebugEntry *entry = copy_entry(arena, parent, source);
        uint64_t line = debug_get(source, AT_LINE).number, column = debug_get(source, AT_COLUMN).number;
        const char *place =
            map_get(places, variable_key(arena, scope->context, debug_get(source, AT_NAME).text, line, column));
        if (!place && source->tag == DEBUG_PARAMETER)
            place = map_get(places, variable_key(arena, scope->context, NULL, line, column));
        if (place && *place && debug_get(source, AT_IS_INDIRECT).number)
            place = starts_with(place, ".L") ? NULL : arena_format(arena, "%s\t.byte %d\n", place, OP_DEREFERENCE);
        if (debug_get(source, AT_IS_STATIC).number)
            add_static_location(describer, entry);
        else if (place && starts_with(place, ".L"))
            add_offset(&describer->dwarf, entry, AT_LOCATION, place);
        else if (place && *place)
            add_expression(&describer->dwarf, entry, AT_LOCATION, place);
        add_variable_lengths(describer, debug_get(source, AT_TYPE).entry, scope, places);
    }
}

static DebugEntry *inlined_entry(CodeDescriber *describer, DebugEntry *parent, const CodeScope *scope) {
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

static void add_scope(CodeDescriber *describer, DebugEntry *parent, CodeScope *scope, const Map *places) {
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

static void add_routines(CodeDescriber *describer) {
    Dwarf *dwarf = &describer->dwarf;
    for (size_t i = 0; i < describer->roots.count; i++) {
        Routine *routine = describer->routines.items[i];
        Map places = dwarf->plan->options->level ? track_variables(dwarf, routine->function, routine->code)
                                                 : find_slots(describer, routine->function);
        CodeScope *root = describer->roots.items[i];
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

static void read_unit(CodeDescriber *describer, const char *text) {
    Dwarf *dwarf = &describer->dwarf;
    const DebugEntry *unit = debug_parse(dwarf->arena, text);
    if (!unit)
        fail("%s: its debug information is malformed", dwarf->plan->module->source);
    for (size_t i = 0; i < unit->children.count; i++) {
        DebugEntry *entry = unit->children.items[i];
        if (entry->tag == DEBUG_FUNCTION) {
            for (int is_whole = 0; is_whole < 2; is_whole++)
                map_put(dwarf->arena, &describer->functions, key_of_entry(dwarf->arena, entry, is_whole), entry);
        } else if (entry->tag == DEBUG_VARIABLE) {
            add_static_location(describer, copy_entry(dwarf->arena, dwarf->unit, entry));
        } else if (entry->tag == DEBUG_MACROS) { // a debugger could not tell which file's are in force
            dwarf->macros = dwarf->plan->module->debug_units.count == 1 ? entry : NULL;
        } else if (entry->tag == DEBUG_ENUMERATION || debug_get(entry, AT_IS_NAMED).number) {
            entry->number = ++dwarf->label_count;
            PUSH(dwarf->arena, dwarf->unit->children, entry);
        }
    }
}

static void describe_unit(Dwarf *dwarf, Text *output) {
    char *own = get_current_dir_name();
    const char *directory = debug_name(dwarf->plan, arena_format(dwarf->arena, "%s", own ? own : "."));
    const char *source = debug_name(dwarf->plan, dwarf->plan->module->source);
    free(own);
    debug_add_text(dwarf->arena, dwarf->unit, AT_PRODUCER, "hunch " HUNCH_VERSION);
    debug_add(dwarf->arena, dwarf->unit, AT_LANGUAGE, DEBUG_NUMBER, dwarf->version >= 5 ? LANGUAGE_C11 : LANGUAGE_C99);
    debug_add_text(dwarf->arena, dwarf->unit, AT_NAME, source);
    debug_add_text(dwarf->arena, dwarf->unit, AT_DIRECTORY, directory);
    if (dwarf->version >= 5) {
        text_add(output, "\t.file 0 ");
        text_add_quoted(output, directory, strlen(directory));
        text_add(output, " ");
        text_add_quoted(output, source, strlen(source));
        text_add(output, "\n");
    }
    machine_source_number(dwarf->machine, source);
}

void add_with_debug_information(BackPlan *plan, MachineFile *machine, Text *output) {
    Arena arena = {0};
    const char *version = last_flag(plan->options, NULL, "-gdwarf-*");
    CodeDescriber describer = {.dwarf = {plan, machine, &arena, *version ? version[strlen("-gdwarf-")] - '0' : 5,
                                         .unit = debug_new_entry(&arena, NULL, DEBUG_UNIT)}};
    Dwarf *dwarf = &describer.dwarf;
    describe_unit(dwarf, output);
    Symbol ambiguous = {.name = "0"}; // gets no location
    for (size_t i = 0; i < plan->module->symbols.count; i++) {
        Symbol *symbol = plan->module->symbols.items[i];
        const char *file = symbol->location.file ? debug_name(plan, symbol->location.file) : NULL;
        for (int is_whole = 0;
             is_whole < 2 && (symbol->flags & SYMBOL_DEFINED) && !(symbol->flags & (SYMBOL_FUNCTION | SYMBOL_STRING));
             is_whole++) {
            const char *key = key_of(&arena, symbol->source_name, file, symbol->location.line, is_whole);
            const Symbol *other = map_get(&describer.variables, key);
            map_put(&arena, &describer.variables, key, other && other != symbol ? &ambiguous : symbol);
        }
    }
    for (size_t i = 0; i < plan->module->debug_units.count; i++)
        read_unit(&describer, plan->module->debug_units.items[i]);
    MachineGraph graph = machine_graph(&arena, machine);
    for (size_t i = 0; i < graph.functions.count; i++)
        read_function(&describer, &graph.functions.items[i]);
    add_routines(&describer);
    Text sections = {0};
    if (dwarf->macros)
        add_macros(dwarf, dwarf->macros, &sections);
    write_dwarf(dwarf, &sections); // first, since it numbers more files
    machine_print(machine, output);
    text_append(output, sections.data, sections.length);
    text_free(&sections);
    arena_free(&arena);
}
