// Compares the names of firmware images by their versions.
#include <lib/filevercmp.c>
#include "harness.h"

static char names[3][24];

static void sense(void) {
    for (int i = 0; i < 3; i++)
        snprintf(names[i], sizeof names[i], "pump-%d.%03d~rc%d.bin", noise(1, 2), noise(8, 10), noise(1, 9));
}

uint32_t task(void) { return filenvercmp(names[0], 18, names[1], 18) + 2 * filenvercmp(names[1], 18, names[2], 18); }
