// Copying modules, and joining several into one by the linker's rules.
#include "ir/ir.h"

#include <string.h>

// What stays true of a symbol whichever module defines it.
enum { SHARED_FLAGS = SYMBOL_HIDDEN | SYMBOL_INTERNAL_VISIBILITY | SYMBOL_USED };

typedef struct Copier {
    Module *module;
    Arena scratch;
    Map strings;
    Symbol **symbols;         // by the id in the module being copied
    const Context **contexts; // likewise
} Copier;

static const char *copy_string(Copier *copier, const char *string) {
    if (!string)
        return NULL;
    void **place = map_place(&copier->scratch, &copier->strings, &string, sizeof string);
    return *place ? *place : (*place = arena_string(&copier->module->arena, string, strlen(string)));
}

static Signature copy_signature(Copier *copier, Signature signature) {
    signature.parameters = arena_copy(&copier->module->arena, signature.parameters, signature.count * sizeof(Passing));
    return signature;
}

static const ExtendedAsm *copy_assembly(Copier *copier, const ExtendedAsm *original, uint32_t count) {
    Arena *arena = &copier->module->arena;
    ExtendedAsm copy = {copy_string(copier, original->text),
                        arena_copy(arena, original->operands, count * sizeof(AsmOperand)),
                        .label_count = original->label_count, original->is_volatile, original->is_inline};
    for (uint32_t i = 0; i < count; i++) {
        copy.operands[i].constraint = copy_string(copier, copy.operands[i].constraint);
        copy.operands[i].register_name = copy_string(copier, copy.operands[i].register_name);
    }
    for (size_t i = 0; i < original->clobbers.count; i++)
        PUSH(arena, copy.clobbers, copy_string(copier, original->clobbers.items[i]));
    return arena_copy(arena, &copy, sizeof copy);
}

static Instruction *copy_value(Copier *copier, Function *function, const Instruction *original) {
    Arena *arena = &copier->module->arena;
    Instruction *copy = ir_copy_instruction(function, original);
    copy->location.file = copy_string(copier, copy->location.file);
    copy->context = copy->context ? copier->contexts[copy->context->id] : NULL;
    if (copy->opcode == OP_ADDRESS) {
        copy->symbol = copier->symbols[copy->symbol->id];
    } else if (copy->opcode == OP_SLOT) {
        copy->slot.name = copy_string(copier, copy->slot.name);
    } else if (copy->opcode == OP_SIMD || copy->opcode == OP_SIMD_EFFECT || copy->opcode == OP_ASM) {
        copy->text = copy_string(copier, copy->text);
    } else if (copy->opcode == OP_EXTENDED_ASM) {
        copy->assembly = copy_assembly(copier, copy->assembly, copy->operand_count);
    } else if (copy->opcode == OP_MARK) {
        copy->mark = ir_copy_mark(arena, *copy->mark);
    } else if (copy->opcode == OP_FACT) {
        copy->fact.text = copy_string(copier, copy->fact.text);
    } else if (copy->opcode == OP_SWITCH || copy->opcode == OP_PROBE) {
        copy->exit.cases = arena_copy(arena, copy->exit.cases, copy->exit.case_count * sizeof(SwitchCase));
    } else if (copy->opcode == OP_CALL) {
        Signature signature = copy_signature(copier, *copy->signature);
        copy->signature = arena_copy(arena, &signature, sizeof signature);
    }
    return copy;
}

static void move_binding(VariableBinding *binding, void *data) {
    Copier *copier = data;
    binding->name = copy_string(copier, binding->name);
    binding->declared.file = copy_string(copier, binding->declared.file);
    binding->context = binding->context ? copier->contexts[binding->context->id] : NULL;
}

static void copy_function(Copier *copier, Symbol *symbol, const Function *original) {
    Function *function = ir_define_function(copier->module, symbol, copy_signature(copier, original->signature));
    function->end = (Location){copy_string(copier, original->end.file), original->end.line, original->end.column};
    function->entry_count = original->entry_count;
    function->optimization_tier = original->optimization_tier;
    function->has_entry_count = original->has_entry_count;
    Instruction **copies = NEW_ARRAY(&copier->scratch, Instruction *, original->value_count);
    FOR_EACH_BLOCK (block, original) {
        Block *copy = ir_new_block(function);
        FOR_EACH_INSTRUCTION (instruction, block)
            ir_insert(copy, NULL, copies[instruction->id] = copy_value(copier, function, instruction));
    }
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                Instruction **copy = &copies[instruction->operands[i]->id];
                *copy = *copy ? *copy : copy_value(copier, function, instruction->operands[i]);
                instruction->operands[i] = *copy;
                if (instruction->opcode == OP_PHI)
                    instruction->incoming[i] = function->blocks.items[instruction->incoming[i]->id];
            }
        }
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++) {
            Edge *edge = &block->last->exit.edges[i];
            edge->target = function->blocks.items[edge->target->id];
            edge->words = copy_string(copier, edge->words);
        }
    }
    ir_copy_all_bindings(function, original, move_binding, copier);
    ir_tidy(function);
}

static void copy_symbol(Copier *copier, Symbol *symbol, const Symbol *original) {
    Arena *arena = &copier->module->arena;
    Symbol kept = *symbol;
    *symbol = *original;
    symbol->name = kept.name;
    symbol->id = kept.id;
    symbol->flags |= kept.flags & SHARED_FLAGS;
    symbol->source_name = copy_string(copier, original->source_name);
    symbol->location.file = copy_string(copier, original->location.file);
    symbol->section = copy_string(copier, original->section);
    symbol->options = ir_options(arena, original->options.text, NULL);
    symbol->call_error = copy_string(copier, original->call_error);
    symbol->call_warning = copy_string(copier, original->call_warning);
    symbol->alias_of = original->alias_of ? copier->symbols[original->alias_of->id] : NULL;
    symbol->data = arena_copy(arena, original->data, original->data_size);
    symbol->relocations.count = symbol->relocations.capacity = 0;
    for (size_t i = 0; i < original->relocations.count; i++) {
        Relocation relocation = original->relocations.items[i];
        relocation.target = copier->symbols[relocation.target->id];
        PUSH(arena, symbol->relocations, relocation);
    }
    if (original->function)
        copy_function(copier, symbol, original->function);
}

