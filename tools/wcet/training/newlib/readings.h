// The numbers that each of these routines works on.
#include "fdlibm.h"
#include "harness.h"

static float readings[16];

static void sense(void) {
    for (int i = 0; i < 16; i++)
        readings[i] = noise(1, 999) / 250.0f;
}
