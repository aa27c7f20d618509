// Compares the first bytes of two strings before it calls the library to compare them. Most strings that differ do so
// there, and the call costs ten times the test. The result is the bytes' difference, as the library's is.
#include "opt/budget.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <string.h>

enum { LONGEST_INLINED_BLOCK = 32, LONGEST_INLINED_STRING = 2 }; // GCC compares those without a call

static bool is_library_comparison(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee && !(callee->flags & SYMBOL_DEFINED) ? ir_builtin_function(callee) : NULL;
    if (!known || !is_among(known->name, "strcmp strncmp memcmp bcmp") || !fits_shape(known->shape, call->signature))
        return false;
    const Instruction *length = call->signature->count > 2 ? call->operands[3] : NULL;
    for (int i = 1; i <= 2; i++)
        if (ir_literal_text(call->operands[i]) && strlen(ir_literal_text(call->operands[i])) <= LONGEST_INLINED_STRING)
            return false;
    return !length || length->opcode != OP_CONSTANT ||
           length->number.integer > (starts_with(known->name, "str") ? LONGEST_INLINED_STRING : LONGEST_INLINED_BLOCK);
}

static double chance_of_difference(const Instruction *call) {
    const Instruction *test = call->next, *branch = call->block->last;
    bool is_tested = (test->opcode == OP_EQUAL || test->opcode == OP_NOT_EQUAL) && test->operands[0] == call &&
                     ir_equals(test->operands[1], 0);
    return is_tested && branch->opcode == OP_BRANCH && branch->operands[0] == test
               ? branch->exit.edges[test->opcode == OP_EQUAL].probability
               : 0.5;
}

static Instruction *first_byte(Builder *at, Instruction *string) {
    return ir_literal_text(string) ? ir_integer(at->function, IR_U8, (unsigned char)*ir_literal_text(string))
                                   : ir_load(at, IR_U8, string);
}

static Instruction *subtract_bytes(Builder *at, Instruction *left, Instruction *right) {
    left = ir_convert(at, IR_I32, left);
    return ir_emit(at, OP_SUBTRACT, IR_I32, left, ir_convert(at, IR_I32, right));
}

static bool is_only_tested_for_zero(const Instruction *call, const uint32_t *uses) {
    const Instruction *test = call->next;
    return (test->opcode == OP_EQUAL || test->opcode == OP_NOT_EQUAL) && test->operands[0] == call &&
           ir_equals(test->operands[1], 0) && uses[call->id] == 1;
}

static void test_first_bytes(Instruction *old, const uint32_t *uses) {
    Function *function = old->block->function;
    bool needs_order = !is_only_tested_for_zero(old, uses);
    Instruction *call = ir_copy_instruction(function, old);
    Instruction *length = call->signature->count > 2 ? call->operands[3] : NULL;
    ir_insert(old->block, old, call);
    remark(call, REMARK_PASSED, "strings", "hot comparison", "compares the first bytes before it calls '%s'",
           ir_direct_callee(call)->name);
    Builder at = ir_builder_before(call);
    Block *calling = ir_split_block(call), *rest = ir_split_block(old);
    at.before = NULL;
    if (length && length->opcode != OP_CONSTANT) { // no byte may be read if it is zero
        Block *reading = ir_new_block(function);
        Instruction *guard = ir_branch(
            &at, ir_emit(&at, OP_EQUAL, IR_BOOL, length, ir_integer(function, length->type, 0)), calling, reading);
        guard->exit.edges[1].probability = 1 - (guard->exit.edges[0].probability = 0.01);
        guard->exit.evidence = EVIDENCE_PREDICTED;
        at.block = reading;
    }
    Instruction *left = first_byte(&at, call->operands[1]), *right = first_byte(&at, call->operands[2]);
    Instruction *difference = needs_order ? subtract_bytes(&at, left, right) : ir_integer(function, IR_I32, 1);
    ir_branch(&at, ir_emit(&at, OP_EQUAL, IR_BOOL, left, right), calling, rest);
    Instruction *result = ir_phi(rest, IR_I32, 2);
    result->operands[0] = difference;
    result->incoming[0] = at.block;
    result->operands[1] = call;
    result->incoming[1] = at.block = calling;
    ir_jump(&at, rest);
    ir_replace(old, result);
}

void inline_first_comparisons(Module *module, HeatOptions options) {
    Arena arena = {0};
    ModuleHeat heat = {0};
    FOR_EACH_FUNCTION (function, module) {
        const uint32_t *uses = ir_count_uses(&arena, function);
        Instructions chosen = {0};
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (call, block) {
                bool compares = is_library_comparison(call);
                if (compares && !heat.functions)
                    heat = estimate_heat(&arena, module, options);
                if (compares && block_heat(&heat.functions[function->symbol->id], block) * chance_of_difference(call) >=
                                    real_parameter(PARAM_STRING_HEAT) * heat.time / heat.size)
                    PUSH(&arena, chosen, call);
            }
        }
        for (size_t i = chosen.count; i-- > 0;)
            test_first_bytes(chosen.items[i], uses);
        if (chosen.count)
            ir_tidy(function);
    }
    arena_free(&arena);
}
