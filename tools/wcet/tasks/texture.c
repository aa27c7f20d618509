// Compresses one block of a texture, with stb_dxt.
#define STB_DXT_IMPLEMENTATION
#include <string.h>
#include <stb/stb_dxt.h>
#include "harness.h"

static unsigned char block[64], packed[16];

static void sense(void) {
    for (int i = 0; i < 64; i++)
        block[i] = noise(0, 255);
}

uint32_t task(void) {
    stb_compress_dxt_block(packed, block, 1, STB_DXT_HIGHQUAL);
    return packed[3] + packed[12];
}
