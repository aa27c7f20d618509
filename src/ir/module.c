// Modules, their symbols and their inlining contexts.
#include "ir/ir.h"

#include <string.h>

Module *ir_new_module(const char *source) {
    Arena arena = {0};
    Module *module = NEW(&arena, Module);
    module->source = arena_format(&arena, "%s", source);
    module->arena = arena;
    return module;
}

void ir_free_module(Module *module) {
    Arena arena = module->arena;
    arena_free(&arena);
}

Symbol *ir_find_symbol(const Module *module, const char *name) { return map_get(&module->names, name); }

Symbol *ir_symbol(Module *module, const char *name) {
    Symbol *symbol = ir_find_symbol(module, name);
    if (symbol)
        return symbol;
    symbol = NEW(&module->arena, Symbol);
    symbol->name = symbol->source_name = arena_string(&module->arena, name, strlen(name));
    symbol->id = (uint32_t)module->symbols.count;
    symbol->alignment = 1;
    PUSH(&module->arena, module->symbols, symbol);
    map_put(&module->arena, &module->names, name, symbol);
    return symbol;
}

Symbol *ir_fresh_symbol(Module *module, const char *stem) {
    const char *name;
    do // no C identifier has a dot
        name = arena_format(&module->arena, "%s.%u", stem, module->fresh_names++);
    while (ir_find_symbol(module, name));
    Symbol *symbol = ir_symbol(module, name);
    symbol->linkage = LINKAGE_INTERNAL;
    return symbol;
}

Function *ir_define_function(Module *module, Symbol *symbol, Signature signature) {
    Function *function = NEW(&module->arena, Function);
    *function = (Function){.symbol = symbol, .module = module, .signature = signature};
    symbol->function = function;
    symbol->flags |= SYMBOL_FUNCTION | SYMBOL_DEFINED;
    return function;
}

const Context *ir_context(Module *module, Context value) {
    Text key = {0};
    text_format(&key, "%u %u %u %u:%u %s %s", value.parent ? value.parent->id + 1 : 0, value.site, value.scope,
                value.location.line, value.location.column, value.callee, value.callee_file ? value.callee_file : "");
    void **place = map_place(&module->arena, &module->context_keys, key.data, key.length);
    text_free(&key);
    if (!*place) {
        value.depth = value.parent ? value.parent->depth + 1 : 1;
        value.id = (uint32_t)module->contexts.count;
        *place = arena_copy(&module->arena, &value, sizeof value);
        PUSH(&module->arena, module->contexts, *place);
    }
    return *place;
}

bool ir_definition_is_final(const Symbol *symbol) {
    return (symbol->flags & SYMBOL_DEFINED) && !(symbol->flags & SYMBOL_INTERPOSABLE) && !symbol->alias_of &&
           symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_COMMON;
}

bool ir_size_is_known(const Symbol *variable) {
    return !(variable->flags & SYMBOL_FUNCTION) &&
           ((variable->flags & SYMBOL_SIZED) || ir_definition_is_final(variable));
}

static bool same_passing(Passing left, Passing right) {
    return left.type == right.type && left.size == right.size && left.alignment == right.alignment &&
           left.classes[0] == right.classes[0] && left.classes[1] == right.classes[1];
}

bool ir_signatures_match(const Signature *call, const Signature *definition) {
    if (definition->is_variadic || call->count != definition->count || !same_passing(call->result, definition->result))
        return false;
    for (uint32_t i = 0; i < call->count; i++)
        if (!same_passing(call->parameters[i], definition->parameters[i]))
            return false;
    return true;
}

const Relocation *ir_relocation_in(const Symbol *variable, uint64_t offset, uint64_t size) {
    const Relocation *all = variable->relocations.items;
    size_t low = 0;
    for (size_t high = variable->relocations.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all[middle].offset + sizeof(void *) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < variable->relocations.count && all[low].offset < offset + size ? &all[low] : NULL;
}
