// Splits readings into cells and offsets, with stb_divide.
#define STB_DIVIDE_IMPLEMENTATION
#include <stb/stb_divide.h>
#include "harness.h"

static int readings[24], width;

static void sense(void) {
    width = noise(1, 50);
    for (int i = 0; i < 24; i++)
        readings[i] = noise(-999, 999);
}

uint32_t task(void) {
    uint32_t sum = stb_div_trunc(readings[0], width) + stb_mod_trunc(readings[1], width);
    for (int i = 0; i < 24; i++)
        sum += stb_div_floor(readings[i], width) * stb_mod_floor(readings[i], 16) + stb_div_eucl(readings[i], 10);
    return sum;
}
