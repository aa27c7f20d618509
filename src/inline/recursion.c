// Inlines a small function into itself, which saves most of the calls near the leaves of its recursion.
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"
#include "variant.h"

static bool calls_self(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return callee && callee->function == call->block->function &&
           ir_signatures_match(call->signature, &callee->function->signature);
}

static bool only_returns(const Instruction *next) {
    for (int jumps = 0; jumps < 4 && next->opcode == OP_JUMP; jumps++)
        for (next = next->exit.edges[0].target->first; next->opcode == OP_PHI;)
            next = next->next;
    return next->opcode == OP_RETURN;
}

// GCC turns such a call into a jump.
static bool is_tail_call(const Instruction *call) { return only_returns(call->next); }

// And such a call too, by keeping a running sum or product.
static bool accumulates(const Instruction *call) {
    const Instruction *next = call->next;
    while (next->opcode == OP_LOAD || next->opcode == OP_CONVERT || next->opcode == OP_ELEMENT ||
           (ir_is_integer(next->type) && next->opcode >= OP_ADD && next->opcode <= OP_MULTIPLY))
        next = next->next;
    return only_returns(next);
}

static Instructions find_self_calls(Arena *arena, const Function *function) {
    Instructions calls = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (calls_self(call) && !is_tail_call(call))
                PUSH(arena, calls, call);
    return calls;
}

// Stack slots would multiply in every frame, and beside other calls its own matter little.
static bool is_worth_copying(const Function *function) {
    uint32_t calls = 0, looping = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->opcode == OP_SLOT || (instruction->opcode == OP_CALL && !calls_self(instruction)))
                return false;
            calls += instruction->opcode == OP_CALL && !is_tail_call(instruction);
            looping += instruction->opcode == OP_CALL && accumulates(instruction);
        }
    }
    // Such recursion becomes a loop, or else goes deep, where the processor foresees returns only if they all go to one
    // place.
    bool is_deep = calls == 1 && looping && function->signature.result.type != IR_VOID;
    return calls && !is_deep && function_size(function) <= whole_parameter(PARAM_RECURSION_BODY) &&
           can_have_variants(function);
}

static void inline_into_self(Function *function, uint32_t largest) {
    Arena scratch = {0};
    Function *body = NULL;
    uint32_t body_size = function_size(function);
    for (uint32_t level = 0; level < whole_parameter(PARAM_RECURSION_LEVELS); level++) {
        Instructions calls = find_self_calls(&scratch, function);
        if (!calls.count || function_size(function) + calls.count * body_size > largest)
            break;
        body = body ? body : copy_function(function, "body");
        for (size_t i = calls.count; i-- > 0;) {
            if (!level)
                remark(calls.items[i], REMARK_PASSED, "recursion", "small recursive function",
                       "'%s' inlined into itself", function->symbol->source_name);
            calls.items[i]->operands[0] = ir_address(function, body->symbol);
            inline_call(calls.items[i]);
        }
        clean_function(function);
    }
    arena_free(&scratch);
}

void inline_recursion(Module *module, int level) {
    size_t count = module->symbols.count;
    for (size_t id = 0; id < count; id++)
        if (module->symbols.items[id]->function && is_worth_copying(module->symbols.items[id]->function))
            inline_into_self(module->symbols.items[id]->function,
                             (level >= 3 ? 2 : 1) * whole_parameter(PARAM_RECURSION_RESULT));
    if (module->symbols.count > count)
        remove_dead_symbols(module);
}
