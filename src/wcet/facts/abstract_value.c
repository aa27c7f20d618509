// Arithmetic on intervals. A result that may wrap around is any number of its type.
#include "abstract.h"

#include <stdlib.h>

#define FARTHEST_OFFSET ((Int128)1 << 62)

Interval any_interval(IrType type) {
    static const Interval BY_TYPE[IR_TYPE_COUNT] = {
        [IR_BOOL] = {0, 1, .type = IR_BOOL},        [IR_I8] = {INT8_MIN, INT8_MAX, .type = IR_I8},
        [IR_U8] = {0, UINT8_MAX, .type = IR_U8},    [IR_I16] = {INT16_MIN, INT16_MAX, .type = IR_I16},
        [IR_U16] = {0, UINT16_MAX, .type = IR_U16}, [IR_I32] = {INT32_MIN, INT32_MAX, .type = IR_I32},
        [IR_U32] = {0, UINT32_MAX, .type = IR_U32}, [IR_I64] = {INT64_MIN, INT64_MAX, .type = IR_I64},
        [IR_U64] = {0, UINT64_MAX, .type = IR_U64}, [IR_PTR] = {0, UINT64_MAX, .type = IR_PTR}};
    return BY_TYPE[type];
}

bool is_any(const Interval *value) {
    Interval any = any_interval(value->type);
    return !value->object && value->low == any.low && value->high == any.high;
}

// An interval that wraps as a whole stays one.
static Interval number_within(IrType type, Int128 low, Int128 high) {
    Interval any = any_interval(type);
    if (low >= any.low && high <= any.high)
        return (Interval){low, high, .type = type};
    Int128 wrapped = ir_wrap(type, low), width;
    bool is_whole = !__builtin_sub_overflow(high, low, &width) && width <= any.high - wrapped;
    return is_whole ? (Interval){wrapped, wrapped + width, .type = type} : any;
}

static Interval address_within(IrType type, uint32_t object, Int128 low, Int128 high, int64_t stride) {
    if (low < -FARTHEST_OFFSET || high > FARTHEST_OFFSET)
        return (Interval){-FARTHEST_OFFSET, FARTHEST_OFFSET, 1, object, type};
    return (Interval){low, high, low == high ? 0 : stride, object, type};
}

Interval join_intervals(const Interval *old, const Interval *other, bool widens) {
    if (old->object != other->object || old->type != other->type)
        return any_interval(old->type);
    Interval joined = *old;
    joined.low = MINIMUM(old->low, other->low);
    joined.high = MAXIMUM(old->high, other->high);
    if (old->object) {
        joined.stride = greatest_common_divisor(old->stride, other->stride);
        joined.stride = greatest_common_divisor(joined.stride, (int64_t)((old->low - other->low) % INT64_MAX));
    }
    if (!widens || (joined.low == old->low && joined.high == old->high))
        return joined;
    Interval any = old->object ? (Interval){-FARTHEST_OFFSET, FARTHEST_OFFSET, 1, old->object, old->type}
                               : any_interval(old->type);
    any.low = joined.low < old->low ? any.low : old->low;
    any.high = joined.high > old->high ? any.high : old->high;
    return any;
}

Interval convert_interval(IrType type, const Interval *value) {
    if (!is_tracked(type) || !is_tracked(value->type) || (value->object && ir_type_size(type) != sizeof(void *)))
        return any_interval(type);
    if (value->object)
        return (Interval){value->low, value->high, value->stride, value->object, type};
    return type == IR_BOOL && (value->low < 0 || value->high > 1) ? any_interval(type)
                                                                  : number_within(type, value->low, value->high);
}

static Interval hull(IrType type, const Int128 corners[4]) {
    Int128 low = MINIMUM(MINIMUM(corners[0], corners[1]), MINIMUM(corners[2], corners[3]));
    return number_within(type, low, MAXIMUM(MAXIMUM(corners[0], corners[1]), MAXIMUM(corners[2], corners[3])));
}

