// The module's symbols for functions, static variables and strings.
#include "front/syntax.h"

#include <string.h>

enum { LARGE_ARRAY = 16 }; // the ABI aligns arrays of this size to it

Location module_location(Unit *unit, Position position) {
    if (!position.source)
        return (Location){0};
    if (position.source != unit->last_source) {
        void **name =
            map_place(&unit->front->arena, &unit->file_names, position.source->name, strlen(position.source->name));
        unit->last_file_name = *name = *name ? *name : arena_format(&unit->module->arena, "%s", position.source->name);
        unit->last_source = position.source;
    }
    return (Location){unit->last_file_name, position.line, position.column};
}

const char *module_string(Unit *unit, const char *string) {
    return string ? arena_string(&unit->module->arena, string, strlen(string)) : NULL;
}

Symbol *symbol_for(Unit *unit, Entity *entity) {
    if (entity->symbol)
        return entity->symbol;
    const char *name = entity->name ? entity->name->text : "literal", *label = entity->attributes.assembler_name;
    if (entity->attributes.is_weak_reference)
        label = entity->attributes.alias;
    else if (!label && entity->has_linkage && !entity->is_internal)
        label = entity->name->external_name;
    entity->symbol = entity->has_linkage ? ir_symbol(unit->module, label && *label ? label + (*label == '*') : name)
                                         : ir_fresh_symbol(unit->module, name);
    entity->symbol->source_name = module_string(unit, name);
    PUSH(&unit->front->arena, unit->with_symbols, entity);
    return entity->symbol;
}

Symbol *string_symbol(Unit *unit, const Expression *string) {
    // __func__ is an array of its own, which must not share its bytes with a literal, here or in the linker.
    Arena *arena = &unit->front->arena;
    const char *key = string->name_spelling ? arena_format(arena, "%c%s", string->name_spelling, string->bytes) : NULL;
    void **place = key ? map_place(arena, &unit->function_names, key, strlen(key))
                       : map_place(arena, &unit->strings, string->bytes, string->size);
    if (!*place) {
        Symbol *symbol = *place = ir_fresh_symbol(unit->module, key ? "__func__" : "string");
        symbol->flags = SYMBOL_DEFINED | SYMBOL_READ_ONLY | (key ? 0 : SYMBOL_STRING);
        symbol->size = symbol->data_size = string->size;
        symbol->data = arena_copy(&unit->module->arena, string->bytes, string->size);
    }
    Symbol *symbol = *place;
    symbol->alignment = MAXIMUM(symbol->alignment, alignment_of(string->type));
    return symbol;
}

uint32_t storage_alignment(const Entity *entity) {
    const Type *type = entity->type;
    // Objects in a named section are often laid end to end as a table, so they get no more than they ask for.
    bool is_large_array = type->kind == TYPE_ARRAY && size_of(type) >= LARGE_ARRAY && !entity->attributes.section;
    return MAXIMUM(MAXIMUM(alignment_of(type), entity->attributes.alignment), is_large_array ? LARGE_ARRAY : 1);
}

// A struct that ends in a flexible or a short array is often defined with more room than it declares.
static bool has_reliable_size(const Type *type) {
    while (type->kind == TYPE_STRUCT && type->record->members.count)
        type = LAST(type->record->members).type;
    return type->kind != TYPE_ARRAY || type->length > 1;
}

static Linkage linkage_of(const Unit *unit, const Entity *entity) {
    const Symbol *symbol = entity->symbol;
    if (entity->attributes.is_weak_reference)
        return LINKAGE_WEAK;
    if (entity->is_internal)
        return symbol->flags & SYMBOL_DEFINED ? LINKAGE_INTERNAL : LINKAGE_EXTERNAL;
    if (symbol->function && entity->is_defined && !entity->needs_external_definition)
        return LINKAGE_INLINE_ONLY;
    if (entity->attributes.is_weak)
        return LINKAGE_WEAK;
    bool may_be_common = entity->is_tentative && !entity->is_defined && !(symbol->flags & SYMBOL_THREAD_LOCAL) &&
                         !entity->attributes.section && !entity->attributes.is_never_common;
    return may_be_common && (unit->front->options->uses_common || entity->attributes.is_common) ? LINKAGE_COMMON
                                                                                                : LINKAGE_EXTERNAL;
}

