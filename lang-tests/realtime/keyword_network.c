// A quantized neural network that spots a keyword: two convolutions and two dense layers.
#include "harness.h"

static int8_t features[32], weights[512];
static int16_t biases[32];
static int votes[4];

static int requantize(int32_t sum, int shift) { return (sum + (1 << (shift - 1))) >> shift; }

static int8_t squash(int x, int floor) { return (int8_t)(x < floor ? floor : x > 127 ? 127 : x); }

static int32_t product(int8_t a, int8_t b) { return a * b; }

static int32_t dot(const int8_t *a, const int8_t *b, int length) {
    int32_t sum = 0;
#pragma loopbound min 3 max 14
    for (int i = 0; i < length; i++)
        sum += product(a[i], b[i]);
    return sum;
}

static int8_t neuron(const int8_t *in, int first_weight, int length, int unit, int floor) {
    return squash(requantize(dot(in, weights + first_weight, length) + biases[unit], 6), floor);
}

static void convolve(int8_t *out, const int8_t *in, int count, int width, int unit) {
#pragma loopbound min 7 max 28
    for (int i = 0; i < count; i++)
        out[i] = neuron(in + i, 8 * unit, width, unit, 0);
}

static int8_t bigger(int8_t a, int8_t b) { return a > b ? a : b; }

static void pool(int8_t *out, const int8_t *in, int count) {
#pragma loopbound min 7 max 14
    for (int i = 0; i < count; i++)
        out[i] = bigger(in[2 * i], in[2 * i + 1]);
}

static void merge(int8_t *out, const int8_t *other, int count) {
#pragma loopbound min 7 max 14
    for (int i = 0; i < count; i++)
        out[i] = squash(requantize(out[i] + other[i], 1), 0);
}

static void dense(int8_t *out, int outputs, const int8_t *in, int inputs, int unit, int floor) {
#pragma loopbound min 4 max 8
    for (int i = 0; i < outputs; i++)
        out[i] = neuron(in, 16 * (unit + i), inputs, unit + i, floor);
}

static void centre(int8_t *values, int count) {
    int sum = 0;
#pragma loopbound min 8 max 32
    for (int i = 0; i < count; i++)
        sum += values[i];
#pragma loopbound min 8 max 32
    for (int i = 0; i < count; i++)
        values[i] = squash(values[i] - sum / count, -127);
}

static int confidence(const int8_t *scores, int index) {
    return scores[index] - bigger(bigger(scores[(index + 1) & 3], scores[(index + 2) & 3]), scores[(index + 3) & 3]);
}

static void tally(int index, const int8_t *scores) {
    votes[index] = requantize(votes[index] * 3 + confidence(scores, index), 2);
}

static void sense(void) {
    for (int i = 0; i < 32; i++) {
        features[i] = (int8_t)noise(-100, 100);
        biases[i] = (int16_t)noise(-500, 500);
    }
    for (int i = 0; i < 512; i++)
        weights[i] = (int8_t)noise(-40, 40);
}

uint32_t task(void) {
    int8_t wide[28], first[14], second[14], joined[14], hidden[8], scores[4];
    centre(features, 32);
    convolve(wide, features, 28, 5, 0);
    pool(first, wide, 14);
    convolve(wide, features + 1, 28, 3, 1);
    pool(second, wide, 14);
    merge(first, second, 14);
    convolve(joined, first, 7, 8, 2);
    pool(joined + 7, second, 7);
    dense(hidden, 8, joined, 14, 4, 0);
    centre(hidden, 8);
    dense(scores, 4, hidden, 8, 12, -127);
    tally(0, scores);
    tally(1, scores);
    tally(2, scores);
    tally(3, scores);
    return (uint32_t)(votes[0] + 3 * votes[1] + 5 * votes[2] + 7 * votes[3]);
}
