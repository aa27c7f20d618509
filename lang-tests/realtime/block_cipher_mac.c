// Authenticates and encrypts a radio frame with the Speck cipher in CMAC and counter modes.
#include "harness.h"

typedef struct {
    uint32_t x, y;
} Block;
static uint32_t key[4], schedule[27], frame_counter;
static uint8_t frame[32];
static int length;

static uint32_t left(uint32_t v, int n) { return v << n | v >> (32 - n); }

static uint32_t right(uint32_t v, int n) { return left(v, 32 - n); }

static Block round_of(Block b, uint32_t k) {
    b.x = (right(b.x, 8) + b.y) ^ k;
    b.y = left(b.y, 3) ^ b.x;
    return b;
}

static void expand_step(uint32_t *word, int i) {
    Block b = round_of((Block){*word, schedule[i]}, (uint32_t)i);
    *word = b.x;
    schedule[i + 1] = b.y;
}

static void expand(void) {
    uint32_t words[3] = {key[1], key[2], key[3]};
    schedule[0] = key[0];
    for (int i = 0; i < 24; i += 3) {
        expand_step(&words[0], i);
        expand_step(&words[1], i + 1);
        expand_step(&words[2], i + 2);
    }
    expand_step(&words[0], 24);
    expand_step(&words[1], 25);
}

static Block encrypt(Block b) {
    for (int i = 0; i < 27; i += 3)
        b = round_of(round_of(round_of(b, schedule[i]), schedule[i + 1]), schedule[i + 2]);
    return b;
}

static Block differ(Block a, Block b) { return (Block){a.x ^ b.x, a.y ^ b.y}; }

static Block doubled(Block b) { return (Block){b.x << 1 | b.y >> 31, b.y << 1 ^ (b.x >> 31) * 0x1b}; }

static uint32_t padded_byte(int at) { return at < length ? frame[at] : at == length ? 0x80 : 0; }

static uint32_t padded_word(int at) {
    return padded_byte(at) << 24 | padded_byte(at + 1) << 16 | padded_byte(at + 2) << 8 | padded_byte(at + 3);
}

static Block block_at(int at) { return (Block){padded_word(at), padded_word(at + 4)}; }

static Block authenticate(void) {
    Block mask = doubled(encrypt((Block){0, 0})), sum = encrypt((Block){frame_counter, (uint32_t)length});
    int at = 0;
#pragma loopbound min 0 max 3
    for (; at + 8 < length; at += 8)
        sum = encrypt(differ(sum, block_at(at)));
    if (length % 8)
        mask = doubled(mask);
    return encrypt(differ(differ(sum, mask), block_at(at)));
}

static void mask_word(int at, uint32_t stream) {
    for (int i = 0; i < 4; i++)
        frame[at + i] ^= (uint8_t)right(stream, 8 * i + 1);
}

static void conceal(void) {
#pragma loopbound min 1 max 4
    for (int at = 0; at < length; at += 8) {
        Block stream = encrypt((Block){frame_counter, 0x100u + (uint32_t)at});
        mask_word(at, stream.x);
        mask_word(at + 4, stream.y);
    }
}

static void sense(void) {
    for (int i = 0; i < 4; i++)
        key[i] = (uint32_t)noise(0, 1 << 26) * 63;
    length = noise(1, 32);
    for (int i = 0; i < 32; i++)
        frame[i] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    frame_counter++;
    expand();
    Block tag = authenticate();
    conceal();
    return tag.x ^ padded_word(0);
}
