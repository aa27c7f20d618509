// Moves the constant parts of an address to its outermost step, where they become the displacement of the access.
// GCC does this for C's array and member references, but not for the pointer arithmetic that it gets from us.
#include "hunch/opt.h"

static bool is_constant_step(const Instruction *value) {
    return value->opcode == OP_ELEMENT && value->operands[1]->opcode == OP_CONSTANT;
}

// Takes the constant out of `index + constant`, if that sum cannot have wrapped in a narrower type than an address.
static Int128 strip_index(Builder *builder, Instruction **index) {
    Instruction *sum = (*index)->opcode == OP_CONVERT ? ir_resolve((*index)->operands[0]) : *index;
    if ((sum->opcode != OP_ADD && sum->opcode != OP_SUBTRACT) ||
        (sum->type != IR_I32 && sum->type != IR_I64 && sum->type != IR_U64) || sum->operands[1]->opcode != OP_CONSTANT)
        return 0;
    *index = ir_convert(builder, IR_I64, ir_resolve(sum->operands[0]));
    Int128 constant = (int64_t)sum->operands[1]->number.integer;
    return (sum->opcode == OP_ADD ? constant : -constant) + strip_index(builder, index);
}

static void move_constants_out(Instruction *element) {
    Builder builder = ir_builder_before(element);
    Instruction *base = ir_resolve(element->operands[0]), *index = element->operands[1];
    Int128 offset = 0;
    if (is_constant_step(base)) {
        offset = base->operands[1]->number.integer * base->scale;
        base = ir_resolve(base->operands[0]);
    }
    bool is_constant = index->opcode == OP_CONSTANT;
    Int128 steps = is_constant ? index->number.integer : strip_index(&builder, &index);
    if (steps != (int32_t)steps || offset != (int32_t)offset)
        return;
    offset += steps * element->scale;
    if (offset != (int32_t)offset || (base == element->operands[0] && index == element->operands[1]))
        return;
    ir_replace(element, ir_offset(&builder, is_constant ? base : ir_element(&builder, base, index, element->scale),
                                  (int64_t)offset));
}

void order_addresses(Function *function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->opcode == OP_ELEMENT)
                move_constants_out(instruction);
    ir_tidy(function);
    number_values(function);
    remove_dead_code(function);
}