static Interval multiply(IrType type, const Interval *left, Int128 low, Int128 high) {
    Int128 corners[4];
    for (int i = 0; i < 4; i++)
        if (__builtin_mul_overflow(i & 1 ? left->low : left->high, i & 2 ? low : high, &corners[i]))
            return any_interval(type);
    return hull(type, corners);
}

static Interval divide(Opcode opcode, IrType type, const Interval *left, const Interval *right) {
    if (right->low < 0 || right->high == 0)
        return any_interval(type);
    Int128 least = MAXIMUM(right->low, 1), most = right->high; // a division by zero does not go on
    if (opcode == OP_DIVIDE)
        return hull(type, (Int128[]){left->low / least, left->low / most, left->high / least, left->high / most});
    if (left->low >= 0 && left->high < least)
        return *left;
    return number_within(type, MINIMUM(MAXIMUM(left->low, 1 - most), 0), MAXIMUM(MINIMUM(left->high, most - 1), 0));
}

static Interval shift(Opcode opcode, IrType type, const Interval *left, const Interval *count) {
    if (count->low < 0 || count->high >= 8 * ir_type_size(type))
        return any_interval(type);
    int least = (int)count->low, most = (int)count->high;
    if (opcode == OP_SHIFT_LEFT)
        return multiply(type, left, (Int128)1 << least, (Int128)1 << most);
    return hull(type, (Int128[]){left->low >> least, left->low >> most, left->high >> least, left->high >> most});
}

static Interval combine_bits(Opcode opcode, IrType type, const Interval *left, const Interval *right) {
    Interval any = any_interval(type);
    if (opcode == OP_AND && (left->low >= 0 || right->low >= 0))
        return number_within(type, 0,
                             MINIMUM(left->low >= 0 ? left->high : any.high, right->low >= 0 ? right->high : any.high));
    if (left->low < 0 || right->low < 0)
        return any;
    uint64_t bits = (uint64_t)(left->high | right->high);
    return number_within(type, opcode == OP_OR ? MAXIMUM(left->low, right->low) : 0,
                         bits ? UINT64_MAX >> __builtin_clzll(bits) : 0);
}

static Interval count_bits(const Instruction *operation, const Interval *operand) {
    bool has_answer = operation->opcode == OP_COUNT_ONES || operand->low > 0;
    Int128 most = 8 * ir_type_size(operand->type) - (operation->opcode != OP_COUNT_ONES);
    return has_answer ? number_within(operation->type, 0, most) : any_interval(operation->type);
}

static bool can_hold(Opcode comparison, const Interval *left, const Interval *right) {
    switch (comparison) {
    case OP_EQUAL:
        return left->low <= right->high && right->low <= left->high;
    case OP_NOT_EQUAL:
        return left->low != right->high || left->high != right->low;
    case OP_LESS:
        return left->low < right->high;
    case OP_LESS_EQUAL:
        return left->low <= right->high;
    case OP_GREATER:
        return left->high > right->low;
    default:
        return left->high >= right->low;
    }
}

static bool is_null(const Interval *value) { return !value->object && !value->low && !value->high; }

static Interval compare(Opcode comparison, const Interval *left, const Interval *right) {
    if (left->object == right->object)
        return (Interval){!can_hold(ir_invert_comparison(comparison), left, right), can_hold(comparison, left, right),
                          .type = IR_BOOL};
    bool tests_for_null = (is_null(left) || is_null(right)) && (comparison == OP_EQUAL || comparison == OP_NOT_EQUAL);
    return tests_for_null && left->type == IR_PTR ? exact_interval(IR_BOOL, comparison == OP_NOT_EQUAL)
                                                  : any_interval(IR_BOOL);
}

static Interval displace(IrType type, const Interval *base, const Interval *index, int64_t scale) {
    if (index->object || llabs(scale) > UINT32_MAX)
        return any_interval(type);
    Int128 low = base->low + (scale < 0 ? index->high : index->low) * scale;
    Int128 high = base->high + (scale < 0 ? index->low : index->high) * scale;
    if (!base->object)
        return number_within(type, low, high);
    int64_t stride = is_exact(index) ? base->stride : greatest_common_divisor(base->stride, scale);
    return address_within(type, base->object, low, high, stride);
}

