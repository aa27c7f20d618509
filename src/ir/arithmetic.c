// C's arithmetic on constants. The preprocessor, constant expressions, folding and the interpreter all come here.
#include "soft_floats.h"

#include <math.h>
#include <string.h>

enum { LONG_DOUBLE_BYTES = 10 };

Int128 ir_wrap(IrType type, Int128 value) {
    if (type == IR_BOOL)
        return value & 1;
    unsigned spare = 128 - 8 * ir_type_size(type);
    Uint128 shifted = (Uint128)value << spare;
    return ir_is_signed(type) ? (Int128)shifted >> spare : (Int128)(shifted >> spare);
}

bool ir_number_is_zero(IrType type, Number number) {
    return ir_is_float(type) ? number.real == 0 && (type != IR_F128 || !number.integer) : !number.integer;
}

#define COMPARE(opcode, a, b)                                                                                          \
    ((opcode) == OP_EQUAL        ? (a) == (b)                                                                          \
     : (opcode) == OP_NOT_EQUAL  ? (a) != (b)                                                                          \
     : (opcode) == OP_LESS       ? (a) < (b)                                                                           \
     : (opcode) == OP_LESS_EQUAL ? (a) <= (b)                                                                          \
     : (opcode) == OP_GREATER    ? (a) > (b)                                                                           \
                                 : (a) >= (b))

// Each precision computes in its own type: rounding twice would give other answers.
#define CALCULATE(opcode, a, b)                                                                                        \
    ((opcode) == OP_ADD        ? (a) + (b)                                                                             \
     : (opcode) == OP_SUBTRACT ? (a) - (b)                                                                             \
     : (opcode) == OP_MULTIPLY ? (a) * (b)                                                                             \
                               : (a) / (b))

static bool fold_real(Opcode opcode, IrType type, long double left, long double right, Number *result) {
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        result->integer = COMPARE(opcode, left, right);
    else if (opcode == OP_NEGATE)
        result->real = -left;
    else if (opcode < OP_ADD || opcode > OP_DIVIDE)
        return false;
    else if (type == IR_F32)
        result->real = CALCULATE(opcode, (float)left, (float)right);
    else if (type == IR_F64)
        result->real = CALCULATE(opcode, (double)left, (double)right);
    else
        result->real = CALCULATE(opcode, left, right);
    return true;
}

static bool fold_soft_float(Opcode opcode, IrType type, Quad left, Quad right, Number *result) {
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        result->integer = COMPARE(opcode, left, right);
    else if (opcode == OP_NEGATE || (opcode >= OP_ADD && opcode <= OP_DIVIDE))
        *result = rounded_quad(type, opcode == OP_NEGATE ? -left : CALCULATE(opcode, left, right));
    else
        return false;
    return true;
}

static bool fold_bit_count(Opcode opcode, unsigned width, uint64_t bits, Number *result) {
    if (opcode == OP_COUNT_ONES)
        result->integer = __builtin_popcountll(bits);
    else if (opcode == OP_SWAP_BYTES)
        result->integer = __builtin_bswap64(bits) >> (64 - width);
    else if (bits)
        result->integer = opcode == OP_TRAILING_ZEROS ? __builtin_ctzll(bits) : __builtin_clzll(bits << (64 - width));
    else
        return false;
    return true;
}

static Uint128 divide(Opcode opcode, bool is_signed, Int128 left, Int128 right) {
    if (!is_signed)
        return opcode == OP_DIVIDE ? (Uint128)left / (Uint128)right : (Uint128)left % (Uint128)right;
    if (right == -1) // the most negative value would trap
        return opcode == OP_DIVIDE ? -(Uint128)left : 0;
    return (Uint128)(opcode == OP_DIVIDE ? left / right : left % right);
}

bool ir_fold(Opcode opcode, IrType type, Number left, Number right, Number *result) {
    *result = (Number){0};
    if (ir_is_soft_float(type))
        return fold_soft_float(opcode, type, quad_value(type, left), quad_value(type, right), result);
    if (ir_is_float(type))
        return fold_real(opcode, type, left.real, right.real, result);
    bool is_signed = ir_is_signed(type);
    unsigned width = 8 * ir_type_size(type);
    Uint128 a = (Uint128)left.integer, b = (Uint128)right.integer, value;
    if (OPCODES[opcode].flags & OPCODE_COMPARES) {
        result->integer = is_signed ? COMPARE(opcode, left.integer, right.integer) : COMPARE(opcode, a, b);
        return true;
    }
    switch (opcode) {
    case OP_ADD:
        value = a + b;
        break;
    case OP_SUBTRACT:
        value = a - b;
        break;
    case OP_MULTIPLY:
        value = a * b;
        break;
    case OP_AND:
        value = a & b;
        break;
    case OP_OR:
        value = a | b;
        break;
    case OP_XOR:
        value = a ^ b;
        break;
    case OP_NEGATE:
        value = -a;
        break;
    case OP_NOT:
        value = ~a;
        break;
    case OP_DIVIDE:
    case OP_REMAINDER:
        if (!b)
            return false;
        value = divide(opcode, is_signed, left.integer, right.integer);
        break;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if (b >= width)
            return false;
        value = opcode == OP_SHIFT_LEFT ? a << b : is_signed ? (Uint128)(left.integer >> b) : a >> b;
        break;
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS:
    case OP_COUNT_ONES:
    case OP_SWAP_BYTES:
        return fold_bit_count(opcode, width, (uint64_t)a, result);
    default:
        return false;
    }
    result->integer = ir_wrap(type, (Int128)value);
    return true;
}

