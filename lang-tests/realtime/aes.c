// AES-128 in counter mode on one block, with its key schedule. Single path.
#include "harness.h"

static uint8_t box[256], key[16], counter[16], message[16];

static uint8_t twice(uint8_t x) { return (uint8_t)(x << 1 ^ (x >> 7) * 0x1b); }

static uint8_t thrice(uint8_t x) { return twice(x) ^ x; }

static uint8_t substitute(uint8_t x) { return box[x]; }

static void combine(uint8_t *to, const uint8_t *from) {
    for (int i = 0; i < 16; i++)
        to[i] ^= from[i];
}

static void substitute_all(uint8_t *s) {
    for (int i = 0; i < 16; i++)
        s[i] = substitute(s[i]);
}

static void exchange(uint8_t *s, int a, int b) {
    uint8_t kept = s[a];
    s[a] = s[b];
    s[b] = kept;
}

static void shift_rows(uint8_t *s) {
    exchange(s, 1, 5);
    exchange(s, 5, 9);
    exchange(s, 9, 13);
    exchange(s, 2, 10);
    exchange(s, 6, 14);
    exchange(s, 15, 11);
    exchange(s, 11, 7);
    exchange(s, 7, 3);
}

static void mix_column(uint8_t *c) {
    uint8_t a = c[0], b = c[1], d = c[2], e = c[3];
    c[0] = twice(a) ^ thrice(b) ^ d ^ e;
    c[1] = a ^ twice(b) ^ thrice(d) ^ e;
    c[2] = a ^ b ^ twice(d) ^ thrice(e);
    c[3] = thrice(a) ^ b ^ d ^ twice(e);
}

static void mix_columns(uint8_t *s) {
    mix_column(s);
    mix_column(s + 4);
    mix_column(s + 8);
    mix_column(s + 12);
}

static void chain_word(uint8_t *k, int at) {
    for (int i = 0; i < 4; i++)
        k[at + i] ^= k[at + i - 4];
}

static uint8_t next_key(uint8_t *k, uint8_t constant) {
    k[0] ^= substitute(k[13]) ^ constant;
    k[1] ^= substitute(k[14]);
    k[2] ^= substitute(k[15]);
    k[3] ^= substitute(k[12]);
    chain_word(k, 4);
    chain_word(k, 8);
    chain_word(k, 12);
    return twice(constant);
}

static void encrypt(uint8_t *s) {
    uint8_t k[16], constant = 1;
    memcpy(k, key, 16);
    combine(s, k);
    for (int round = 0; round < 9; round++) {
        substitute_all(s);
        shift_rows(s);
        mix_columns(s);
        constant = next_key(k, constant);
        combine(s, k);
    }
    substitute_all(s);
    shift_rows(s);
    next_key(k, constant);
    combine(s, k);
}

static void increment(uint8_t *number) {
    unsigned carry = 1;
    for (int i = 15; i >= 0; i--) {
        carry += number[i];
        number[i] = (uint8_t)carry;
        carry >>= 8;
    }
}

static void fill_box(void) {
    uint8_t powers[255], x = 1;
    for (int i = 0; i < 255; i++) {
        powers[i] = x;
        x = thrice(x);
    }
    box[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        unsigned y = powers[(255 - i) % 255];
        y ^= y << 1 ^ y << 2 ^ y << 3 ^ y << 4;
        box[powers[i]] = (uint8_t)(y ^ y >> 8 ^ 0x63);
    }
}

static void sense(void) {
    if (!box[0])
        fill_box();
    for (int i = 0; i < 16; i++) {
        key[i] = (uint8_t)noise(0, 255);
        message[i] = (uint8_t)noise(0, 255);
    }
}

uint32_t task(void) {
    uint8_t stream[16];
    memcpy(stream, counter, 16);
    encrypt(stream);
    combine(message, stream);
    increment(counter);
    return message[0] * 256u + message[15];
}
