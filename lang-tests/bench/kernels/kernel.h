// What the numeric kernels share. Sizes are read at run time, as a library's are.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int at_run_time(int value) {
    volatile int hidden = value;
    return hidden;
}

static inline uint32_t next_random(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 8;
}

// In [0, 1).
static inline double *random_doubles(int count) {
    double *values = malloc(sizeof *values * (size_t)count);
    for (int i = 0; i < count; i++)
        values[i] = next_random() / 16777216.0;
    return values;
}

static inline int print_sum(const double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    printf("%.9g\n", sum);
    return 0;
}
