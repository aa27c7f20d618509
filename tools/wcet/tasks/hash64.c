// Hashes a frame with XXH64.
#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1
#define XXH_NO_XXH3
#define XXH_FORCE_MEMORY_ACCESS 1
#include <xxhash.h>
#include "harness.h"

static unsigned char frame[250];
static size_t length;

static void sense(void) {
    length = noise(1, 250);
    for (int i = 0; i < 250; i++)
        frame[i] = noise(0, 255);
}

uint32_t task(void) { return (uint32_t)XXH64(frame, length, 7); }
