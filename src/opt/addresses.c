// Moves the constant parts of an address to its outermost step, where they become the displacement of the access.
// GCC does this for C's array and member references, but not for the pointer arithmetic that it gets from us.
// The step that is left inside must not lead to before the start of the object.
#include "opt/opt.h"

// An index as `variable + constant`.
typedef struct Sum {
    Instruction *variable;
    Int128 constant;
} Sum;

static bool is_constant_step(const Instruction *value) {
    return value->opcode == OP_ELEMENT && value->operands[1]->opcode == OP_CONSTANT;
}

// Only sums that cannot have wrapped in a narrower type than an address are taken apart.
static Sum split_index(Instruction *index) {
    Sum sum = {index, 0};
    for (;;) {
        Instruction *value = sum.variable;
        value = value->opcode == OP_CONVERT && value->type == IR_I64 ? value->operands[0] : value;
        if ((value->opcode != OP_ADD && value->opcode != OP_SUBTRACT) ||
            (value->type != IR_I32 && value->type != IR_I64 && value->type != IR_U64) ||
            value->operands[1]->opcode != OP_CONSTANT)
            return sum;
        Int128 constant = (int64_t)value->operands[1]->number.integer;
        sum = (Sum){value->operands[0], sum.constant + (value->opcode == OP_ADD ? constant : -constant)};
    }
}

static bool rewrite(Instruction *element, Instruction *base, Int128 offset, Sum index, const bool *negatives) {
    if (index.constant != (int32_t)index.constant || offset != (int32_t)offset)
        return false;
    offset += index.constant * element->scale;
    bool goes_forward = element->scale > 0 && index.variable &&
                        (!negatives[index.variable->id] || (element->is_forward && index.constant <= 0));
    if (offset != (int32_t)offset || (index.variable && offset > 0 && !goes_forward))
        return false;
    Builder builder = ir_builder_before(element);
    if (base != element->operands[0] || (index.variable && index.variable != element->operands[1]))
        ir_replace(element,
                   ir_offset(&builder,
                             index.variable ? ir_element(&builder, base, index.variable, element->scale) : base,
                             (int64_t)offset));
    return true;
}

static void move_constants_out(Instruction *element, const bool *negatives) {
    Instruction *base = ir_resolve(element->operands[0]), *index = element->operands[1];
    Int128 offset = 0;
    if (is_constant_step(base)) {
        offset = base->operands[1]->number.integer * base->scale;
        base = ir_resolve(base->operands[0]);
    }
    if (index->opcode == OP_CONSTANT)
        rewrite(element, base, offset, (Sum){NULL, index->number.integer}, negatives);
    else if (!rewrite(element, base, offset, split_index(index), negatives))
        rewrite(element, base, offset, (Sum){index, 0}, negatives);
}

void order_addresses(Function *function) {
    Arena scratch = {0};
    const bool *negatives = find_negatives(&scratch, function);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->opcode == OP_ELEMENT)
                move_constants_out(instruction, negatives);
    arena_free(&scratch);
    ir_tidy(function);
    number_values(function);
    remove_dead_code(function);
}
