// The core of a block video encoder: motion search at half pels over frames and fields, transform, and entropy coding.
// Its sizes are set at run time, so the deep nests have stated bounds, and the costly routines have many callers.
#include "harness.h"

enum { WIDTH = 96, HEIGHT = 64, MARGIN = 32, PITCH = WIDTH + 2 * MARGIN, ROWS = HEIGHT + 2 * MARGIN };

typedef struct {
    int x, y, cost;
} Vector;

typedef struct {
    uint8_t pixels[PITCH * ROWS];
} Picture;

static Picture past, present, future, predicted;
static int width, height, range, quantizer, picture_kind, is_interlaced;
static uint8_t stream[1 << 12];
static uint32_t bit_count;

#define LOOP(most) _Pragma(TEXT(loopbound min 0 max most))
#define TEXT(words) #words
#define FOUR(step, i) step(i) step(i + 1) step(i + 2) step(i + 3)
#define SIXTEEN(step) FOUR(step, 0) FOUR(step, 4) FOUR(step, 8) FOUR(step, 12)
#define WHOLE_PEL(i)        \
    if ((d = a[i] - b[i]) < 0) \
        d = -d;             \
    sum += d;

static int magnitude(int x) { return x < 0 ? -x : x; }

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

static const uint8_t *pixel_at(const Picture *picture, int x, int y) {
    return picture->pixels + (y + MARGIN) * PITCH + x + MARGIN;
}

static int interpolate(const uint8_t *a, int pitch, int half_x, int half_y) {
    if (half_x && half_y)
        return (a[0] + a[1] + a[pitch] + a[pitch + 1] + 2) >> 2;
    return (a[0] + a[half_x ? 1 : half_y ? pitch : 0] + 1) >> 1;
}

static int difference(const uint8_t *a, const uint8_t *b, int pitch, int half_x, int half_y, int rows, int limit) {
    int sum = 0, d;
    if (!half_x && !half_y) {
        LOOP(16) for (int row = 0; row < rows && sum < limit; row++, a += pitch, b += pitch) { SIXTEEN(WHOLE_PEL) }
        return sum;
    }
    LOOP(16) for (int row = 0; row < rows; row++, a += pitch, b += pitch)
        for (int i = 0; i < 16; i++)
            sum += magnitude(interpolate(a + i, pitch, half_x, half_y) - b[i]);
    return sum;
}

static int energy(const uint8_t *a, const uint8_t *other, const uint8_t *b, int pitch, Vector u, Vector v, int rows) {
    int sum = 0;
    a += (u.y >> 1) * pitch + (u.x >> 1);
    other += (v.y >> 1) * pitch + (v.x >> 1);
    LOOP(16) for (int row = 0; row < rows; row++, a += pitch, other += pitch, b += pitch) {
        for (int i = 0; i < 16; i++) {
            int mean = (interpolate(a + i, pitch, u.x & 1, u.y & 1) + interpolate(other + i, pitch, v.x & 1, v.y & 1) + 1) >> 1;
            sum += (mean - b[i]) * (mean - b[i]);
        }
    }
    return sum;
}

static void try_vector(Vector *best, const uint8_t *a, const uint8_t *b, int pitch, int x, int y, int rows) {
    int cost = difference(a + (y >> 1) * pitch + (x >> 1), b, pitch, x & 1, y & 1, rows, best->cost);
    if (cost < best->cost)
        *best = (Vector){x, y, cost};
}

static Vector search(const uint8_t *a, const uint8_t *b, int pitch, int rows) {
    Vector best = {0, 0, difference(a, b, pitch, 0, 0, rows, 65536)};
    LOOP(11) for (int ring = 1; ring <= range; ring++) {
        int x = -ring, y = -ring;
        LOOP(88) for (int step = 0; step < 8 * ring; step++) {
            try_vector(&best, a, b, pitch, 2 * x, 2 * y, rows);
            if (step < 2 * ring)
                x++;
            else if (step < 4 * ring)
                y++;
            else if (step < 6 * ring)
                x--;
            else
                y--;
        }
    }
    Vector centre = best;
    LOOP(3) for (int y = centre.y - 1; y <= centre.y + 1; y++)
        LOOP(3) for (int x = centre.x - 1; x <= centre.x + 1; x++)
            try_vector(&best, a, b, pitch, x, y, rows);
    return best;
}

static Vector cheaper(Vector a, Vector b) { return a.cost <= b.cost ? a : b; }

