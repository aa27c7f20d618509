// Finds lane edges in a camera strip: blur, Sobel gradients and thinning.
#include "harness.h"

enum { ROWS = 6, COLUMNS = 12 };
typedef uint8_t Image[ROWS][COLUMNS];
static Image camera, blurred, strength, slant;

static int at(Image image, int r, int c) { return image[r][c]; }

static void put(Image image, int r, int c, int value) { image[r][c] = (uint8_t)(value > 255 ? 255 : value); }

static int weigh(int a, int b, int c) { return a + 2 * b + c; }

static int along_row(Image image, int r, int c) {
    return weigh(at(image, r, c - 1), at(image, r, c), at(image, r, c + 1));
}

static int along_column(Image image, int r, int c) {
    return weigh(at(image, r - 1, c), at(image, r, c), at(image, r + 1, c));
}

static int unsign(int x) { return x < 0 ? -x : x; }

static int sector(int x, int y) {
    if (unsign(x) > 2 * unsign(y))
        return 0;
    if (unsign(y) > 2 * unsign(x))
        return 1;
    return (x < 0) == (y < 0) ? 2 : 3;
}

static void blur(int r, int c) {
    put(blurred, r, c, weigh(along_row(camera, r - 1, c), along_row(camera, r, c), along_row(camera, r + 1, c)) / 16);
}

static void differentiate(int r, int c) {
    int x = along_column(blurred, r, c + 1) - along_column(blurred, r, c - 1),
        y = along_row(blurred, r + 1, c) - along_row(blurred, r - 1, c);
    put(strength, r, c, (unsign(x) + unsign(y)) / 4);
    put(slant, r, c, sector(x, y));
}

static bool tops(int r, int c, int dr, int dc) {
    int own = at(strength, r, c);
    return own >= at(strength, r + dr, c + dc) && own > at(strength, r - dr, c - dc);
}

static bool is_ridge(int r, int c) {
    switch (at(slant, r, c)) {
    case 0:
        return tops(r, c, 0, 1);
    case 1:
        return tops(r, c, 1, 0);
    case 2:
        return tops(r, c, 1, 1);
    default:
        return tops(r, c, 1, -1);
    }
}

static int lane_centre(void) {
    int sum = 0, count = 0;
    for (int r = 1; r < ROWS - 1; r++)
        for (int c = 1; c < COLUMNS - 1; c++)
            if (at(strength, r, c) > 20 && is_ridge(r, c)) {
                sum += c;
                count++;
            }
    return count ? 16 * sum / count : 0;
}

static void sense(void) {
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++)
            camera[r][c] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    for (int r = 1; r < ROWS - 1; r++)
        for (int c = 1; c < COLUMNS - 1; c++)
            blur(r, c);
    for (int r = 1; r < ROWS - 1; r++)
        for (int c = 1; c < COLUMNS - 1; c++)
            differentiate(r, c);
    return (uint32_t)lane_centre();
}
