// Finds the functions and variables that nothing can reach. Removing them renumbers the symbols.
#include "opt/opt.h"

#include <string.h>

typedef struct Reach {
    Arena arena;
    bool *is_reached;
    VECTOR(const Symbol *) pending;
} Reach;

static void reach(Reach *state, const Symbol *symbol) {
    if (symbol && !state->is_reached[symbol->id]) {
        state->is_reached[symbol->id] = true;
        PUSH(&state->arena, state->pending, symbol);
    }
}

static void reach_from(Reach *state, const Symbol *symbol) {
    reach(state, symbol->alias_of);
    for (size_t i = 0; i < symbol->relocations.count; i++)
        reach(state, symbol->relocations.items[i].target);
    if (!symbol->function)
        return;
    FOR_EACH_BLOCK (block, symbol->function)
        FOR_EACH_INSTRUCTION (user, block)
            for (uint32_t i = 0; i < user->operand_count; i++)
                if (user->operands[i]->opcode == OP_ADDRESS)
                    reach(state, user->operands[i]->symbol);
}

static bool is_root(const Symbol *symbol) {
    if (!(symbol->flags & SYMBOL_DEFINED) || symbol->linkage == LINKAGE_INLINE_ONLY)
        return false;
    return symbol->linkage != LINKAGE_INTERNAL || (symbol->flags & PINNING_FLAGS);
}

static Reach find_reached(const Module *module, bool (*starts)(const Symbol *)) {
    Reach state = {0};
    state.is_reached = NEW_ARRAY(&state.arena, bool, module->symbols.count);
    for (size_t i = 0; i < module->symbols.count; i++)
        if (starts(module->symbols.items[i]))
            reach(&state, module->symbols.items[i]);
    while (state.pending.count)
        reach_from(&state, POP(state.pending));
    return state;
}

// The C library calls `main`, and a program's own `malloc` and the like.
static bool starts_program(const Symbol *symbol) {
    return is_root(symbol) && (symbol->linkage != LINKAGE_EXTERNAL || (symbol->flags & PINNING_FLAGS) ||
                               !strcmp(symbol->name, "main") || find_library_function(symbol->name));
}

void mark_unreached_cold(Module *module) {
    const Symbol *start = ir_find_symbol(module, "main");
    if (!start || !start->function)
        return;
    Reach state = find_reached(module, starts_program);
    FOR_EACH_FUNCTION (function, module)
        if (!state.is_reached[function->symbol->id] && !(function->symbol->flags & SYMBOL_HOT))
            function->symbol->flags |= SYMBOL_COLD;
    arena_free(&state.arena);
}

void remove_dead_symbols(Module *module) {
    Reach state = find_reached(module, is_root);
    uint32_t kept = 0;
    for (size_t i = 0; i < module->symbols.count; i++) {
        Symbol *symbol = module->symbols.items[i];
        if (state.is_reached[i]) {
            symbol->id = kept;
            module->symbols.items[kept++] = symbol;
        } else {
            map_put(&module->arena, &module->names, symbol->name, NULL);
        }
    }
    module->symbols.count = kept;
    arena_free(&state.arena);
}
