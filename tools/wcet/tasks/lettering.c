// Lays out a line of text as quads, with stb_easy_font.
#include <stb/stb_easy_font.h>
#include "harness.h"

static char line[12], quads[9000];

static void sense(void) { snprintf(line, sizeof line, "T=%d", noise(-9999, 9999)); }

uint32_t task(void) { return stb_easy_font_print(0, 0, line, NULL, quads, sizeof quads) + stb_easy_font_width(line); }
