// Evaluates a sensor's polynomial in software floating point, as a core without an FPU must.
#include "harness.h"

typedef struct {
    int32_t mantissa;
    int exponent;
} Real;
static int reading, cold_junction;

static uint32_t magnitude(int32_t x) { return x < 0 ? 0u - (uint32_t)x : (uint32_t)x; }

static int probe(uint32_t *x, int bits) {
    if (*x >> (32 - bits))
        return 0;
    *x <<= bits;
    return bits;
}

static int leading_zeros(uint32_t x) {
    int n = probe(&x, 16);
    n += probe(&x, 8);
    n += probe(&x, 4);
    n += probe(&x, 2);
    return n + probe(&x, 1);
}

static int32_t shift_down(int32_t x, int bits) { return bits > 30 ? 0 : x / (1 << bits); }

static Real normalize(int32_t mantissa, int exponent) {
    if (!mantissa)
        return (Real){0, -99};
    int shift = leading_zeros(magnitude(mantissa)) - 8;
    return (Real){shift >= 0 ? mantissa * (1 << shift) : shift_down(mantissa, -shift), exponent - shift};
}

static Real from_integer(int32_t x) { return normalize(x, 0); }

static int32_t to_integer(Real a) { return a.exponent > 0 ? a.mantissa : shift_down(a.mantissa, -a.exponent); }

static Real negate(Real a) { return (Real){-a.mantissa, a.exponent}; }

static Real add(Real a, Real b) {
    if (a.exponent < b.exponent)
        return normalize(b.mantissa + shift_down(a.mantissa, b.exponent - a.exponent), b.exponent);
    return normalize(a.mantissa + shift_down(b.mantissa, a.exponent - b.exponent), a.exponent);
}

static Real subtract(Real a, Real b) { return add(a, negate(b)); }

static Real multiply(Real a, Real b) {
    return normalize((int32_t)((int64_t)a.mantissa * b.mantissa / (1 << 20)), a.exponent + b.exponent + 20);
}

static Real divide(Real a, Real b) {
    return b.mantissa ? normalize((int32_t)((int64_t)a.mantissa * (1 << 26) / b.mantissa), a.exponent - b.exponent - 26)
                      : a;
}

static Real fused(Real a, Real x, int32_t mantissa, int exponent) {
    return add(multiply(a, x), (Real){mantissa, exponent});
}

static bool is_less(Real a, Real b) { return subtract(a, b).mantissa < 0; }

static Real warm_curve(Real x) {
    Real sum = {-11100000, -36};
    sum = fused(sum, x, 10500000, -29);
    sum = fused(sum, x, -8900000, -25);
    sum = fused(sum, x, 13150000, -19);
    return multiply(sum, x);
}

static Real cold_curve(Real x) {
    return multiply(fused(fused((Real){-9090000, -23}, x, -9780000, -23), x, 13200000, -19), x);
}

static void sense(void) {
    reading = noise(-5000, 20000);
    cold_junction = noise(-10, 60);
}

uint32_t task(void) {
    Real millivolts = divide(from_integer(reading), from_integer(1000));
    millivolts = add(millivolts, divide(from_integer(cold_junction), from_integer(25)));
    Real degrees = is_less(millivolts, from_integer(0)) ? cold_curve(millivolts) : warm_curve(millivolts);
    return (uint32_t)to_integer(multiply(degrees, from_integer(10)));
}
