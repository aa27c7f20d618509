// The bytes that each of these routines works on.
#include "harness.h"

static _Alignas(8) char frame[128];

static void sense(void) {
    for (int i = 0; i < 128; i++)
        frame[i] = noise(0, 255);
}
