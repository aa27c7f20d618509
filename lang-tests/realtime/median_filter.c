// Cleans a thermal image with a 3 by 3 median, by a sorting network, and finds its hot spot.
#include "harness.h"

static uint8_t image[8][8], clean[8][8];

static int lesser(int a, int b) { return a < b ? a : b; }

static int greater(int a, int b) { return a > b ? a : b; }

static void order(int *v, int i, int j) {
    int low = lesser(v[i], v[j]);
    v[j] = greater(v[i], v[j]);
    v[i] = low;
}

static int inside(int index) { return lesser(greater(index, 0), 7); }

static int pixel(int row, int column) { return image[inside(row)][inside(column)]; }

static int median(int *v) {
    order(v, 1, 2);
    order(v, 4, 5);
    order(v, 7, 8);
    order(v, 0, 1);
    order(v, 3, 4);
    order(v, 6, 7);
    order(v, 1, 2);
    order(v, 4, 5);
    order(v, 7, 8);
    order(v, 0, 3);
    order(v, 5, 8);
    order(v, 4, 7);
    order(v, 3, 6);
    order(v, 1, 4);
    order(v, 2, 5);
    order(v, 4, 7);
    order(v, 4, 2);
    order(v, 6, 4);
    order(v, 4, 2);
    return v[4];
}

static void gather(int *v, int r, int c) {
    v[0] = pixel(r - 1, c - 1);
    v[1] = pixel(r - 1, c);
    v[2] = pixel(r - 1, c + 1);
    v[3] = pixel(r, c - 1);
    v[4] = pixel(r, c);
    v[5] = pixel(r, c + 1);
    v[6] = pixel(r + 1, c - 1);
    v[7] = pixel(r + 1, c);
    v[8] = pixel(r + 1, c + 1);
}

static void filter_row(int row) {
    for (int column = 0; column < 8; column++) {
        int v[9];
        gather(v, row, column);
        clean[row][column] = (uint8_t)median(v);
    }
}

static int hottest(void) {
    int best = 0;
    for (int r = 0; r < 8; r++)
        for (int c = 0; c < 8; c++)
            best = greater(best, clean[r][c] * 64 + r * 8 + c);
    return best;
}

static int degrees(int level) { return lesser(level * 5 / 8 - 20, 120); }

static void sense(void) {
    for (int r = 0; r < 8; r++)
        for (int c = 0; c < 8; c++)
            image[r][c] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    for (int row = 0; row < 8; row++)
        filter_row(row);
    int spot = hottest();
    return (uint32_t)(degrees(spot / 64) * 64 + spot % 64);
}
