// The checks of a module that need more than the IR's own tables: its symbols, its intrinsics and dominance.
#include "analysis.h"
#include "target/intrinsics.h"

static const char *check_instruction(const Instruction *user, const Dominators *tree) {
    if ((user->opcode == OP_SIMD || user->opcode == OP_SIMD_EFFECT) && !fits_intrinsic(user))
        return "this must name an intrinsic, and have its types";
    for (uint32_t i = 0; i < user->operand_count; i++) {
        const Instruction *value = user->operands[i];
        if (value->block && (user->opcode == OP_PHI        ? !dominates(tree, value->block, user->incoming[i])
                             : value->block == user->block ? value->id >= user->id
                                                           : !dominates(tree, value->block, user->block)))
            return "an operand's definition does not dominate this use";
    }
    return NULL;
}

static bool check_instructions(const Function *function, const Dominators *tree, Text *problem) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            const char *complaint = check_instruction(instruction, tree);
            if (!complaint)
                continue;
            ir_describe_fault(instruction, block, complaint, problem);
            return false;
        }
    }
    return true;
}

static const char *check_symbol(const Symbol *symbol) {
    bool is_defined = symbol->flags & SYMBOL_DEFINED;
    if (symbol->linkage == LINKAGE_INTERNAL && !is_defined)
        return "is internal but not defined";
    if (symbol->alias_of)
        return symbol->alias_of->alias_of || !(symbol->alias_of->flags & SYMBOL_DEFINED)
                   ? "is an alias of something that is not a definition"
                   : NULL;
    return is_defined && (symbol->flags & SYMBOL_FUNCTION) && !symbol->function ? "is defined but has no body" : NULL;
}

bool verify_module(const Module *module, Text *problem) {
    for (size_t i = 0; i < module->symbols.count; i++) {
        const char *complaint = check_symbol(module->symbols.items[i]);
        if (complaint) {
            text_format(problem, "'%s' %s", module->symbols.items[i]->name, complaint);
            return false;
        }
    }
    FOR_EACH_FUNCTION (function, module) {
        if (!ir_verify_function(function, problem))
            return false;
        Arena scratch = {0};
        Dominators tree = find_dominators(&scratch, function);
        bool is_sound = check_instructions(function, &tree, problem);
        arena_free(&scratch);
        if (!is_sound)
            return false;
    }
    return true;
}
