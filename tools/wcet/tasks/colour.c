// Converts a row of pixels to linear light and back, with stb_image_resize.
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_STATIC
#include <stb/stb_image_resize.h>
#include "harness.h"

static unsigned char row[32];

static void sense(void) {
    for (int i = 0; i < 32; i++)
        row[i] = noise(0, 255);
}

uint32_t task(void) {
    uint32_t sum = 0;
    for (int i = 0; i < 32; i++) {
        float light = 0;
        for (int tap = -2; tap <= 2; tap++)
            light += stbir__srgb_uchar_to_linear_float[row[stbir__edge_wrap(STBIR_EDGE_REFLECT, i + tap, 32)]] *
                     stbir__filter_mitchell(tap * 0.9f, 1);
        sum += stbir__linear_to_srgb_uchar(stbir__saturate(light));
    }
    return sum;
}
