// Which integers can be negative. All are assumed not to be until a sweep shows otherwise, so that a counter which
// starts at zero and only rises is found.
#include "analysis/analysis.h"

// By such steps an unsigned counter would need years to reach the sign bit.
enum { LARGEST_UNSIGNED_STEP = 256, MOST_SWEEPS = 12 };

static bool is_negative(const bool *negatives, const Instruction *value) {
    if (value->opcode == OP_CONSTANT)
        return (int64_t)value->number.integer < 0;
    return !value->block || negatives[value->id];
}

static bool may_be_negative(const bool *negatives, const Instruction *value) {
    uint32_t size = ir_type_size(value->type), count = 0;
    bool is_signed = ir_is_signed(value->type);
    if (value->type == IR_BOOL || (ir_is_integer(value->type) && !is_signed && size < 8))
        return false;
    if (!ir_is_integer(value->type) || size > 8 || !value->operand_count)
        return true;
    for (uint32_t i = 0; i < value->operand_count; i++)
        count += is_negative(negatives, value->operands[i]);
    const Instruction *first = value->operands[0], *last = value->operands[value->operand_count - 1];
    Uint128 constant = last->opcode == OP_CONSTANT ? (Uint128)last->number.integer : ~(Uint128)0;
    switch (value->opcode) {
    case OP_CONVERT:
        return count || ir_is_float(first->type) || (size < 8 && size <= ir_type_size(first->type));
    case OP_ADD:
        return count || (!is_signed && constant > LARGEST_UNSIGNED_STEP);
    case OP_MULTIPLY:
        return count || !is_signed;
    case OP_PHI:
    case OP_OR:
    case OP_XOR:
    case OP_DIVIDE:
        return count;
    case OP_AND:
        return count == 2;
    case OP_REMAINDER:
        return is_signed ? is_negative(negatives, first) : count == 2;
    case OP_SHIFT_RIGHT:
        return is_negative(negatives, first) && (is_signed || !constant || constant >= 64);
    default:
        return true;
    }
}

bool *find_negatives(Arena *arena, const Function *function) {
    bool *negatives = NEW_ARRAY(arena, bool, function->value_count), changes = true;
    for (int sweep = 0; changes; sweep++) {
        changes = false;
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (value, block) {
                bool gives_up = sweep == MOST_SWEEPS && value->opcode == OP_PHI; // which bounds the time
                if (!negatives[value->id] && (gives_up || may_be_negative(negatives, value)))
                    changes = negatives[value->id] = true;
            }
        }
    }
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (user, block)
            for (uint32_t i = 0; i < user->operand_count; i++)
                negatives[user->operands[i]->id] = is_negative(negatives, user->operands[i]);
    return negatives;
}
