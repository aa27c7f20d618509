// Sorts types, constants and values into the kinds that the features name. Every search here has a fixed limit.
#include "schema.h"

enum { WIDEST_PHI = 16, DEEPEST_SEARCH = 3 };

TypeKind type_kind(IrType type) {
    if (type == IR_BOOL || type == IR_PTR)
        return type == IR_BOOL ? TYPE_IS_BOOL : TYPE_IS_POINTER;
    return ir_is_float(type) ? TYPE_IS_FLOAT : ir_is_signed(type) ? TYPE_IS_SIGNED : TYPE_IS_UNSIGNED;
}

static bool is_power_of_two(Int128 value) { return value > 0 && !(value & (value - 1)); }

ConstantKind integer_kind(Int128 value) {
    if (value == -1 || value == UINT32_MAX || value == UINT64_MAX)
        return CONSTANT_IS_MINUS_ONE;
    if (value <= 1)
        return value < 0 ? CONSTANT_IS_NEGATIVE : value ? CONSTANT_IS_ONE : CONSTANT_IS_ZERO;
    if (value <= 8 || value > 1 << 24)
        return value <= 8 ? CONSTANT_IS_SMALL : CONSTANT_IS_LARGE;
    if (is_power_of_two(value) || is_power_of_two(value + 1))
        return is_power_of_two(value) ? CONSTANT_IS_POWER : CONSTANT_IS_MASK;
    if (value >= 256)
        return CONSTANT_IS_MEDIUM;
    return (value >= 'a' && value <= 'z') || (value >= 'A' && value <= 'Z') ? CONSTANT_IS_LETTER : CONSTANT_IS_BYTE;
}

ConstantKind constant_kind(const Instruction *value) {
    if (!value)
        return CONSTANT_IS_ZERO;
    if (value->opcode != OP_CONSTANT)
        return value->opcode == OP_ADDRESS ? CONSTANT_IS_ADDRESS : CONSTANT_KIND_COUNT;
    if (ir_number_is_zero(value->type, value->number))
        return value->type == IR_PTR ? CONSTANT_IS_NULL : CONSTANT_IS_ZERO;
    return ir_is_float(value->type) ? CONSTANT_IS_REAL : integer_kind(value->number.integer);
}

// How a loop's variable gets its next value.
static ValueKind step_kind(const Instruction *phi, const Instruction *next) {
    next = without_conversions(next);
    if (next->opcode == OP_LOAD)
        return next->type == IR_PTR ? VALUE_IS_CHASING : VALUE_IS_CARRIED;
    bool adds = next->opcode == OP_ADD || next->opcode == OP_ELEMENT, subtracts = next->opcode == OP_SUBTRACT;
    if (next->opcode == OP_PHI || !next->operand_count || without_conversions(next->operands[0]) != phi)
        return VALUE_IS_CARRIED;
    if (!(adds || subtracts) || next->operands[1]->opcode != OP_CONSTANT || ir_is_float(next->type))
        return VALUE_IS_STEPPING;
    IrType signed_type = ir_integer_type(ir_type_size(next->operands[1]->type), true);
    return (ir_wrap(signed_type, next->operands[1]->number.integer) > 0) == adds ? VALUE_IS_RISING : VALUE_IS_FALLING;
}

static ValueKind phi_kind(const Survey *survey, const Instruction *phi) {
    uint32_t constants = 0, count = MINIMUM(phi->operand_count, WIDEST_PHI);
    for (uint32_t i = 0; i < count; i++)
        constants += phi->operands[i]->opcode == OP_CONSTANT;
    if (is_loop_header(survey, phi->block) && constants < count)
        return step_kind(phi, phi->operands[phi->operand_count - 1]);
    return 2 * constants > count ? VALUE_IS_FLAG : VALUE_IS_MERGED;
}

static ValueKind load_kind(const Instruction *load) {
    const Instruction *base = load->operands[0];
    bool is_indexed = false;
    for (int i = 0; i < DEEPEST_SEARCH && base->opcode == OP_ELEMENT; i++, base = base->operands[0])
        is_indexed |= base->operands[1]->opcode != OP_CONSTANT;
    if (base->opcode == OP_ADDRESS)
        return is_indexed ? VALUE_IS_TABLE : VALUE_IS_GLOBAL;
    if (ir_type_size(load->type) == 1 && (is_indexed || base == load->operands[0] || base->opcode == OP_PHI))
        return VALUE_IS_BYTE;
    return is_indexed ? VALUE_IS_ELEMENT : base->opcode == OP_SLOT ? VALUE_IS_LOCAL : VALUE_IS_FIELD;
}

