// Transforms, quantizes and run-length codes one 8 by 8 picture block.
#include "harness.h"

static uint8_t pixels[64], order[64], output[160];
static int32_t block[64], previous_mean;
static int bit_count;

static int32_t fixed(int32_t x, int32_t k) { return (x * k + 128) >> 8; }

static void butterfly(int32_t *a, int32_t *b) {
    int32_t sum = *a + *b;
    *b = *a - *b;
    *a = sum;
}

static void rotate(int32_t *a, int32_t *b, int32_t c, int32_t s) {
    int32_t x = fixed(*a, c) + fixed(*b, s);
    *b = fixed(*b, c) - fixed(*a, s);
    *a = x;
}

static void transform(int32_t *p, int stride) {
    int32_t v[8];
    for (int i = 0; i < 8; i++)
        v[i] = p[i * stride];
    butterfly(&v[0], &v[7]);
    butterfly(&v[1], &v[6]);
    butterfly(&v[2], &v[5]);
    butterfly(&v[3], &v[4]);
    butterfly(&v[0], &v[3]);
    butterfly(&v[1], &v[2]);
    butterfly(&v[0], &v[1]);
    rotate(&v[2], &v[3], 139, 334);
    rotate(&v[4], &v[7], 213, 142);
    rotate(&v[5], &v[6], 251, 50);
    butterfly(&v[4], &v[6]);
    butterfly(&v[7], &v[5]);
    butterfly(&v[7], &v[4]);
    p[0] = v[0];
    p[stride] = v[7];
    p[2 * stride] = v[2];
    p[3 * stride] = fixed(v[5], 362);
    p[4 * stride] = v[1];
    p[5 * stride] = fixed(v[6], 362);
    p[6 * stride] = v[3];
    p[7 * stride] = v[4];
}

static int32_t size_of(int32_t x) { return x < 0 ? -x : x; }

static int32_t step_at(int index) { return 128 + 24 * (index / 8 + index % 8); }

static int32_t quantize(int32_t x, int32_t step) {
    int32_t level = (size_of(x) + step / 2) / step;
    return x < 0 ? -level : level;
}

static void put_bits(uint32_t bits, int count) {
    uint32_t shifted = (bits & ((1u << count) - 1)) << (bit_count & 7);
    output[bit_count >> 3] |= (uint8_t)shifted;
    output[(bit_count >> 3) + 1] = (uint8_t)(shifted >> 8);
    bit_count += count;
}

static int category(int32_t x) {
    int bits = 0;
#pragma loopbound min 0 max 8
    for (x = size_of(x); x; x >>= 1)
        bits++;
    return bits;
}

static void put_level(int32_t level) {
    int bits = category(level);
    put_bits((uint32_t)bits, 4);
    put_bits((uint32_t)(level < 0 ? level - 1 : level), bits);
}

static void code_block(void) {
    int32_t mean = quantize(block[0], step_at(0));
    put_level(mean - previous_mean);
    previous_mean = mean;
    uint32_t run = 0;
    for (int i = 1; i < 64; i++) {
        int32_t level = quantize(block[order[i]], step_at(order[i]));
        if (level) {
            put_bits(run, 6);
            put_level(level);
            run = 0;
        } else
            run++;
    }
    put_bits(63, 6);
}

static void sense(void) {
    int next = 0;
    for (int sum = 0; sum < 15; sum++)
        for (int row = 0; row < 8; row++)
            if (sum - row >= 0 && sum - row < 8)
                order[next++] = (uint8_t)(7 * row + sum);
    for (int i = 0; i < 64; i++)
        pixels[i] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    bit_count = output[0] = 0;
    for (int i = 0; i < 64; i++)
        block[i] = pixels[i] - 128;
    for (int row = 0; row < 8; row++)
        transform(block + 8 * row, 1);
    for (int column = 0; column < 8; column++)
        transform(block + column, 8);
    code_block();
    return (uint32_t)bit_count * 256 + output[5];
}
