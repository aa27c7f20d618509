// Cascaded angle, rate and height loops of a quadcopter, and its motor mixer.
#include "harness.h"

typedef struct {
    float p, i, d, limit, sum, last, slope;
} Loop;
static Loop angles[2] = {{4, 0, 0, 3, 0, 0, 0}, {4, 0, 0, 3, 0, 0, 0}},
            rates[3] = {{0.2f, 0.01f, 0.03f, 0.5f, 0, 0, 0},
                        {0.2f, 0.01f, 0.03f, 0.5f, 0, 0, 0},
                        {0.4f, 0.02f, 0, 0.3f, 0, 0, 0}},
            climb = {0.3f, 0.02f, 0.01f, 0.4f, 0, 0, 0};
static int sticks[4];
static float tilt[2], gyro[3], filtered[3], vertical_speed, volts, thrusts[4];
static volatile uint16_t motors[4];

static float smaller(float a, float b) { return a < b ? a : b; }

static float larger(float a, float b) { return a > b ? a : b; }

static float confine(float x, float most) { return larger(-most, smaller(x, most)); }

static float lag(float *state, float x, float share) { return *state += (x - *state) * share; }

static float dead_band(float x, float width) { return x - confine(x, width); }

static float expo(float x, float amount) { return x * (1 - amount + amount * x * x); }

static float stick(int channel, float amount) {
    return expo(dead_band(confine((float)(sticks[channel] - 1500) / 500, 1), 0.03f), amount);
}

static float control(Loop *l, float wanted, float actual) {
    float error = wanted - actual;
    l->sum = confine(l->sum + l->i * error, l->limit / 2);
    float change = lag(&l->slope, l->last - actual, 0.4f);
    l->last = actual;
    return confine(l->p * error + l->sum + l->d * change, l->limit);
}

static float rate_loop(int axis, float wanted) {
    return control(&rates[axis], wanted, lag(&filtered[axis], gyro[axis], 0.6f));
}

static float level_loop(int axis) {
    return rate_loop(axis, control(&angles[axis], 0.6f * stick(axis, 0.3f), tilt[axis]));
}

static float cosine(float x) { return 1 - x * x / 2 + x * x * x * x / 24; }

static float hover(void) {
    return (0.45f + control(&climb, 2 * stick(3, 0), vertical_speed)) / larger(cosine(tilt[0]) * cosine(tilt[1]), 0.6f);
}

static void mix(int motor, float lift, float roll, float pitch, float yaw) {
    thrusts[motor] = lift + roll + pitch + yaw;
}

static void desaturate(void) {
    float top = 1, bottom = 0;
    for (int i = 0; i < 4; i++) {
        top = larger(top, thrusts[i]);
        bottom = smaller(bottom, thrusts[i]);
    }
    for (int i = 0; i < 4; i++)
        thrusts[i] = (thrusts[i] - bottom) / (top - bottom);
}

static void output(int motor) {
    motors[motor] = (uint16_t)(1000 + 1000 * smaller(expo(thrusts[motor], -0.3f) * 16 / larger(volts, 12), 1));
}

static void sense(void) {
    for (int i = 0; i < 4; i++)
        sticks[i] = noise(950, 2050);
    for (int i = 0; i < 2; i++)
        tilt[i] = (float)noise(-80, 80) / 100;
    for (int i = 0; i < 3; i++)
        gyro[i] = (float)noise(-300, 300) / 100;
    vertical_speed = (float)noise(-3, 3);
    volts = (float)noise(11, 17);
}

uint32_t task(void) {
    float roll = level_loop(0), pitch = level_loop(1), yaw = rate_loop(2, 3 * stick(2, 0.5f)), lift = hover();
    mix(0, lift, -roll, pitch, yaw);
    mix(1, lift, roll, -pitch, yaw);
    mix(2, lift, roll, pitch, -yaw);
    mix(3, lift, -roll, -pitch, -yaw);
    desaturate();
    output(0);
    output(1);
    output(2);
    output(3);
    return motors[0] + motors[1] * 2u + motors[2] * 3u + motors[3] * 4u;
}
