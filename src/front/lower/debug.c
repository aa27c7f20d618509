// Describes a file's types, functions and variables for a debugger.
#include "ir/debug.h"
#include "front/syntax.h"

#include <string.h>

enum {
    ENCODING_BOOLEAN = 2,
    ENCODING_COMPLEX,
    ENCODING_FLOAT,
    ENCODING_SIGNED,
    ENCODING_SIGNED_CHAR,
    ENCODING_UNSIGNED,
    ENCODING_UNSIGNED_CHAR
};

typedef struct SourceDescriber {
    Front *front;
    Arena *arena;
    DebugEntry *unit;
    Map known; // each type's entry, by what it is made of
    Strings prefix_maps;
} SourceDescriber;

static DebugEntry *describe_type(SourceDescriber *describer, const Type *type, const Entity *alias);

// Returns whether the entry is new, and so still needs its attributes.
static bool find_entry(SourceDescriber *describer, DebugTag tag, const void *first, uint64_t second,
                       DebugEntry **entry) {
    const uint64_t key[] = {tag, (uintptr_t)first, second};
    void **place = map_place(describer->arena, &describer->known, key, sizeof key);
    bool is_new = !*place;
    *entry = is_new ? *place = debug_new_entry(describer->arena, describer->unit, tag) : *place;
    return is_new;
}

static void add_number(SourceDescriber *describer, DebugEntry *entry, DebugName name, uint64_t number) {
    debug_add(describer->arena, entry, name, DEBUG_NUMBER, number);
}

static void add_name(SourceDescriber *describer, DebugEntry *entry, const Name *name) {
    debug_add_text(describer->arena, entry, AT_NAME, name ? name->text : NULL);
}

static void add_type(SourceDescriber *describer, DebugEntry *entry, const Type *type, const Entity *alias) {
    debug_add_reference(describer->arena, entry, AT_TYPE, describe_type(describer, type, alias));
}

static void add_place(SourceDescriber *describer, DebugEntry *entry, Position position) {
    if (!position.source)
        return;
    debug_add_text(describer->arena, entry, AT_FILE,
                   path_with_prefix_mapped(describer->arena, position.source->name, &describer->prefix_maps));
    add_number(describer, entry, AT_LINE, position.line);
    add_number(describer, entry, AT_COLUMN, position.column);
}

static DebugEntry *describe_basic(SourceDescriber *describer, const Type *type) {
    Type plain = *type;
    plain.qualifiers = 0;
    const char *text = type_text(describer->front, &plain);
    const Name *name = intern(describer->front, text, strlen(text));
    DebugEntry *entry;
    if (!find_entry(describer, DEBUG_BASE_TYPE, name, 0, &entry))
        return entry;
    add_name(describer, entry, name);
    add_number(describer, entry, AT_BYTE_SIZE, size_of(type));
    add_number(describer, entry, AT_ENCODING,
               is_complex(type)          ? ENCODING_COMPLEX
               : type->kind == TYPE_BOOL ? ENCODING_BOOLEAN
               : !is_integer(type)       ? ENCODING_FLOAT
                                         : (ir_is_signed(type->machine) ? ENCODING_SIGNED : ENCODING_UNSIGNED) +
                                         (uint64_t)(size_of(type) == 1));
    return entry;
}

static void describe_member(SourceDescriber *describer, DebugEntry *record, const Member *member) {
    if (member->is_bit_field && !member->name)
        return;
    DebugEntry *entry = debug_new_entry(describer->arena, record, DEBUG_MEMBER);
    add_name(describer, entry, member->name);
    add_type(describer, entry, member->type, member->alias);
    if (member->is_bit_field)
        add_number(describer, entry, AT_BIT_SIZE, member->bit_width);
    add_number(describer, entry, member->is_bit_field ? AT_BIT_OFFSET : AT_OFFSET,
               member->is_bit_field ? 8 * member->offset + member->bit_offset : member->offset);
}

static DebugEntry *describe_record(SourceDescriber *describer, const Type *type) {
    const Record *record = type->record;
    DebugEntry *entry;
    if (!find_entry(describer,
                    !is_record(type)           ? DEBUG_ENUMERATION
                    : type->kind == TYPE_UNION ? DEBUG_UNION
                                               : DEBUG_STRUCT,
                    record, 0, &entry))
        return entry;
    add_name(describer, entry, record->tag);
    debug_add(describer->arena, entry, AT_DECLARATION, DEBUG_FLAG, !record->is_complete);
    if (!record->is_complete)
        return entry;
    add_number(describer, entry, AT_BYTE_SIZE, size_of(type));
    if (!is_record(type))
        add_type(describer, entry, basic_type(type->kind), NULL);
    for (size_t i = 0; i < record->members.count; i++)
        describe_member(describer, entry, &record->members.items[i]);
    for (size_t i = 0; i < record->enumerators.count; i++) {
        DebugEntry *enumerator = debug_new_entry(describer->arena, entry, DEBUG_ENUMERATOR);
        Int128 value = record->enumerators.items[i]->constant->number.integer;
        add_name(describer, enumerator, record->enumerators.items[i]->name);
        debug_add(describer->arena, enumerator, AT_VALUE, value < 0 ? DEBUG_NEGATIVE : DEBUG_NUMBER,
                  (uint64_t)(value < 0 ? -value : value));
    }
    return entry;
}