ValueKind value_kind(const Survey *survey, const Instruction *value) {
    value = without_conversions(value);
    switch (value->opcode) {
    case OP_PARAMETER:
        return VALUE_IS_PARAMETER;
    case OP_PHI:
        return phi_kind(survey, value);
    case OP_LOAD:
        return load_kind(value);
    case OP_CALL:
        return VALUE_IS_CALL;
    case OP_AND: {
        const Instruction *mask = without_conversions(value->operands[1]);
        bool is_one_bit =
            mask->opcode == OP_CONSTANT ? is_power_of_two(mask->number.integer) : mask->opcode == OP_SHIFT_LEFT;
        return is_one_bit ? VALUE_IS_BIT : VALUE_IS_BITS;
    }
    case OP_REMAINDER:
        return VALUE_IS_REMAINDER;
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_ELEMENT: {
        // A counter that has just been stepped is still that counter.
        const Instruction *counter = without_conversions(value->operands[0]);
        ValueKind kind = counter->opcode == OP_PHI ? phi_kind(survey, counter) : VALUE_IS_OTHER;
        if (value->operands[1]->opcode == OP_CONSTANT && (kind == VALUE_IS_RISING || kind == VALUE_IS_FALLING))
            return kind;
        return value->opcode == OP_SUBTRACT ? VALUE_IS_DIFFERENCE : VALUE_IS_SUM;
    }
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return VALUE_IS_SHIFT;
    case OP_MULTIPLY:
    case OP_DIVIDE:
        return VALUE_IS_PRODUCT;
    default:
        return value->type == IR_BOOL ? VALUE_IS_TRUTH : VALUE_IS_OTHER;
    }
}

ReturnKind return_kind(const Block *block, const Block *source) {
    if (!block->last->operand_count)
        return RETURNS_NOTHING;
    const Instruction *value = block->last->operands[0];
    if (value->opcode == OP_PHI && value->block == block && incoming_value(value, source))
        value = incoming_value(value, source);
    switch (constant_kind(value)) {
    case CONSTANT_KIND_COUNT:
        return without_conversions(value)->opcode == OP_CALL ? RETURNS_CALL : RETURNS_VALUE;
    case CONSTANT_IS_ZERO:
        return RETURNS_ZERO;
    case CONSTANT_IS_NULL:
        return RETURNS_NULL;
    case CONSTANT_IS_ONE:
        return RETURNS_ONE;
    case CONSTANT_IS_MINUS_ONE:
    case CONSTANT_IS_NEGATIVE:
        return RETURNS_NEGATIVE;
    default:
        return RETURNS_POSITIVE;
    }
}

// A load from a fixed place counts: this is a guess, and such memory seldom changes in the loop.
static bool is_invariant_within(const Survey *survey, const Loop *loop, const Instruction *value, int depth) {
    if (!value->block || !loop_contains(&survey->loops, loop, value->block))
        return true;
    if (!depth || !((OPCODES[value->opcode].flags & OPCODE_PURE) || value->opcode == OP_LOAD))
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_invariant_within(survey, loop, value->operands[i], depth - 1))
            return false;
    return true;
}

bool is_loop_invariant(const Survey *survey, const Loop *loop, const Instruction *value) {
    return loop && (!value || is_invariant_within(survey, loop, value, 2 * DEEPEST_SEARCH));
}

static bool look_alike_within(const Instruction *left, const Instruction *right, int depth) {
    left = without_conversions(left);
    right = without_conversions(right);
    if (ir_same_value(left, right))
        return true;
    if (!depth || left->opcode != right->opcode || (left->opcode != OP_LOAD && left->opcode != OP_ELEMENT))
        return false;
    return look_alike_within(left->operands[0], right->operands[0], depth - 1) &&
           (left->opcode == OP_LOAD || look_alike_within(left->operands[1], right->operands[1], depth - 1));
}

bool look_alike(const Instruction *left, const Instruction *right) {
    return left && right && look_alike_within(left, right, DEEPEST_SEARCH + 1);
}
