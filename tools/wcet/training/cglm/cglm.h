// cglm as a processor without vector registers gets it, with its inlining left to the compiler.
#undef __SSE__
#undef __SSE2__
#include <cglm/common.h>
#undef CGLM_INLINE
#define CGLM_INLINE static inline
#include <cglm/cglm.h>
#include "harness.h"

static float readings[24];

static void sense(void) {
    for (int i = 0; i < 24; i++)
        readings[i] = noise(-999, 999) / 500.0f + 0.001f;
}