static Vector search_fields(const uint8_t *a, const uint8_t *b) {
    Vector top = cheaper(search(a, b, 2 * PITCH, 8), search(a + PITCH, b, 2 * PITCH, 8));
    Vector bottom = cheaper(search(a, b + PITCH, 2 * PITCH, 8), search(a + PITCH, b + PITCH, 2 * PITCH, 8));
    return (Vector){top.x, top.y, top.cost + bottom.cost};
}

static Vector estimate(const uint8_t *a, const uint8_t *b) {
    Vector whole = search(a, b, PITCH, 16);
    return is_interlaced ? cheaper(whole, search_fields(a, b)) : whole;
}

static Vector choose_mode(int x, int y) {
    const uint8_t *before = pixel_at(&past, x, y), *now = pixel_at(&present, x, y), *after = pixel_at(&future, x, y);
    Vector still = {0, 0, 0};
    if (picture_kind == 0)
        return still;
    Vector forward = estimate(before, now);
    forward.cost = energy(before, before, now, PITCH, forward, forward, 16);
    still.cost = energy(before, before, now, PITCH, still, still, 16);
    if (picture_kind == 1)
        return cheaper(still, forward);
    Vector backward = estimate(after, now), both = forward;
    backward.cost = energy(after, after, now, PITCH, backward, backward, 16);
    both.cost = is_interlaced ? energy(before, after, now, 2 * PITCH, forward, backward, 8) +
                                    energy(before + PITCH, after + PITCH, now + PITCH, 2 * PITCH, forward, backward, 8)
                              : energy(before, after, now, PITCH, forward, backward, 16);
    return cheaper(cheaper(forward, backward), both);
}

static void put_bits(uint32_t bits, int count) {
    LOOP(24) while (count-- > 0) {
        uint8_t *byte = &stream[bit_count++ / 8 % sizeof stream];
        *byte = (uint8_t)(*byte << 1 | (bits >> count & 1));
    }
}

static void put_number(int value) {
    uint32_t code = (uint32_t)(value > 0 ? 2 * value : 1 - 2 * value) & 0xfff;
    int length = 0;
    LOOP(12) while (code >> length > 1)
        length++;
    put_bits(0, length);
    put_bits(code, length + 1);
}

static void butterflies(int *v, int step) {
    for (int half = 1; half < 8; half *= 2)
        for (int start = 0; start < 8; start += 2 * half)
            for (int i = start; i < start + half; i++) {
                int a = v[i * step], b = v[(i + half) * step];
                v[i * step] = a + b;
                v[(i + half) * step] = a - b;
            }
}

static void code_block(int x, int y, Vector motion) {
    int block[64], run = 0;
    const uint8_t *reference = pixel_at(&past, x + (motion.x >> 1), y + (motion.y >> 1));
    for (int i = 0; i < 64; i++) {
        int guess = interpolate(reference + i / 8 * PITCH + i % 8, PITCH, motion.x & 1, motion.y & 1);
        predicted.pixels[(y + i / 8) * PITCH + x + i % 8] = (uint8_t)clamp(guess, 0, 255);
        block[i] = *pixel_at(&present, x + i % 8, y + i / 8) - guess;
    }
    for (int i = 0; i < 8; i++)
        butterflies(block + 8 * i, 1);
    for (int i = 0; i < 8; i++)
        butterflies(block + i, 8);
    for (int i = 0; i < 64; i++) {
        int level = clamp(block[i] / (8 * quantizer), -255, 255);
        if (level) {
            put_number(run);
            put_number(level);
        }
        run = level ? 0 : run + 1;
    }
    put_bits(2, 2);
}

static void sense(void) {
    width = height = 16;
    range = noise(1, 2);
    quantizer = noise(1, 31);
    picture_kind = noise(0, 2);
    is_interlaced = noise(0, 1);
    past = present;
    present = future;
    for (int i = 0; i < PITCH * ROWS; i++)
        future.pixels[i] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    LOOP(HEIGHT / 16) for (int y = 0; y < height; y += 16) {
        LOOP(WIDTH / 16) for (int x = 0; x < width; x += 16) {
            Vector motion = choose_mode(x, y);
            put_number(motion.x);
            put_number(motion.y);
            code_block(x, y, motion);
            code_block(x + 8, y, motion);
            code_block(x, y + 8, motion);
            code_block(x + 8, y + 8, motion);
        }
    }
    return bit_count;
}
