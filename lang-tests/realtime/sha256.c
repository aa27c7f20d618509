// A keyed digest of a firmware block, built on SHA-256's compression function. Single path.
#include "harness.h"

static uint32_t constants[64], digest[8];
static uint8_t block[64], secret[64];

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

static uint32_t choose(uint32_t x, uint32_t y, uint32_t z) { return z ^ (x & (y ^ z)); }

static uint32_t majority(uint32_t x, uint32_t y, uint32_t z) { return (x & y) | (z & (x | y)); }

static uint32_t big_sigma0(uint32_t x) { return rotate(x, 2) ^ rotate(x, 13) ^ rotate(x, 22); }

static uint32_t big_sigma1(uint32_t x) { return rotate(x, 6) ^ rotate(x, 11) ^ rotate(x, 25); }

static uint32_t small_sigma0(uint32_t x) { return rotate(x, 7) ^ rotate(x, 18) ^ x >> 3; }

static uint32_t small_sigma1(uint32_t x) { return rotate(x, 17) ^ rotate(x, 19) ^ x >> 10; }

static uint32_t big_endian(const uint8_t *p) {
    return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

static void put_big_endian(uint8_t *p, uint32_t x) {
    for (int i = 0; i < 4; i++)
        p[i] = (uint8_t)(x >> (24 - 8 * i));
}

static uint32_t *word(uint32_t *v, int turn, int index) { return &v[(index - turn) & 7]; }

static void step(uint32_t *v, int turn, uint32_t input) {
    uint32_t e = *word(v, turn, 4), a = *word(v, turn, 0);
    uint32_t sum = *word(v, turn, 7) + big_sigma1(e) + choose(e, *word(v, turn, 5), *word(v, turn, 6)) + input;
    *word(v, turn, 3) += sum;
    *word(v, turn, 7) = sum + big_sigma0(a) + majority(a, *word(v, turn, 1), *word(v, turn, 2));
}

static void schedule(uint32_t *w, const uint8_t *bytes) {
    for (int i = 0; i < 16; i++)
        w[i] = big_endian(bytes + 4 * i);
    for (int i = 16; i < 64; i++)
        w[i] = small_sigma1(w[i - 2]) + w[i - 7] + small_sigma0(w[i - 15]) + w[i - 16];
}

static void compress(const uint8_t *bytes) {
    uint32_t w[64], v[8];
    schedule(w, bytes);
    memcpy(v, digest, sizeof v);
    for (int i = 0; i < 64; i += 8) {
        const uint32_t *k = constants + i, *m = w + i;
        step(v, 0, k[0] + m[0]);
        step(v, 1, k[1] + m[1]);
        step(v, 2, k[2] + m[2]);
        step(v, 3, k[3] + m[3]);
        step(v, 4, k[4] + m[4]);
        step(v, 5, k[5] + m[5]);
        step(v, 6, k[6] + m[6]);
        step(v, 7, k[7] + m[7]);
    }
    for (int i = 0; i < 8; i++)
        digest[i] += v[i];
}

static void begin(uint8_t pad) {
    uint8_t padded[64];
    for (int i = 0; i < 8; i++)
        digest[i] = rotate(constants[i], 9);
    for (int i = 0; i < 64; i++)
        padded[i] = secret[i] ^ pad;
    compress(padded);
}

static void finish(uint8_t *out) {
    memset(out, 0, 64);
    for (int i = 0; i < 8; i++)
        put_big_endian(out + 4 * i, digest[i]);
    out[32] = 0x80;
    put_big_endian(out + 60, 768);
}

static void sense(void) {
    for (int i = 0; i < 64; i++) {
        constants[i] = 0x428a2f98u * (uint32_t)(2 * i + 1);
        block[i] = (uint8_t)noise(0, 255);
        secret[i] = (uint8_t)noise(0, 255);
    }
}

uint32_t task(void) {
    uint8_t inner[64];
    begin(0x36);
    compress(block);
    finish(inner);
    begin(0x5c);
    compress(inner);
    return digest[0];
}
