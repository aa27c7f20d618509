// Constants of the two types that the processor does not compute with: f16 and f128.
#include "soft_floats.h"

#include <math.h>
#include <string.h>

// The C library's headers declare these two only to some compilers.
Quad read_quad(const char *text, char **end) __asm__("strtof128");
int format_quad(char *buffer, size_t size, const char *format, Quad value) __asm__("strfromf128");

enum { QUAD_FRACTION = 112, EXTRA_BITS = 49, EXPONENT_MASK = 0x7FFF };
enum { HALF_FRACTION = 10, HALF_LEAST_EXPONENT = -14, HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00 };
#define LARGEST_HALF 65504

// A long double has the sign and the exponent of an f128, and a leading bit that is not hidden.
typedef struct Extended {
    uint64_t significand;
    uint16_t top;
} Extended;

static Uint128 bits_of_quad(Number number) {
    Extended own;
    memcpy(&own, &number.real, sizeof own);
    return (Uint128)own.top << QUAD_FRACTION | (Uint128)(own.significand & INT64_MAX) << EXTRA_BITS |
           (Uint128)number.integer;
}

static Number quad_of_bits(Uint128 bits) {
    Number number = {.integer = (Int128)(bits & (((Uint128)1 << EXTRA_BITS) - 1))};
    uint16_t top = (uint16_t)(bits >> QUAD_FRACTION);
    uint64_t significand = ((uint64_t)(bits >> EXTRA_BITS) & INT64_MAX) | (uint64_t)((top & EXPONENT_MASK) != 0) << 63;
    memcpy(&number.real, &significand, sizeof significand);
    memcpy((char *)&number.real + offsetof(Extended, top), &top, sizeof top);
    return number;
}

Quad quad_value(IrType type, Number number) {
    if (!ir_is_float(type))
        return type == IR_U128 ? (Quad)(Uint128)number.integer : (Quad)number.integer;
    Uint128 bits = bits_of_quad(type == IR_F128 ? number : (Number){.real = number.real});
    Quad value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Adding a number so large that its last digit is the f16's makes the addition round.
static long double round_to_half(Quad value) {
    long double rough = (long double)value;
    if (!isfinite(rough) || rough == 0)
        return rough;
    int exponent = MINIMUM(MAXIMUM(ilogbl(rough), HALF_LEAST_EXPONENT), -HALF_LEAST_EXPONENT + 2);
    Quad large = copysignl(ldexpl(1, exponent - HALF_FRACTION + QUAD_FRACTION), rough);
    long double size = fabsl((long double)(value + large - large));
    return copysignl(size > LARGEST_HALF ? INFINITY : size, rough);
}

Number rounded_quad(IrType type, Quad value) {
    Uint128 bits;
    memcpy(&bits, &value, sizeof bits);
    return type == IR_F128 ? quad_of_bits(bits)
                           : (Number){.real = type == IR_F16   ? round_to_half(value)
                                              : type == IR_F32 ? (float)value
                                              : type == IR_F64 ? (double)value
                                                               : (long double)value};
}

// The leading bit of a normal number adds one to its exponent's field.
static uint16_t bits_of_half(long double value) {
    unsigned sign = signbit(value) ? HALF_SIGN : 0;
    if (!isfinite(value))
        return (uint16_t)(sign | (isnan(value) ? HALF_NAN : HALF_INFINITY));
    int exponent = value == 0 ? HALF_LEAST_EXPONENT : MAXIMUM(ilogbl(value), HALF_LEAST_EXPONENT);
    return (uint16_t)(sign + ((unsigned)(exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION) +
                      (unsigned)ldexpl(fabsl(value), HALF_FRACTION - exponent));
}

static long double half_of_bits(uint16_t bits) {
    int size = bits & ~HALF_SIGN, steps = MAXIMUM((size >> HALF_FRACTION) - 1, 0);
    long double value = size > HALF_INFINITY ? NAN
                        : size == HALF_INFINITY
                            ? INFINITY
                            : ldexpl(size - (steps << HALF_FRACTION), steps + HALF_LEAST_EXPONENT - HALF_FRACTION);
    return copysignl(value, bits & HALF_SIGN ? -1 : 1);
}

void soft_float_to_bytes(IrType type, Number number, unsigned char *bytes) {
    Uint128 bits = type == IR_F16 ? bits_of_half(number.real) : bits_of_quad(number);
    memcpy(bytes, &bits, ir_type_size(type));
}

Number soft_float_from_bytes(IrType type, const unsigned char *bytes) {
    Uint128 bits = 0;
    memcpy(&bits, bytes, ir_type_size(type));
    return type == IR_F16 ? (Number){.real = half_of_bits((uint16_t)bits)} : quad_of_bits(bits);
}

Number ir_read_quad(const char *text, char **end) { return rounded_quad(IR_F128, read_quad(text, end)); }

void ir_print_quad(Number number, Text *output) {
    char digits[64];
    format_quad(digits, sizeof digits, "%.36g", quad_value(IR_F128, number));
    text_add(output, digits);
}
