// A trimmed mean by insertion sort, whose triangular loop a flow restriction bounds.
#include "harness.h"

static int samples[12];

static bool is_above(int a, int b) { return a > b; }

static void insert(int count) {
    int value = samples[count], i = count;
#pragma loopbound min 0 max 11
    for (; i > 0 && is_above(samples[i - 1], value); i--) {
#pragma marker move
        samples[i] = samples[i - 1];
    }
    samples[i] = value;
}

static int mean(int first, int count) {
    int sum = 0;
#pragma loopbound min 2 max 8
    for (int i = 0; i < count; i++)
        sum += samples[first + i];
    return sum / count;
}

static void sense(void) {
    for (int i = 0; i < 12; i++)
        samples[i] = noise(0, 1023);
}

uint32_t task(void) {
#pragma marker start
    for (int i = 1; i < 12; i++)
        insert(i);
#pragma flowrestriction 1 * move <= 66 * start
    return (uint32_t)(mean(2, 8) + mean(5, 2));
}
