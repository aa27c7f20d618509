// Tracks a solar panel's best power and the grid's phase, and shapes the output current.
#include "harness.h"

typedef struct {
    float in_phase, quadrature;
} Resonator;
static Resonator grid, harmonics[3];
static float angle, frequency = 0.0314f, correction, panel_goal = 30, last_power, direction = 0.2f;
static int codes[8][4];
static volatile uint16_t bridge[2];

static float units(int code, float span, float zero) { return (float)code * span / 4096 - zero; }

static float cut(float x, float low, float high) { return x < low ? low : x > high ? high : x; }

static float wrap(float x) { return x > 3.14159f ? x - 6.28318f : x < -3.14159f ? x + 6.28318f : x; }

static float unsigned_part(float x) { return x < 0 ? -x : x; }

static float sine(float x) {
    x = wrap(x);
    float y = x * (1.2732f - 0.4053f * unsigned_part(x));
    return y * (0.775f + 0.225f * unsigned_part(y));
}

static float cosine(float x) { return sine(x + 1.5708f); }

static float resonate(Resonator *r, float input, float rate, float damping) {
    r->in_phase += rate * (damping * (input - r->in_phase) - r->quadrature);
    r->quadrature += rate * r->in_phase;
    return r->in_phase;
}

static void lock_phase(float volts) {
    resonate(&grid, volts, frequency, 1.4f);
    float error = (grid.in_phase * cosine(angle) + grid.quadrature * sine(angle)) / 325;
    correction = cut(correction + 0.0001f * error, -0.003f, 0.003f);
    frequency = cut(0.0314f + correction + 0.01f * error, 0.025f, 0.038f);
    angle = wrap(angle + frequency);
}

static float shape_current(float wanted, float actual) {
    float error = wanted * sine(angle) - actual;
    return 4 * error + resonate(&harmonics[0], error, frequency, 0.3f) +
           resonate(&harmonics[1], error, 3 * frequency, 0.1f) + resonate(&harmonics[2], error, 5 * frequency, 0.05f);
}

static uint16_t duty(float share) { return (uint16_t)(1000 * cut(share, 0.02f, 0.98f)); }

static void switch_bridge(float volts, float link) {
    float depth = volts / cut(link, 300, 450);
    bridge[0] = duty(0.5f + depth / 2);
    bridge[1] = duty(0.5f - depth / 2);
}

static void track_power(float volts, float amperes) {
    float power = volts * amperes;
    if (unsigned_part(power - last_power) > 0.5f && power < last_power)
        direction = -direction;
    last_power = power;
    panel_goal = cut(panel_goal + direction, 18, 45);
}

static bool is_islanded(void) {
    return unsigned_part(frequency - 0.0314f) > 0.005f || unsigned_part(grid.in_phase) > 400;
}

static void fast_loop(const int *code) {
    float volts = units(code[0], 800, 400);
    lock_phase(volts);
    if (is_islanded())
        switch_bridge(0, 400);
    else
        switch_bridge(volts + shape_current(cut(panel_goal / 4, 0, 10), units(code[1], 30, 15)),
                      units(code[2], 500, 0));
}

static void sense(void) {
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 4; j++)
            codes[i][j] = noise(0, 4095);
}

uint32_t task(void) {
    for (int i = 0; i < 8; i++)
        fast_loop(codes[i]);
    track_power(units(codes[0][3], 60, 0), units(codes[1][3], 12, 0));
    return bridge[0] * 1024u + bridge[1];
}
