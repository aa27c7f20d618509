// A layer's activations, and their level in decibels.
#include "readings.h"

uint32_t task(void) {
    float sum = 0;
    for (int i = 0; i < 8; i++)
        sum += tanhf(readings[i] - 2) + log1pf(readings[i + 8]);
    return (int)roundf(20 * __ieee754_log10f(fabsf(sum) + 1) + scalbnf(cbrtf(sum), 3));
}
