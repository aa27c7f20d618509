// Removes instructions that no effect depends on, dead cycles of phis included.
#include "analysis/analysis.h"
#include "opt/opt.h"
#include "remarks/remarks.h"

void remove_dead_code(Function *function) {
    Arena scratch = {0};
    bool *is_needed = NEW_ARRAY(&scratch, bool, function->value_count);
    Instructions pending = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if ((is_needed[instruction->id] = ir_has_effect(instruction)))
                PUSH(&scratch, pending, instruction);
    while (pending.count) {
        const Instruction *user = POP(pending);
        for (uint32_t i = 0; i < user->operand_count; i++) {
            if (!is_needed[user->operands[i]->id])
                PUSH(&scratch, pending, user->operands[i]);
            is_needed[user->operands[i]->id] = true;
        }
    }
    size_t removed = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (!is_needed[instruction->id]) {
                ir_remove(instruction);
                removed++;
            }
        }
    }
    if (removed)
        remark_on_function(function, REMARK_PASSED, "dead-code", "unused value", "instructions removed: %zu", removed);
    arena_free(&scratch);
    ir_tidy(function);
}
