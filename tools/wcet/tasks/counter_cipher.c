// Draws random words with Philox, from Random123.
#define R123_FORCE_INLINE(declaration) declaration
#include <Random123/philox.h>
#include "harness.h"

static philox4x32_key_t key;

static void sense(void) { key.v[0] = noise(0, 99999); }

uint32_t task(void) {
    uint32_t sum = philox2x32_R(10, (philox2x32_ctr_t){{1, 2}}, (philox2x32_key_t){{key.v[0]}}).v[0];
    for (uint32_t i = 0; i < 16; i++)
        sum += philox4x32_R(10, (philox4x32_ctr_t){{i, sum}}, key).v[1];
    return sum;
}