static void finish_symbol(Unit *unit, const Entity *entity) {
    const FrontOptions *options = unit->front->options;
    const Attributes *attributes = &entity->attributes;
    Symbol *symbol = entity->symbol;
    bool defines = !attributes->is_weak_reference &&
                   (entity->is_defined || entity->is_tentative || attributes->alias || !entity->has_linkage);
    if (!defines && (symbol->flags & SYMBOL_DEFINED))
        return; // through an asm label, another entity has defined this symbol
    symbol->flags |= attributes->symbol_flags | (entity->kind == ENTITY_FUNCTION ? SYMBOL_FUNCTION : 0) |
                     (defines && attributes->alias ? SYMBOL_DEFINED : 0);
    // A call that returns in memory, or has `ms_abi`, may go through hidden pointers, so it is not pure in the IR.
    if (entity->kind == ENTITY_FUNCTION &&
        (entity->type->is_ms_abi || (is_complete(entity->type->target) && is_returned_in_memory(entity->type->target))))
        symbol->flags &= ~(uint32_t)(SYMBOL_CONST | SYMBOL_PURE);
    symbol->linkage = linkage_of(unit, entity);
    symbol->location = module_location(unit, entity->position);
    symbol->section = module_string(unit, attributes->section);
    symbol->priority = attributes->priority;
    symbol->destructor_priority = attributes->destructor_priority;
    symbol->call_error = module_string(unit, attributes->call_error);
    symbol->call_warning = module_string(unit, attributes->call_warning);
    if (symbol->function || (symbol->flags & SYMBOL_THREAD_LOCAL))
        symbol->options = ir_options(&unit->module->arena, attributes->options, NULL);
    if (entity->kind == ENTITY_FUNCTION)
        symbol->alignment = MAXIMUM(attributes->alignment, 1);
    else if (!defines && is_complete(entity->type))
        symbol->size = size_of(entity->type);
    if (entity->kind != ENTITY_FUNCTION)
        symbol->alignment =
            MAXIMUM(symbol->alignment, defines ? storage_alignment(entity) : alignment_of(entity->type));
    bool is_exported = defines && !entity->is_internal && symbol->linkage != LINKAGE_INLINE_ONLY;
    if (is_exported && !attributes->has_visibility)
        symbol->flags |= options->visibility | (options->hides_symbols ? SYMBOL_HIDDEN : 0);
    if (is_exported && options->is_interposable &&
        !(symbol->flags & (SYMBOL_HIDDEN | SYMBOL_PROTECTED | SYMBOL_INLINE_HINT)))
        symbol->flags |= SYMBOL_INTERPOSABLE;
    if (entity->kind != ENTITY_FUNCTION && !ir_definition_is_final(symbol) && is_complete(entity->type) &&
        symbol->size && has_reliable_size(entity->type))
        symbol->flags |= SYMBOL_SIZED;
    // An entity without a place was never declared or called by its own name, only as __builtin_NAME.
    if (options->no_builtins || (entity->position.source && is_left_to_program(options, symbol->name)))
        symbol->flags |= SYMBOL_NO_BUILTIN;
}

static void make_alias(Unit *unit, Symbol *symbol, const char *target_name, Position position) {
    Symbol *target = ir_find_symbol(unit->module, target_name);
    if (target && target->alias_of) {
        symbol->flags |= target->flags & SYMBOL_INDIRECT;
        target = target->alias_of;
    }
    if (!target || target == symbol || symbol->function || !(target->function || target->data || target->size) ||
        !(target->flags & SYMBOL_DEFINED)) {
        error_at(unit->front, position, "'%s' cannot be an alias of '%s', which must be defined in this file",
                 symbol->name, target_name);
        return;
    }
    symbol->alias_of = target;
    symbol->flags |= SYMBOL_DEFINED | (target->flags & SYMBOL_FUNCTION);
}

static void add_versions(Unit *unit, const Entity *entity) {
    Module *module = unit->module;
    Strings versions = split_string(&unit->front->arena, entity->attributes.versions, " ");
    for (size_t i = 0; i < versions.count; i++)
        PUSH(&module->arena, module->assembly,
             arena_format(&module->arena, ".symver %s, %s", entity->symbol->name, versions.items[i]));
}

void finish_symbols(Unit *unit) {
    // Weak references go first, because any other use of their target makes it strong.
    for (int are_weak = 1; are_weak >= 0; are_weak--)
        for (size_t i = 0; i < unit->with_symbols.count; i++)
            if (unit->with_symbols.items[i]->attributes.is_weak_reference == are_weak)
                finish_symbol(unit, unit->with_symbols.items[i]);
    for (size_t i = 0; i < unit->with_symbols.count; i++) {
        const Entity *entity = unit->with_symbols.items[i];
        if (entity->attributes.versions)
            add_versions(unit, entity);
        if (entity->attributes.alias && !entity->attributes.is_weak_reference)
            make_alias(unit, entity->symbol, entity->attributes.alias, entity->position);
    }
    for (size_t i = 0; i < unit->bodies.count; i++) {
        const Entity *entity = unit->bodies.items[i]->entity;
        // A name may have two bodies, if the first was only for inlining.
        if (entity->type->is_ms_abi && !entity->attributes.is_naked && entity->symbol->function->signature.count)
            add_ms_entry(unit, unit->bodies.items[i]);
    }
    for (size_t i = 0; i < unit->weak_pragmas.count; i++) {
        WeakPragma pragma = unit->weak_pragmas.items[i];
        Symbol *symbol = ir_symbol(unit->module, pragma.name);
        symbol->linkage = LINKAGE_WEAK;
        if (pragma.alias)
            make_alias(unit, symbol, pragma.alias, pragma.position);
    }
}
