// Fractal and ridged noise for a row of cells, from stb_perlin.
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>
#include "harness.h"

static float x, y;

static void sense(void) { x = noise(-999, 999) / 7.0f, y = noise(-999, 999) / 9.0f; }

uint32_t task(void) {
    float sum = stb_perlin_ridge_noise3(x, y, 1, 2, 0.5f, 1, 2);
    for (int cell = 0; cell < 8; cell++)
        sum += stb_perlin_fbm_noise3(x + cell, y, 0, 2, 0.5f, 3);
    return (uint32_t)(1000 * (sum + 99));
}
