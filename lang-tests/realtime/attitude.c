// A quaternion attitude filter that fuses a gyroscope, an accelerometer and a compass.
#include "harness.h"

typedef struct {
    float x, y, z;
} Vector;
typedef struct {
    float w;
    Vector v;
} Quaternion;
static Quaternion attitude = {1, {0, 0, 0}};
static Vector bias;
static int16_t raw[4][9];

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }

static Vector scale(Vector a, float k) { return (Vector){a.x * k, a.y * k, a.z * k}; }

static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static float inverse_root(float x, int refinements) {
    union {
        float real;
        uint32_t bits;
    } guess = {x};
    guess.bits = 0x5f400000 - (guess.bits >> 1);
    float y = guess.real;
#pragma loopbound min 1 max 3
    for (int i = 0; i < refinements; i++)
        y *= 1.5f - 0.5f * x * y * y;
    return y;
}

static Vector direction(Vector a) { return scale(a, inverse_root(dot(a, a) + 1e-6f, 1)); }

static Quaternion compose(Quaternion a, Quaternion b) {
    return (Quaternion){a.w * b.w - dot(a.v, b.v), add(add(scale(b.v, a.w), scale(a.v, b.w)), cross(a.v, b.v))};
}

static Quaternion conjugate(Quaternion q) { return (Quaternion){q.w, scale(q.v, -1)}; }

static Quaternion normalize(Quaternion q) {
    float k = inverse_root(q.w * q.w + dot(q.v, q.v), 3);
    return (Quaternion){q.w * k, scale(q.v, k)};
}

static Vector turn(Quaternion q, Vector a) {
    Vector twice = scale(cross(q.v, a), 2);
    return add(add(a, scale(twice, q.w)), cross(q.v, twice));
}

static Vector convert(const int16_t *counts, float unit) {
    return scale((Vector){counts[0], counts[1], counts[2]}, unit);
}

static Vector misalignment(Vector measured, Vector reference) {
    return cross(direction(measured), turn(conjugate(attitude), reference));
}

static bool is_steady(Vector gravity) {
    float square = dot(gravity, gravity);
    return square > 0.2f && square < 3;
}

static void integrate(Vector rate) { attitude = normalize(compose(attitude, (Quaternion){1, scale(rate, 0.001f)})); }

static void fuse(const int16_t *counts) {
    Vector gravity = convert(counts + 3, 1.0f / 2048);
    Vector error = misalignment(convert(counts + 6, 0.01f), (Vector){0.6f, 0, 0.8f});
    if (is_steady(gravity))
        error = add(error, misalignment(gravity, (Vector){0, 0, 1}));
    bias = add(bias, scale(error, 0.002f));
    integrate(add(add(convert(counts, 0.001f), bias), scale(error, 2)));
}

static void sense(void) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 9; j++)
            raw[i][j] = (int16_t)noise(-2000, 2000);
}

uint32_t task(void) {
    for (int i = 0; i < 4; i++)
        fuse(raw[i]);
    Vector up = turn(attitude, (Vector){0, 0, 1});
    return (uint32_t)(int)(dot(up, (Vector){100, 200, 300}));
}