// An integer that holds an address may be moved a little, or have another of the same object taken from it.
static Interval compute_on_address(const Instruction *operation, const Interval *left, const Interval *right) {
    if (operation->opcode == OP_SUBTRACT && left->object == right->object)
        return number_within(operation->type, left->low - right->high, left->high - right->low);
    bool moves = operation->opcode == OP_ADD || operation->opcode == OP_SUBTRACT;
    if (moves && !right->object && right->low >= INT32_MIN && right->high <= INT32_MAX)
        return displace(operation->type, left, right, operation->opcode == OP_ADD ? 1 : -1);
    return any_interval(operation->type);
}

static Interval fold(const Instruction *operation, const Interval *left, const Interval *right) {
    Number result;
    bool has_answer = ir_fold(operation->opcode, left->type, (Number){.integer = left->low},
                              (Number){.integer = right->low}, &result);
    return has_answer ? exact_interval(operation->type, result.integer) : any_interval(operation->type);
}

Interval compute_interval(const Instruction *operation, const Interval *left, const Interval *right) {
    Opcode opcode = operation->opcode;
    IrType type = operation->type;
    if (left->type == IR_VOID || right->type == IR_VOID || !is_tracked(type))
        return any_interval(type);
    if (opcode >= OP_EQUAL && opcode <= OP_GREATER_EQUAL)
        return compare(opcode, left, right);
    if (opcode == OP_ELEMENT)
        return displace(type, left, right, operation->scale);
    if (opcode == OP_CONVERT || opcode == OP_BITCAST)
        return convert_interval(type, left);
    if (left->object || right->object)
        return compute_on_address(operation, left, right);
    if (opcode == OP_ADD)
        return number_within(type, left->low + right->low, left->high + right->high);
    if (opcode == OP_SUBTRACT)
        return number_within(type, left->low - right->high, left->high - right->low);
    if (is_exact(left) && is_exact(right))
        return fold(operation, left, right);
    switch (opcode) {
    case OP_MULTIPLY:
        return multiply(type, left, right->low, right->high);
    case OP_DIVIDE:
    case OP_REMAINDER:
        return divide(opcode, type, left, right);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(opcode, type, left, right);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return combine_bits(opcode, type, left, right);
    case OP_NEGATE:
        return number_within(type, -left->high, -left->low);
    case OP_NOT:
        return number_within(type, ~left->high, ~left->low);
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS:
    case OP_COUNT_ONES:
        return count_bits(operation, left);
    default:
        return any_interval(type);
    }
}

// An address keeps to its stride.
static void narrow(Interval *value, Int128 low, Int128 high) {
    Int128 stride = MAXIMUM(value->stride, 1);
    if (low > value->low)
        value->low += stride == 1 ? low - value->low : (low - value->low + stride - 1) / stride * stride;
    if (high < value->high)
        value->high -= stride == 1 ? value->high - high : (value->high - high + stride - 1) / stride * stride;
    value->stride = value->low == value->high ? 0 : value->stride;
}

static void exclude(Interval *value, const Interval *other) {
    if (is_exact(other))
        narrow(value, value->low + (value->low == other->low), value->high - (value->high == other->low));
}

bool assume_comparison(Opcode comparison, Interval *left, Interval *right) {
    if (left->object != right->object || left->type == IR_VOID || right->type == IR_VOID)
        return true;
    if (comparison == OP_GREATER || comparison == OP_GREATER_EQUAL)
        return assume_comparison(ir_swap_comparison(comparison), right, left);
    if (comparison == OP_NOT_EQUAL) {
        exclude(left, right);
        exclude(right, left);
    } else if (comparison == OP_EQUAL) {
        narrow(left, right->low, right->high);
        narrow(right, left->low, left->high);
    } else {
        narrow(left, left->low, right->high - (comparison == OP_LESS));
        narrow(right, left->low + (comparison == OP_LESS), right->high);
    }
    return left->low <= left->high && right->low <= right->high;
}
