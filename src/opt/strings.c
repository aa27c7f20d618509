// Compares the first bytes of two strings before it calls the library to ask whether they are equal. Most strings
// that differ do so there, and the call costs ten times the test.
#include "opt/budget.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <string.h>

enum { LONGEST_INLINED_BLOCK = 32, LONGEST_INLINED_STRING = 2 }; // GCC compares those without a call

static const char *literal(const Instruction *value) {
    const Symbol *symbol = value->opcode == OP_ADDRESS ? value->symbol : NULL;
    bool is_string = symbol && (symbol->flags & SYMBOL_STRING) && symbol->data_size;
    return is_string && memchr(symbol->data, 0, symbol->data_size) ? (const char *)symbol->data : NULL;
}

static bool is_library_comparison(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee && !(callee->flags & SYMBOL_DEFINED) ? ir_builtin_function(callee) : NULL;
    if (!known || !is_among(known->name, "strcmp strncmp memcmp bcmp") || !fits_shape(known->shape, call->signature))
        return false;
    const Instruction *length = call->signature->count > 2 ? call->operands[3] : NULL;
    for (int i = 1; i <= 2; i++)
        if (literal(call->operands[i]) && strlen(literal(call->operands[i])) <= LONGEST_INLINED_STRING)
            return false;
    return !length || length->opcode != OP_CONSTANT ||
           length->number.integer > (starts_with(known->name, "str") ? LONGEST_INLINED_STRING : LONGEST_INLINED_BLOCK);
}

// The test of the result against zero, if `call` compares strings and nothing else uses its result.
static const Instruction *equality_test(const Instruction *call, const uint32_t *uses) {
    const Instruction *test = call->next;
    bool is_tested = test && (test->opcode == OP_EQUAL || test->opcode == OP_NOT_EQUAL) && test->operands[0] == call &&
                     ir_equals(test->operands[1], 0);
    return is_tested && uses[call->id] == 1 && is_library_comparison(call) ? test : NULL;
}

static double chance_of_difference(const Instruction *test) {
    const Instruction *branch = test->block->last;
    return branch->opcode == OP_BRANCH && branch->operands[0] == test
               ? branch->exit.edges[test->opcode == OP_EQUAL].probability
               : 0.5;
}

static Instruction *first_byte(Builder *at, Instruction *string) {
    return literal(string) ? ir_integer(at->function, IR_U8, (unsigned char)*literal(string))
                           : ir_load(at, IR_U8, string);
}

static void test_first_bytes(Instruction *call) {
    Function *function = call->block->function;
    Instruction *test = call->next, *length = call->signature->count > 2 ? call->operands[3] : NULL;
    remark(call, REMARK_PASSED, "strings", "hot comparison", "compares the first bytes before it calls '%s'",
           ir_direct_callee(call)->name);
    Builder at = ir_builder_before(call);
    Block *calling = ir_split_block(call), *rest = ir_split_block(test);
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
    ir_branch(&at, ir_emit(&at, OP_EQUAL, IR_BOOL, left, right), calling, rest);
    Instruction *result = test->operands[0] = ir_phi(rest, call->type, 2);
    result->operands[0] = ir_integer(function, call->type, 1);
    result->incoming[0] = at.block;
    result->operands[1] = call;
    result->incoming[1] = at.block = calling;
    ir_jump(&at, rest);
}

void inline_first_comparisons(Module *module, HeatOptions options) {
    Arena arena = {0};
    ModuleHeat heat = {0};
    FOR_EACH_FUNCTION (function, module) {
        const uint32_t *uses = ir_count_uses(&arena, function);
        Instructions chosen = {0};
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (call, block) {
                const Instruction *test = equality_test(call, uses);
                if (test && !heat.functions)
                    heat = estimate_heat(&arena, module, options);
                if (test && block_heat(&heat.functions[function->symbol->id], block) * chance_of_difference(test) >=
                                real_parameter(PARAM_STRING_HEAT) * heat.time / heat.size)
                    PUSH(&arena, chosen, call);
            }
        }
        for (size_t i = chosen.count; i-- > 0;)
            test_first_bytes(chosen.items[i]);
        if (chosen.count)
            ir_tidy(function);
    }
    arena_free(&arena);
}
