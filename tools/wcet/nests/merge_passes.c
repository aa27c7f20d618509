// A bottom-up merge sort of N readings, by pointers, between two buffers. It has no flow facts.
#include "harness.h"

#ifndef N
#define N 300
#endif

static short first[N], second[N];

static int least(int a, int b) { return a < b ? a : b; }

static void sense(void) {
    for (int i = 0; i < N; i++)
        first[i] = (short)noise(-30000, 30000);
}

uint32_t task(void) {
    short *from = first, *to = second;
    for (int width = 1; width < N; width *= 2) {
        for (int low = 0; low < N; low += 2 * width) {
            const short *left = from + low, *middle = from + least(low + width, N), *right = middle;
            const short *end = from + least(low + 2 * width, N);
            short *out = to + low;
            while (left < middle && right < end)
                *out++ = *right < *left ? *right++ : *left++;
            while (left < middle)
                *out++ = *left++;
            while (right < end)
                *out++ = *right++;
        }
        short *done = to;
        to = from;
        from = done;
    }
    return (uint32_t)from[N / 2];
}