static DebugEntry *describe_function_type(SourceDescriber *describer, const Type *type, const Entity *alias) {
    DebugEntry *entry;
    if (!find_entry(describer, DEBUG_FUNCTION_TYPE, type, 0, &entry))
        return entry;
    debug_add(describer->arena, entry, AT_PROTOTYPED, DEBUG_FLAG, type->has_prototype);
    add_type(describer, entry, type->target, alias);
    for (size_t i = 0; type->has_prototype && i < type->parameters.count; i++)
        add_type(describer, debug_new_entry(describer->arena, entry, DEBUG_PARAMETER), type->parameters.items[i]->type,
                 type->parameters.items[i]->attributes.typedef_used);
    if (type->is_variadic || !type->has_prototype)
        debug_new_entry(describer->arena, entry, DEBUG_ELLIPSIS);
    return entry;
}

static DebugEntry *describe_derived(SourceDescriber *describer, const Type *type, const Entity *alias) {
    DebugEntry *target = describe_type(describer, type->target, alias), *entry;
    const Entity *holder = type->kind == TYPE_ARRAY ? type->size_holder : NULL;
    if (!find_entry(describer, is_pointer(type) ? DEBUG_POINTER : DEBUG_ARRAY, holder ? (const void *)holder : target,
                    type->has_length ? 2 * type->length + 2 + is_vector(type) : 0, &entry))
        return entry;
    debug_add_reference(describer->arena, entry, AT_TYPE, target);
    debug_add(describer->arena, entry, AT_VECTOR, DEBUG_FLAG, is_vector(type));
    if (is_pointer(type)) {
        add_number(describer, entry, AT_BYTE_SIZE, sizeof(void *));
        return entry;
    }
    DebugEntry *range = debug_new_entry(describer->arena, entry, DEBUG_SUBRANGE);
    if (type->has_length)
        add_number(describer, range, AT_COUNT, type->length);
    if (holder) {
        add_number(describer, entry, AT_SIZE_LINE, holder->position.line);
        add_number(describer, entry, AT_SIZE_COLUMN, holder->position.column);
        add_number(describer, entry, AT_ELEMENT_SIZE, has_variable_size(type->target) ? 0 : size_of(type->target));
    }
    return entry;
}

static DebugEntry *describe_typedef(SourceDescriber *describer, const Entity *alias) {
    DebugEntry *entry;
    if (find_entry(describer, DEBUG_TYPEDEF, alias, 0, &entry)) {
        add_name(describer, entry, alias->name);
        add_place(describer, entry, alias->position);
        add_type(describer, entry, alias->type, alias->attributes.typedef_used);
    }
    return entry;
}

// Types do not remember their typedefs. A declaration does, and that one stands where the derivations run out.
static DebugEntry *describe_type(SourceDescriber *describer, const Type *type, const Entity *alias) {
    static const DebugTag QUALIFIERS[] = {DEBUG_CONST, DEBUG_VOLATILE, DEBUG_RESTRICT, DEBUG_ATOMIC};
    bool is_alias = alias && alias->position.source && type->depth == alias->type->depth &&
                    type->kind == alias->type->kind && type->has_length == alias->type->has_length;
    DebugEntry *entry = is_alias                            ? describe_typedef(describer, alias)
                        : type->kind == TYPE_VOID           ? NULL
                        : type->kind == TYPE_FUNCTION       ? describe_function_type(describer, type, alias)
                        : type->target                      ? describe_derived(describer, type, alias)
                        : type->record && !is_complex(type) ? describe_record(describer, type)
                                                            : describe_basic(describer, type);
    for (size_t i = COUNT_OF(QUALIFIERS); i-- > 0;) {
        DebugEntry *inner = entry;
        if (((type->qualifiers & ~(is_alias ? alias->type->qualifiers : 0)) >> i & 1) &&
            find_entry(describer, QUALIFIERS[i], inner, 0, &entry))
            debug_add_reference(describer->arena, entry, AT_TYPE, inner);
    }
    return entry;
}

