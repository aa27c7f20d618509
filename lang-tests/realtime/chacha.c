// The ChaCha20 stream cipher on one packet. Single path.
#include "harness.h"

static uint8_t key[32], nonce[12], packet[128];

static uint32_t rotate(uint32_t value, int bits) { return value << bits | value >> (32 - bits); }

static uint32_t load_half(const uint8_t *bytes) { return bytes[0] | (uint32_t)bytes[1] << 8; }

static uint32_t load_word(const uint8_t *bytes) { return load_half(bytes) | load_half(bytes + 2) << 16; }

static void store_half(uint8_t *bytes, uint32_t value) {
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
}

static void store_word(uint8_t *bytes, uint32_t value) {
    store_half(bytes, value);
    store_half(bytes + 2, value >> 16);
}

static void mix(uint32_t *x, int a, int b, int d, int bits) {
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], bits);
}

static void quarter(uint32_t *x, int a, int b, int c, int d) {
    mix(x, a, b, d, 16);
    mix(x, c, d, b, 12);
    mix(x, a, b, d, 8);
    mix(x, c, d, b, 7);
}

static void columns(uint32_t *x) {
    quarter(x, 0, 4, 8, 12);
    quarter(x, 1, 5, 9, 13);
    quarter(x, 2, 6, 10, 14);
    quarter(x, 3, 7, 11, 15);
}

static void diagonals(uint32_t *x) {
    quarter(x, 0, 5, 10, 15);
    quarter(x, 1, 6, 11, 12);
    quarter(x, 2, 7, 8, 13);
    quarter(x, 3, 4, 9, 14);
}

static void set_up(uint32_t *x, uint32_t counter) {
    const uint8_t *text = (const uint8_t *)"expand 32-byte k";
    for (int i = 0; i < 4; i++) {
        x[i] = load_word(text + 4 * i);
        x[4 + i] = load_word(key + 4 * i);
        x[8 + i] = load_word(key + 16 + 4 * i);
    }
    x[12] = counter;
    x[13] = load_word(nonce);
    x[14] = load_word(nonce + 4);
    x[15] = load_word(nonce + 8);
}

static void encrypt_block(uint8_t *block, uint32_t counter) {
    uint32_t start[16], x[16];
    set_up(start, counter);
    memcpy(x, start, sizeof x);
    for (int round = 0; round < 10; round++) {
        columns(x);
        diagonals(x);
    }
    for (int i = 0; i < 16; i++)
        store_word(block + 4 * i, load_word(block + 4 * i) ^ (x[i] + start[i]));
}

static void next_nonce(void) { store_word(nonce, load_word(nonce) + 1); }

static void sense(void) {
    for (int i = 0; i < 32; i++)
        key[i] = (uint8_t)noise(0, 255);
    for (int i = 0; i < 128; i++)
        packet[i] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    encrypt_block(packet, 1);
    encrypt_block(packet + 64, 2);
    next_nonce();
    return load_word(packet) ^ rotate(load_word(packet + 124), 5);
}
