// Turns vectors into their angles and lengths.
#include "readings.h"

uint32_t task(void) {
    float sum = __ieee754_asinf(readings[15] / 4);
    for (int i = 0; i < 6; i++)
        sum += __ieee754_atan2f(readings[i] - 2, readings[i + 6] - 2) * __ieee754_hypotf(readings[i], readings[i + 6]);
    return (int)(100 * sum);
}
