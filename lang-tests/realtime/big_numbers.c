// Modular arithmetic on 128-bit numbers of 16-bit limbs, as in a secure boot check. Single path.
#include "harness.h"

typedef uint16_t Number[8];
static Number modulus = {0xff61, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff}, x, y, z;

static uint16_t low(uint32_t wide) { return (uint16_t)wide; }

static uint32_t high(uint32_t wide) { return wide >> 16; }

static uint32_t multiply_add(uint16_t a, uint16_t b, uint16_t c, uint32_t carry) { return (uint32_t)a * b + c + carry; }

static void pick(Number out, const Number other, uint32_t wanted) {
    uint16_t mask = low(0u - wanted);
    for (int i = 0; i < 8; i++)
        out[i] ^= (out[i] ^ other[i]) & mask;
}

static uint32_t add_raw(Number out, const Number a, const Number b) {
    uint32_t sum = 0;
    for (int i = 0; i < 8; i++) {
        sum = high(sum) + a[i] + b[i];
        out[i] = low(sum);
    }
    return high(sum);
}

static uint32_t subtract_raw(Number out, const Number a, const Number b) {
    uint32_t rest = 0;
    for (int i = 0; i < 8; i++) {
        rest = (uint32_t)a[i] - b[i] - (high(rest) & 1);
        out[i] = low(rest);
    }
    return high(rest) & 1;
}

static void settle(Number a, uint32_t carry) {
    Number less;
    pick(a, less, carry | (subtract_raw(less, a, modulus) ^ 1));
}

static void add(Number out, const Number a, const Number b) { settle(out, add_raw(out, a, b)); }

static void subtract(Number out, const Number a, const Number b) {
    Number more;
    uint32_t borrow = subtract_raw(out, a, b);
    add_raw(more, out, modulus);
    pick(out, more, borrow);
}

static uint16_t add_row(uint16_t *out, const uint16_t *a, uint16_t factor) {
    uint32_t sum = 0;
    for (int i = 0; i < 8; i++) {
        sum = multiply_add(a[i], factor, out[i], high(sum));
        out[i] = low(sum);
    }
    return low(high(sum));
}

static void multiply(Number out, const Number a, const Number b) {
    uint16_t wide[16] = {0};
    for (int i = 0; i < 8; i++)
        wide[i + 8] = add_row(wide + i, a, b[i]);
    Number excess = {add_row(wide, wide + 8, 159)};
    uint32_t carry = add_row(wide, excess, 159);
    memcpy(out, wide, sizeof(Number));
    settle(out, carry);
}

static void square(Number out, const Number a) { multiply(out, a, a); }

static void double_point(void) {
    Number a, b, c, d;
    square(a, x);
    square(b, y);
    add(c, x, y);
    square(c, c);
    subtract(c, c, a);
    subtract(c, c, b);
    square(d, z);
    add(d, d, d);
    add(y, a, b);
    subtract(b, b, a);
    subtract(d, d, b);
    multiply(x, c, d);
    multiply(y, y, b);
    multiply(z, b, d);
}

static void sense(void) {
    for (int i = 0; i < 8; i++) {
        x[i] = (uint16_t)noise(0, 65000);
        y[i] = (uint16_t)noise(0, 65000);
        z[i] = (uint16_t)noise(0, 65000);
    }
}

uint32_t task(void) {
    double_point();
    return multiply_add(x[0], y[1], z[2], 0);
}
