// MD5's compression function, written out step by step as firmware has it. Single path.
#include "harness.h"

static uint32_t words[16], sines[64], state[4];

static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

static uint32_t finish(uint32_t sum, uint32_t b, int word, int index, int bits) {
    return b + rotate(sum + words[word] + sines[index], bits);
}

static uint32_t first(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int index, int bits) {
    return finish(a + ((b & c) | (~b & d)), b, index & 15, index, bits);
}

static uint32_t second(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int index, int bits) {
    return finish(a + ((b & d) | (c & ~d)), b, (5 * index + 1) & 15, index, bits);
}

static uint32_t third(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int index, int bits) {
    return finish(a + (b ^ c ^ d), b, (3 * index + 5) & 15, index, bits);
}

static uint32_t fourth(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int index, int bits) {
    return finish(a + (c ^ (b | ~d)), b, 7 * index & 15, index, bits);
}

static void compress(void) {
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    a = first(a, b, c, d, 0, 7);
    d = first(d, a, b, c, 1, 12);
    c = first(c, d, a, b, 2, 17);
    b = first(b, c, d, a, 3, 22);
    a = first(a, b, c, d, 4, 7);
    d = first(d, a, b, c, 5, 12);
    c = first(c, d, a, b, 6, 17);
    b = first(b, c, d, a, 7, 22);
    a = first(a, b, c, d, 8, 7);
    d = first(d, a, b, c, 9, 12);
    c = first(c, d, a, b, 10, 17);
    b = first(b, c, d, a, 11, 22);
    a = first(a, b, c, d, 12, 7);
    d = first(d, a, b, c, 13, 12);
    c = first(c, d, a, b, 14, 17);
    b = first(b, c, d, a, 15, 22);
    a = second(a, b, c, d, 16, 5);
    d = second(d, a, b, c, 17, 9);
    c = second(c, d, a, b, 18, 14);
    b = second(b, c, d, a, 19, 20);
    a = second(a, b, c, d, 20, 5);
    d = second(d, a, b, c, 21, 9);
    c = second(c, d, a, b, 22, 14);
    b = second(b, c, d, a, 23, 20);
    a = second(a, b, c, d, 24, 5);
    d = second(d, a, b, c, 25, 9);
    c = second(c, d, a, b, 26, 14);
    b = second(b, c, d, a, 27, 20);
    a = second(a, b, c, d, 28, 5);
    d = second(d, a, b, c, 29, 9);
    c = second(c, d, a, b, 30, 14);
    b = second(b, c, d, a, 31, 20);
    a = third(a, b, c, d, 32, 4);
    d = third(d, a, b, c, 33, 11);
    c = third(c, d, a, b, 34, 16);
    b = third(b, c, d, a, 35, 23);
    a = third(a, b, c, d, 36, 4);
    d = third(d, a, b, c, 37, 11);
    c = third(c, d, a, b, 38, 16);
    b = third(b, c, d, a, 39, 23);
    a = third(a, b, c, d, 40, 4);
    d = third(d, a, b, c, 41, 11);
    c = third(c, d, a, b, 42, 16);
    b = third(b, c, d, a, 43, 23);
    a = third(a, b, c, d, 44, 4);
    d = third(d, a, b, c, 45, 11);
    c = third(c, d, a, b, 46, 16);
    b = third(b, c, d, a, 47, 23);
    a = fourth(a, b, c, d, 48, 6);
    d = fourth(d, a, b, c, 49, 10);
    c = fourth(c, d, a, b, 50, 15);
    b = fourth(b, c, d, a, 51, 21);
    a = fourth(a, b, c, d, 52, 6);
    d = fourth(d, a, b, c, 53, 10);
    c = fourth(c, d, a, b, 54, 15);
    b = fourth(b, c, d, a, 55, 21);
    a = fourth(a, b, c, d, 56, 6);
    d = fourth(d, a, b, c, 57, 10);
    c = fourth(c, d, a, b, 58, 15);
    b = fourth(b, c, d, a, 59, 21);
    a = fourth(a, b, c, d, 60, 6);
    d = fourth(d, a, b, c, 61, 10);
    c = fourth(c, d, a, b, 62, 15);
    b = fourth(b, c, d, a, 63, 21);
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

static void sense(void) {
    for (int i = 0; i < 64; i++)
        sines[i] = 0xd76aa478u * (uint32_t)(i + 1);
    for (int i = 0; i < 16; i++)
        words[i] = (uint32_t)noise(0, 1 << 20);
}

uint32_t task(void) {
    compress();
    return state[0];
}
