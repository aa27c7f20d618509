// A recursive merge sort of N readings. It has no flow facts.
#include "harness.h"

#ifndef N
#define N 256
#endif

static int readings[N], merged[N];

static void merge(int low, int middle, int high) {
    int i = low, j = middle, k = low;
    while (i < middle && j < high) {
        if (readings[i] <= readings[j])
            merged[k++] = readings[i++];
        else
            merged[k++] = readings[j++];
    }
    while (i < middle)
        merged[k++] = readings[i++];
    while (j < high)
        merged[k++] = readings[j++];
    memcpy(readings + low, merged + low, (size_t)(high - low) * sizeof *merged);
}

static void sort(int low, int high) {
    if (high - low < 2)
        return;
    int middle = low + (high - low) / 2;
    sort(low, middle);
    sort(middle, high);
    merge(low, middle, high);
}

static void sense(void) {
    for (int i = 0; i < N; i++)
        readings[i] = noise(-30000, 30000);
}

uint32_t task(void) {
    sort(0, N);
    return (uint32_t)readings[N / 2];
}
