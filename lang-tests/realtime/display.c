// Draws a gauge, bars and digits into a one-bit frame buffer.
#include "harness.h"

static uint8_t frame[32][8];
static const uint16_t GLYPHS[10] = {0x7b6f, 0x2492, 0x73e7, 0x79e7, 0x49ed, 0x79cf, 0x7bcf, 0x4927, 0x7bef, 0x79ef};
static int speed, fuel, heat;

static bool is_visible(int x, int y) { return (unsigned)x < 64 && (unsigned)y < 32; }

static uint8_t mask_of(int x) { return (uint8_t)(128 >> (x & 7)); }

static void plot(int x, int y, bool on) {
    if (!is_visible(x, y))
        return;
    if (on)
        frame[y][x >> 3] |= mask_of(x);
    else
        frame[y][x >> 3] &= (uint8_t)~mask_of(x);
}

static void across(int x, int y, int length, bool on) {
#pragma loopbound min 0 max 24
    for (int i = 0; i < length; i++)
        plot(x + i, y, on);
}

static void down(int x, int y, int length) {
#pragma loopbound min 0 max 12
    for (int i = 0; i < length; i++)
        plot(x, y + i, true);
}

static void box(int x, int y, int width, int height) {
    across(x, y, width, true);
    across(x, y + height - 1, width, true);
    down(x, y, height);
    down(x + width - 1, y, height);
}

static void bar(int x, int y, int percent) {
    int filled = percent / 10;
    box(x, y, 12, 3);
    across(x + 1, y + 1, 10, false);
    across(x + 1, y + 1, filled, true);
}

static void glyph(int x, int y, int digit) {
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 3; column++)
            plot(x + column, y + row, GLYPHS[digit] >> (3 * row + column) & 1);
}

static int digit_of(int value, int unit) { return value / unit % 10; }

static void number(int x, int y, int value) {
    glyph(x, y, digit_of(value, 100));
    glyph(x + 4, y, digit_of(value, 10));
    glyph(x + 8, y, digit_of(value, 1));
}

static int span(int a, int b) { return a > b ? a - b : b - a; }

static int towards(int a, int b) { return a < b ? 1 : -1; }

static void line(int x, int y, int to_x, int to_y) {
    int dx = span(x, to_x), dy = -span(y, to_y), error = dx + dy;
#pragma loopbound min 0 max 12
    while (x != to_x || y != to_y) {
        plot(x, y, true);
        int twice = 2 * error;
        if (twice >= dy) {
            error += dy;
            x += towards(x, to_x);
        }
        if (twice <= dx) {
            error += dx;
            y += towards(y, to_y);
        }
    }
}

static void mirror(int x, int y, int a, int b) {
    plot(x + a, y - b, true);
    plot(x - a, y - b, true);
    plot(x + b, y - a, true);
    plot(x - b, y - a, true);
}

static void dial(int x, int y, int radius) {
    int error = 1 - radius;
#pragma loopbound min 1 max 12
    for (int a = 0, b = radius; a <= b; a++) {
        mirror(x, y, a, b);
        error += error < 0 ? 2 * a + 3 : 2 * (a - b--) + 5;
    }
    across(x - radius, y, 2 * radius, true);
}

static void sense(void) {
    speed = noise(0, 240);
    fuel = noise(0, 100);
    heat = noise(0, 100);
}

uint32_t task(void) {
    memset(frame, 0, sizeof frame);
    dial(16, 20, 12);
    line(16, 20, 6 + speed / 12, 20 - (10 - span(speed / 12, 10)));
    number(40, 4, speed);
    box(38, 2, 15, 9);
    bar(40, 16, fuel);
    bar(40, 22, heat);
    if (fuel < 15) {
        down(56, 14, 4);
        plot(56, 19, true);
    }
    return frame[17][5] * 256u + frame[15][1] + frame[6][5];
}
