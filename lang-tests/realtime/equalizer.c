// A five-band stereo equalizer of fixed-point biquads, with a limiter and level meters.
#include "harness.h"

typedef struct {
    int32_t b0, b1, b2, a1, a2;
} Band;
typedef struct {
    int32_t x1, x2, y1, y2;
} History;
static const Band BANDS[5] = {{16500, -32000, 15600, -32010, 15700},
                              {16600, -30900, 14700, -30900, 14900},
                              {16100, -27000, 13200, -27000, 12900},
                              {17000, -15000, 8100, -15000, 8700},
                              {15400, 4000, 3900, 4000, 2900}};
static History history[2][5];
static int16_t samples[2][16];
static int32_t gain = 12000, peaks[2], offsets[2];

static int32_t saturate(int32_t value, int bits) {
    int32_t most = (1 << (bits - 1)) - 1;
    return value > most ? most : value < -most ? -most : value;
}

static int32_t multiply(int32_t a, int32_t b) { return (int32_t)((int64_t)a * b >> 14); }

static int32_t magnitude(int32_t value) { return value < 0 ? -value : value; }

static int32_t larger(int32_t a, int32_t b) { return a > b ? a : b; }

static void remember(History *h, int32_t x, int32_t y) {
    h->x2 = h->x1;
    h->x1 = x;
    h->y2 = h->y1;
    h->y1 = y;
}

static int32_t biquad(const Band *band, History *h, int32_t x) {
    int32_t y = multiply(band->b0, x) + multiply(band->b1, h->x1) + multiply(band->b2, h->x2);
    y = saturate(y - multiply(band->a1, h->y1) - multiply(band->a2, h->y2), 20);
    remember(h, x, y);
    return y;
}

static int32_t remove_offset(int channel, int32_t x) {
    offsets[channel] += multiply(x - offsets[channel], 40);
    return saturate(x - offsets[channel], 17);
}

static int32_t filter(int channel, int32_t x) {
    History *h = history[channel];
    x = remove_offset(channel, x);
    x = biquad(&BANDS[0], &h[0], x);
    x = biquad(&BANDS[1], &h[1], x);
    x = biquad(&BANDS[2], &h[2], x);
    x = biquad(&BANDS[3], &h[3], x);
    return biquad(&BANDS[4], &h[4], x);
}

static void limit(int32_t left, int32_t right) {
    int32_t level = multiply(larger(magnitude(left), magnitude(right)), gain);
    if (level > 30000)
        gain = larger(multiply(gain, 15000), 500);
    else
        gain = saturate(gain + multiply(16384 - gain, 30), 16);
}

static void meter(int channel, int32_t value) {
    peaks[channel] = larger(multiply(peaks[channel], 16300), magnitude(value));
}

static int bars(int32_t level) {
    int count = 0;
#pragma loopbound min 0 max 16
    while (level > 0) {
        level >>= 1;
        count++;
    }
    return count;
}

static void widen(int32_t *left, int32_t *right) {
    int32_t side = multiply(*left - *right, 3000);
    *left = saturate(*left + side, 20);
    *right = saturate(*right - side, 20);
}

static void sense(void) {
    for (int c = 0; c < 2; c++)
        for (int i = 0; i < 16; i++)
            samples[c][i] = (int16_t)noise(-32000, 32000);
}

uint32_t task(void) {
    for (int i = 0; i < 16; i++) {
        int32_t left = filter(0, samples[0][i]), right = filter(1, samples[1][i]);
        widen(&left, &right);
        limit(left, right);
        samples[0][i] = (int16_t)saturate(multiply(left, gain), 16);
        samples[1][i] = (int16_t)saturate(multiply(right, gain), 16);
        meter(0, samples[0][i]);
        meter(1, samples[1][i]);
    }
    return (uint32_t)(bars(peaks[0]) * 32 + bars(peaks[1]) + samples[0][15]);
}