enum { STRONG_DEFINITION = 5 };

static int strength(const Symbol *symbol) {
    if (!(symbol->flags & SYMBOL_DEFINED))
        return symbol->linkage == LINKAGE_WEAK ? 0 : 1;
    return symbol->linkage == LINKAGE_INLINE_ONLY ? 2
           : symbol->linkage == LINKAGE_WEAK      ? 3
           : symbol->linkage == LINKAGE_COMMON    ? 4
                                                  : STRONG_DEFINITION;
}

// For each name that modules share, the symbol that prevails.
static Map resolve_names(Arena *scratch, Module *const *modules, size_t count) {
    Map winners = {0};
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0; i < modules[m]->symbols.count; i++) {
            Symbol *symbol = modules[m]->symbols.items[i], *rival = map_get(&winners, symbol->name);
            if (symbol->linkage == LINKAGE_INTERNAL)
                continue;
            if (rival && strength(rival) == STRONG_DEFINITION && strength(symbol) == STRONG_DEFINITION) {
                diagnose(SEVERITY_ERROR, symbol->location, "multiple definitions of '%s'", symbol->source_name);
                diagnose(SEVERITY_NOTE, rival->location, "it is first defined here");
                fail_with_status(EXIT_BAD_INPUT);
            }
            if (!rival || strength(symbol) > strength(rival) ||
                (symbol->linkage == LINKAGE_COMMON && rival->linkage == LINKAGE_COMMON && symbol->size > rival->size))
                map_put(scratch, &winners, symbol->name, symbol);
        }
    }
    return winners;
}

static bool prevails(const Symbol *symbol, const Map *winners) {
    return symbol->linkage == LINKAGE_INTERNAL || map_get(winners, symbol->name) == symbol;
}

// An alias stays with its own module's definition, even where another module's prevails under that name.
static void keep_alias_targets(Copier *copier, const Module *original, const Map *winners) {
    Symbol **kept = NEW_ARRAY(&copier->scratch, Symbol *, original->symbols.count);
    for (size_t i = 0; i < original->symbols.count; i++) {
        const Symbol *alias = original->symbols.items[i], *target = alias->alias_of;
        if (!target || !prevails(alias, winners) || prevails(target, winners))
            continue;
        if (!kept[target->id]) {
            Symbol *copy = kept[target->id] = ir_fresh_symbol(copier->module, target->name);
            copy_symbol(copier, copy, target);
            copy->linkage = LINKAGE_INTERNAL;
            copy->flags &= ~(uint32_t)SYMBOL_INTERPOSABLE;
        }
        copier->symbols[i]->alias_of = kept[target->id];
    }
}

static void add_module(Copier *copier, const Module *original, const Map *winners) {
    Module *module = copier->module;
    copier->symbols = NEW_ARRAY(&copier->scratch, Symbol *, original->symbols.count);
    copier->contexts = NEW_ARRAY(&copier->scratch, const Context *, original->contexts.count);
    for (size_t i = 0; i < original->symbols.count; i++) {
        const Symbol *symbol = original->symbols.items[i];
        const char *name = symbol->name;
        while (symbol->linkage == LINKAGE_INTERNAL && (map_get(winners, name) || ir_find_symbol(module, name)))
            name = arena_format(&copier->scratch, "%s.%u", symbol->name, module->fresh_names++);
        copier->symbols[i] = ir_symbol(module, name);
        copier->symbols[i]->flags |= symbol->flags & SHARED_FLAGS;
    }
    for (size_t i = 0; i < original->contexts.count; i++) {
        Context context = *original->contexts.items[i];
        context.parent = context.parent ? copier->contexts[context.parent->id] : NULL;
        context.callee = copy_string(copier, context.callee);
        context.callee_file = copy_string(copier, context.callee_file);
        context.location.file = copy_string(copier, context.location.file);
        copier->contexts[i] = ir_context(module, context);
    }
    for (size_t i = 0; i < original->symbols.count; i++) {
        const Symbol *symbol = original->symbols.items[i];
        if (prevails(symbol, winners))
            copy_symbol(copier, copier->symbols[i], symbol);
    }
    keep_alias_targets(copier, original, winners);
    if (module->assembly.count && original->assembly.count) // each file's starts in the text section
        PUSH(&module->arena, module->assembly, ".text");
    for (size_t i = 0; i < original->assembly.count; i++)
        PUSH(&module->arena, module->assembly, copy_string(copier, original->assembly.items[i]));
    for (size_t i = 0; i < original->debug_units.count; i++)
        PUSH(&module->arena, module->debug_units, copy_string(copier, original->debug_units.items[i]));
}

Module *ir_link_modules(Module *const *modules, size_t count) {
    Copier copier = {.module = ir_new_module(modules[0]->source)};
    Map winners = resolve_names(&copier.scratch, modules, count);
    for (size_t i = 0; i < count; i++)
        add_module(&copier, modules[i], &winners);
    arena_free(&copier.scratch);
    return copier.module;
}

Module *ir_copy_module(const Module *module) { return ir_link_modules((Module *const[]){(Module *)module}, 1); }
