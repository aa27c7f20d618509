// Protects a short message with a Reed-Solomon code, and corrects up to two wrong bytes in it.
#include "harness.h"

static uint8_t powers[512], logarithms[256], message[11], damage[15];

static uint8_t power(int n) { return powers[n]; }

static int logarithm(uint8_t x) { return logarithms[x]; }

static uint8_t times(uint8_t a, uint8_t b) { return a && b ? power(logarithm(a) + logarithm(b)) : 0; }

static uint8_t divide(uint8_t a, uint8_t b) { return a && b ? power(logarithm(a) + 255 - logarithm(b)) : 0; }

static uint8_t evaluate(const uint8_t *terms, int count, uint8_t x) {
    uint8_t sum = 0;
#pragma loopbound min 2 max 15
    for (int i = 0; i < count; i++)
        sum = times(sum, x) ^ terms[i];
    return sum;
}

static uint8_t minor(uint8_t a, uint8_t b, uint8_t c, uint8_t d) { return times(a, d) ^ times(b, c); }

static void feed(uint8_t *parity, uint8_t byte) {
    uint8_t back = byte ^ parity[0];
    parity[0] = parity[1] ^ times(back, 15);
    parity[1] = parity[2] ^ times(back, 54);
    parity[2] = parity[3] ^ times(back, 120);
    parity[3] = times(back, 64);
}

static void encode(uint8_t *word) {
    memset(word + 11, 0, 4);
    for (int i = 0; i < 11; i++) {
        word[i] = message[i];
        feed(word + 11, message[i]);
    }
}

static void syndromes(const uint8_t *word, uint8_t *s) {
    s[0] = evaluate(word, 15, power(0));
    s[1] = evaluate(word, 15, power(1));
    s[2] = evaluate(word, 15, power(2));
    s[3] = evaluate(word, 15, power(3));
}

static void mend(uint8_t *word, int position, uint8_t error) {
    if (position < 15)
        word[14 - position] ^= error;
}

static void correct_two(uint8_t *word, const uint8_t *s, uint8_t determinant) {
    uint8_t locator[3] = {1, divide(minor(s[0], s[1], s[2], s[3]), determinant),
                          divide(minor(s[1], s[2], s[2], s[3]), determinant)};
    for (int position = 0; position < 15; position++) {
        uint8_t x = power(position);
        if (!evaluate(locator, 3, x))
            mend(word, position, divide(s[1] ^ times(s[0], x ^ locator[1]), locator[1]));
    }
}

static void correct(uint8_t *word) {
    uint8_t s[4];
    syndromes(word, s);
    uint8_t determinant = minor(s[0], s[1], s[1], s[2]);
    if (determinant)
        correct_two(word, s, determinant);
    else if (s[0])
        mend(word, logarithm(divide(s[1], s[0])), s[0]);
}

static void sense(void) {
    unsigned x = 1;
    for (int i = 0; i < 510; i++) {
        powers[i] = (uint8_t)x;
        logarithms[x] = (uint8_t)(i % 255);
        x = x << 1 ^ (x >> 7) * 0x11d;
    }
    for (int i = 0; i < 11; i++)
        message[i] = (uint8_t)noise(0, 255);
    memset(damage, 0, 15);
    for (int i = 0; i < 2; i++)
        damage[noise(0, 14)] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    uint8_t word[15];
    encode(word);
    for (int i = 0; i < 15; i++)
        word[i] ^= damage[i];
    correct(word);
    return evaluate(word, 11, 2) * 256u + evaluate(message, 11, 2);
}