bool ir_fold_raises(Opcode opcode, IrType type, Number left, Number right, Number result) {
    if (!ir_is_float(type) || opcode == OP_NEGATE || opcode == OP_EQUAL || opcode == OP_NOT_EQUAL)
        return false;
    if (isnan(left.real) || isnan(right.real))
        return OPCODES[opcode].flags & OPCODE_COMPARES;
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        return false;
    return isnan(result.real) || (isinf(result.real) && isfinite(left.real) && isfinite(right.real));
}

#define TO_REAL(type, value)                                                                                           \
    ((type) == IR_F32   ? (long double)(float)(value)                                                                  \
     : (type) == IR_F64 ? (long double)(double)(value)                                                                 \
                        : (long double)(value))

static bool truncate_quad(IrType to, Quad real, Number *result) {
    Quad half = (Quad)((Uint128)1 << (8 * ir_type_size(to) - 1));
    if (!(ir_is_signed(to) ? real < half && (real >= -half || real + half > -1) : real > -1 && real < 2 * half))
        return false;
    result->integer = real < 0 ? (Int128)real : (Int128)(Uint128)real;
    return true;
}

bool ir_fold_convert(IrType to, IrType from, Number value, Number *result) {
    *result = (Number){0};
    if (to == IR_BOOL) {
        result->integer = !ir_number_is_zero(from, value);
    } else if (ir_is_float(to) && (ir_is_soft_float(to) || ir_is_soft_float(from))) {
        *result = rounded_quad(to, quad_value(from, value));
    } else if (from == IR_F128) {
        return truncate_quad(to, quad_value(from, value), result);
    } else if (ir_is_float(to)) {
        result->real = ir_is_float(from) ? TO_REAL(to, value.real)
                       : from == IR_U128 ? TO_REAL(to, (Uint128)value.integer)
                                         : TO_REAL(to, value.integer);
    } else if (!ir_is_float(from)) {
        // GCC widens a pointer by its top bit.
        result->integer = ir_wrap(to, from == IR_PTR ? (int64_t)value.integer : value.integer);
    } else {
        long double half = (long double)((Uint128)1 << (8 * ir_type_size(to) - 1)), real = value.real;
        if (!(ir_is_signed(to) ? real < half && (real >= -half || real + half > -1) : real > -1 && real < 2 * half))
            return false;
        result->integer = real < 0 ? (Int128)real : (Int128)(Uint128)real;
    }
    return true;
}

void ir_number_to_bytes(IrType type, Number number, unsigned char *bytes) {
    memset(bytes, 0, ir_type_size(type));
    if (ir_is_soft_float(type))
        soft_float_to_bytes(type, number, bytes);
    else if (type == IR_F32)
        memcpy(bytes, &(float){(float)number.real}, sizeof(float));
    else if (type == IR_F64)
        memcpy(bytes, &(double){(double)number.real}, sizeof(double));
    else if (type == IR_F80)
        memcpy(bytes, &number.real, LONG_DOUBLE_BYTES);
    else
        memcpy(bytes, &number.integer, ir_type_size(type));
}

Number ir_number_from_bytes(IrType type, const unsigned char *bytes) {
    if (ir_is_soft_float(type))
        return soft_float_from_bytes(type, bytes);
    Number result = {0};
    float single;
    double wide;
    void *place = type == IR_F32   ? (void *)&single
                  : type == IR_F64 ? (void *)&wide
                  : type == IR_F80 ? (void *)&result.real
                                   : &result.integer;
    memcpy(place, bytes, ir_type_size(type));
    if (type == IR_F32 || type == IR_F64)
        result.real = type == IR_F32 ? single : wide;
    else if (type != IR_F80)
        result.integer = ir_wrap(type, result.integer);
    return result;
}

Opcode ir_swap_comparison(Opcode opcode) {
    static const Opcode SWAPPED[] = {OP_EQUAL, OP_NOT_EQUAL, OP_GREATER, OP_GREATER_EQUAL, OP_LESS, OP_LESS_EQUAL};
    return SWAPPED[opcode - OP_EQUAL];
}

Opcode ir_invert_comparison(Opcode opcode) {
    static const Opcode INVERTED[] = {OP_NOT_EQUAL, OP_EQUAL, OP_GREATER_EQUAL, OP_GREATER, OP_LESS_EQUAL, OP_LESS};
    return INVERTED[opcode - OP_EQUAL];
}

uint32_t ir_switch_edge(const Instruction *ending, int64_t value) {
    for (uint32_t low = 0, high = ending->exit.case_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const SwitchCase *candidate = &ending->exit.cases[middle];
        if (value < candidate->low)
            high = middle;
        else if (value > candidate->high)
            low = middle + 1;
        else
            return candidate->edge;
    }
    return 0;
}

bool ir_equals(const Instruction *value, Int128 number) {
    return value->opcode == OP_CONSTANT && !ir_is_float(value->type) &&
           value->number.integer == ir_wrap(value->type, number);
}
