// Compares integers at their own width, and not at that of their promotions. GCC's C front end does this; its later
// passes do it only where nothing else uses the promoted value.
#include "opt/opt.h"
#include "remarks/remarks.h"

// What `value` widens without changing its number, or NULL.
static Instruction *widened_by(const Instruction *value) {
    Instruction *source = value->opcode == OP_CONVERT ? value->operands[0] : NULL;
    bool keeps_number = source && ir_is_integer(source->type) && ir_is_integer(value->type) &&
                        ir_type_size(source->type) < ir_type_size(value->type) &&
                        (ir_is_signed(value->type) || !ir_is_signed(source->type));
    return keeps_number ? source : NULL;
}

// The same number in the narrower `type`, or NULL.
static Instruction *as_type(Function *function, const Instruction *value, IrType type) {
    if (value->opcode == OP_CONSTANT)
        return ir_wrap(type, value->number.integer) == value->number.integer
                   ? ir_integer(function, type, value->number.integer)
                   : NULL;
    Instruction *source = widened_by(value);
    return source && source->type == type ? source : NULL;
}

static bool narrow(Instruction *test, const bool *is_selected) {
    if (!(OPCODES[test->opcode].flags & OPCODE_COMPARES) || ir_type_size(test->operands[0]->type) > 8)
        return false;
    Instruction *left = widened_by(test->operands[0]);
    Instruction *right = left ? as_type(test->block->function, test->operands[1], left->type) : NULL;
    // A minimum or a maximum must select the very values that it compares.
    if (!right || (is_selected[test->operands[0]->id] && test->opcode >= OP_LESS))
        return false;
    remark(test, REMARK_PASSED, "narrow", "promoted operands", "compared %u bits", 8 * ir_type_size(left->type));
    test->operands[0] = left;
    test->operands[1] = right;
    return true;
}

void narrow_comparisons(Function *function) {
    Arena scratch = {0};
    bool *is_selected = NEW_ARRAY(&scratch, bool, function->value_count), has_changed = false;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_PHI (phi, block)
            for (uint32_t i = 0; i < phi->operand_count; i++)
                if (phi->operands[i]->block)
                    is_selected[phi->operands[i]->id] = true;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (test, block)
            has_changed |= narrow(test, is_selected);
    arena_free(&scratch);
    if (has_changed)
        remove_dead_code(function);
}
