// Mixes a signal with a sine and a cosine, whose angles need no reduction.
#include "readings.h"

uint32_t task(void) {
    float sum = __kernel_tanf(readings[0] / 6, 0, 1);
    for (int i = 0; i < 16; i++) {
        float angle = (readings[i] - floorf(readings[i])) * 0.78f;
        sum += fabsf(__kernel_sinf(angle, 0, 0)) * readings[15 - i] + copysignf(__kernel_cosf(angle, 0), sum);
    }
    return (int)(100 * sum);
}
