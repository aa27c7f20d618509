// Turns one block of a JPEG picture into pixels, with stb_image.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_NO_SIMD
#include <stb/stb_image.h>
#include "harness.h"

static short coefficients[3][64];
static stbi_uc planes[3][64], row[16], pixels[256];

static void sense(void) {
    for (int i = 0; i < 3 * 64; i++)
        coefficients[i / 64][i % 64] = noise(-99, 99);
}

uint32_t task(void) {
    uint32_t sum = 0;
    for (int plane = 0; plane < 3; plane++)
        stbi__idct_block(planes[plane], 8, coefficients[plane]);
    stbi__resample_row_hv_2(row, planes[1], planes[1] + 8, 8, 2);
    stbi__YCbCr_to_RGB_row(pixels, planes[0], planes[1], planes[2], 64, 4);
    for (int i = 0; i < 64; i++)
        sum += stbi__blinn_8x8(stbi__compute_y(pixels[4 * i], pixels[4 * i + 1], pixels[4 * i + 2]), row[i % 16]);
    return sum;
}
