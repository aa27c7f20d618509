// Encodes stereo speech as four-bit adaptive differences, and decodes it again to watch the error.
#include "harness.h"

typedef struct {
    int32_t predicted, step;
} Coder;
static const int16_t GROWTH[8] = {230, 230, 230, 230, 307, 409, 512, 614};
static Coder encoders[2] = {{0, 127}, {0, 127}}, decoders[2] = {{0, 127}, {0, 127}};
static int16_t speech[32][2];
static uint8_t stream[44];
static int32_t emphasis[2], worst_error;

static int32_t bound(int32_t x, int32_t low, int32_t high) {
    if (x < low)
        return low;
    return x > high ? high : x;
}

static int32_t absolute(int32_t x) { return x < 0 ? -x : x; }

static int32_t expand(const Coder *c, int code) {
    int32_t size = (2 * (code & 7) + 1) * c->step / 8;
    return code & 8 ? -size : size;
}

static void adapt(Coder *c, int code) { c->step = bound(c->step * GROWTH[code & 7] >> 8, 127, 24576); }

static int32_t decode(Coder *c, int code) {
    c->predicted = bound(c->predicted + expand(c, code), -32768, 32767);
    adapt(c, code);
    return c->predicted;
}

static int compare_bit(int32_t *rest, int32_t threshold) {
    if (*rest < threshold)
        return 0;
    *rest -= threshold;
    return 1;
}

static int quantize(int32_t difference, int32_t step) {
    int32_t rest = absolute(difference);
    int code = compare_bit(&rest, step) << 2;
    code |= compare_bit(&rest, step / 2) << 1;
    code |= compare_bit(&rest, step / 4);
    return code | (difference < 0) << 3;
}

static int encode(Coder *c, int32_t sample) {
    int code = quantize(sample - c->predicted, c->step);
    decode(c, code);
    return code;
}

static int32_t emphasize(int channel, int32_t sample) {
    int32_t out = sample - emphasis[channel] * 3 / 8;
    emphasis[channel] = sample;
    return bound(out, -32768, 32767);
}

static uint8_t pack(int high, int low) { return (uint8_t)(high << 4 | low); }

static int nibble(uint8_t byte, int which) { return byte >> 4 * which & 15; }

static void put_word(uint8_t *p, int32_t x) {
    p[0] = (uint8_t)x;
    p[1] = (uint8_t)(x >> 8);
}

static int32_t get_word(const uint8_t *p) { return (int16_t)(p[0] | p[1] << 8); }

static void save(uint8_t *p, const Coder *c) {
    put_word(p, c->predicted);
    put_word(p + 2, c->step);
}

static void restore(Coder *c, const uint8_t *p) {
    c->predicted = get_word(p);
    c->step = bound(get_word(p + 2), 127, 24576);
}

static void watch(int32_t heard, int32_t spoken) { worst_error = bound(absolute(heard - spoken), worst_error, 65535); }

static void sense(void) {
    for (int i = 0; i < 32; i++)
        for (int c = 0; c < 2; c++)
            speech[i][c] = (int16_t)noise(-30000, 30000);
}

uint32_t task(void) {
    worst_error = 0;
    save(stream, &encoders[0]);
    save(stream + 4, &encoders[1]);
    for (int i = 0; i < 32; i++)
        stream[12 + i] =
            pack(encode(&encoders[1], emphasize(1, speech[i][1])), encode(&encoders[0], emphasize(0, speech[i][0])));
    restore(&decoders[0], stream);
    restore(&decoders[1], stream + 4);
    for (int i = 0; i < 32; i++) {
        watch(decode(&decoders[0], nibble(stream[12 + i], 0)), speech[i][0]);
        watch(decode(&decoders[1], nibble(stream[12 + i], 1)), speech[i][1]);
    }
    put_word(stream + 8, worst_error);
    return (uint32_t)get_word(stream + 8) + stream[20];
}
