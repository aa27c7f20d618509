// New internal functions made from an existing one.
#include "variant.h"

bool can_have_variants(const Function *function) {
    const Symbol *symbol = function->symbol;
    return ir_definition_is_final(symbol) && symbol->linkage != LINKAGE_INLINE_ONLY && !symbol->section &&
           !symbol->options.is_unoptimized &&
           !(symbol->flags & (SYMBOL_NOINLINE | SYMBOL_RETURNS_TWICE | SYMBOL_COLD)) &&
           !(symbol->linkage == LINKAGE_EXTERNAL && ir_builtin_function(symbol)) && !function->signature.is_variadic &&
           is_chosen(symbol->options.may_be_cloned, true) && !inline_body_obstacle(function);
}

Function *new_variant(const Function *original, const char *suffix, Signature signature) {
    Module *module = original->module;
    Symbol *symbol = ir_fresh_symbol(module, arena_format(&module->arena, "%s.%s", original->symbol->name, suffix));
    symbol->source_name = original->symbol->source_name;
    symbol->location = original->symbol->location;
    symbol->options = original->symbol->options;
    symbol->flags = original->symbol->flags & (SYMBOL_NORETURN | SYMBOL_HOT);
    Function *variant = ir_define_function(module, symbol, signature);
    variant->has_entry_count = original->has_entry_count;
    variant->has_bindings = original->has_bindings;
    return variant;
}

Function *copy_function(const Function *original, const char *suffix) {
    Arena scratch = {0};
    Function *copy = new_variant(original, suffix, original->signature);
    Instruction **copies = NEW_ARRAY(&scratch, Instruction *, original->value_count);
    FOR_EACH_BLOCK (block, original) {
        Block *twin = ir_new_block(copy);
        FOR_EACH_INSTRUCTION (instruction, block)
            ir_insert(twin, NULL, copies[instruction->id] = ir_copy_instruction(copy, instruction));
    }
    FOR_EACH_BLOCK (block, copy) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                const Instruction *operand = instruction->operands[i];
                instruction->operands[i] = operand->block ? copies[operand->id] : ir_copy_instruction(copy, operand);
                if (instruction->opcode == OP_PHI)
                    instruction->incoming[i] = copy->blocks.items[instruction->incoming[i]->id];
            }
        }
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            block->last->exit.edges[i].target = copy->blocks.items[block->last->exit.edges[i].target->id];
    }
    ir_copy_all_bindings(copy, original, NULL, NULL);
    ir_tidy(copy);
    arena_free(&scratch);
    return copy;
}