// A variable-length array shows as the pointer to its elements, which is what its slot holds.
static DebugEntry *describe_entity(SourceDescriber *describer, DebugEntry *parent, DebugTag tag, const Entity *entity) {
    DebugEntry *entry = debug_new_entry(describer->arena, parent, tag);
    const Type *type = entity->type;
    // A variable-length array's slot holds its address. Optimized code may not keep its length, so there it is a
    // pointer.
    bool is_indirect = tag != DEBUG_FUNCTION && has_variable_size(type),
         keeps_length = !describer->front->options->optimizes;
    add_name(describer, entry, entity->name);
    add_place(describer, entry, entity->position);
    debug_add(describer->arena, entry, AT_IS_INDIRECT, DEBUG_FLAG, is_indirect && keeps_length);
    add_type(describer, entry,
             tag == DEBUG_FUNCTION          ? type->target
             : is_indirect && !keeps_length ? pointer_to(describer->front, type->target)
                                            : type,
             entity->attributes.typedef_used);
    debug_add(describer->arena, entry, AT_EXTERNAL, DEBUG_FLAG, entity->has_linkage && !entity->is_internal);
    debug_add(describer->arena, entry, AT_IS_STATIC, DEBUG_FLAG, entity->is_static && tag == DEBUG_VARIABLE);
    return entry;
}

// Scopes were recorded as they closed, so from the last one backwards each comes before those inside it.
static void describe_function(SourceDescriber *describer, const FunctionBody *body) {
    DebugEntry *function = describe_entity(describer, describer->unit, DEBUG_FUNCTION, body->entity);
    debug_add(describer->arena, function, AT_PROTOTYPED, DEBUG_FLAG, !body->is_old_style);
    for (size_t i = 0; i < body->parameters.count; i++)
        describe_entity(describer, function, DEBUG_PARAMETER, body->parameters.items[i]);
    if (body->entity->type->is_variadic)
        debug_new_entry(describer->arena, function, DEBUG_ELLIPSIS);
    DebugEntry **entries = NEW_ARRAY(describer->arena, DebugEntry *, body->scopes.count);
    VECTOR(size_t) open = {0};
    for (size_t i = body->scopes.count; i-- > 0;) {
        const LocalScope *scope = &body->scopes.items[i];
        while (open.count && body->scopes.items[LAST(open)].first_inner > i)
            open.count--;
        entries[i] = scope->is_outermost
                         ? function
                         : debug_new_entry(describer->arena, open.count ? entries[LAST(open)] : function, DEBUG_BLOCK);
        PUSH(describer->arena, open, i);
        for (size_t s = 0; !scope->is_outermost && s < scope->stretches.count; s++) {
            add_place(describer, entries[i], scope->stretches.items[s].start);
            add_number(describer, entries[i], AT_END_LINE, scope->stretches.items[s].end.line);
            add_number(describer, entries[i], AT_END_COLUMN, scope->stretches.items[s].end.column);
        }
        for (size_t variable = 0; variable < scope->variables.count; variable++)
            describe_entity(describer, entries[i], DEBUG_VARIABLE, scope->variables.items[variable]);
    }
}

static void describe_macros(SourceDescriber *describer, DebugEntry *macros) {
    for (DebugAttribute *own = macros->attributes.items; own < END(macros->attributes); own++)
        if (own->name == AT_FILE)
            own->text = path_with_prefix_mapped(describer->arena, own->text, &describer->prefix_maps);
    debug_add(describer->arena, macros, AT_FILE_ENDS, DEBUG_FLAG, true); // the main one
    PUSH(describer->arena, describer->unit->children, macros);
}

void describe_for_debugger(Unit *unit) {
    static const char MAP_OPTION[] = "-fdebug-prefix-map=";
    Front *front = unit->front;
    SourceDescriber describer = {front, &front->arena, .unit = debug_new_entry(&front->arena, NULL, DEBUG_UNIT)};
    for (size_t i = 0; i < front->options->code_flags.count; i++)
        if (starts_with(front->options->code_flags.items[i], MAP_OPTION))
            PUSH(&front->arena, describer.prefix_maps, front->options->code_flags.items[i] + strlen(MAP_OPTION));
    for (size_t i = 0; i < unit->with_symbols.count; i++) {
        const Entity *entity = unit->with_symbols.items[i];
        if (entity->kind == ENTITY_VARIABLE && entity->has_linkage && (entity->is_defined || entity->is_tentative))
            describe_entity(&describer, describer.unit, DEBUG_VARIABLE, entity);
    }
    for (size_t i = 0; i < unit->bodies.count; i++) {
        const Entity *entity = unit->bodies.items[i]->entity;
        if (entity->is_used || !entity->position.source->is_system || entity->needs_external_definition)
            describe_function(&describer, unit->bodies.items[i]);
    }
    // As in GCC, an enum that only lends its constants can still be asked for them.
    for (size_t i = 0; i < unit->enumerations.count; i++)
        describe_type(&describer, unit->enumerations.items[i], NULL);
    for (size_t i = 0; i < unit->named_records.count; i++) {
        DebugEntry *entry = describe_record(&describer, unit->named_records.items[i]);
        debug_add(&front->arena, entry, AT_IS_NAMED, DEBUG_FLAG, !debug_get(entry, AT_IS_NAMED).number);
    }
    if (front->macros)
        describe_macros(&describer, front->macros);
    Text text = {0};
    debug_print(describer.unit, &text);
    PUSH(&unit->module->arena, unit->module->debug_units, module_string(unit, text.data));
    text_free(&text);
}
