// Field-oriented control of a three-phase motor, with space-vector modulation and fault checks.
#include "harness.h"

typedef struct {
    int32_t x, y;
} Pair;
typedef struct {
    int32_t proportional, integral, sum, limit;
} Regulator;
static const int16_t QUARTER[17] = {0,     3212,  6393,  9512,  12539, 15446, 18204, 20787, 23170,
                                    25329, 27245, 28898, 30273, 31356, 32137, 32609, 32767};
static volatile uint16_t converter[6], timer[4];
static Regulator flux = {9000, 400, 0, 20000}, torque = {9000, 400, 0, 28000}, speed = {14000, 90, 0, 16000};
static uint16_t previous_angle;
static uint32_t faults;

static int32_t product(int32_t a, int32_t b) { return (int32_t)((int64_t)a * b >> 15); }

static int32_t clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

static int32_t read_channel(int channel) { return converter[channel] & 4095; }

static int32_t read_current(int channel) { return (read_channel(channel) - 2048) * 8; }

static void write_duty(int channel, int32_t duty) {
    timer[channel] = (uint16_t)clamp(900 + product(duty, 900), 20, 1780);
}

static int32_t quarter_wave(unsigned angle) {
    unsigned index = angle >> 10;
    return QUARTER[index] + product(QUARTER[index + 1] - QUARTER[index], (int32_t)(angle & 1023) * 32);
}

static int32_t sine(unsigned angle) {
    int32_t value = quarter_wave(angle & 0x4000 ? 0x3fff - (angle & 0x3fff) : angle & 0x3fff);
    return angle & 0x8000 ? -value : value;
}

static Pair clarke(int32_t a, int32_t b) { return (Pair){a, product(a + 2 * b, 18919)}; }

static Pair rotate(Pair v, unsigned angle) {
    int32_t s = sine(angle), c = sine(angle + 0x4000);
    return (Pair){product(v.x, c) - product(v.y, s), product(v.x, s) + product(v.y, c)};
}

static int32_t regulate(Regulator *r, int32_t error) {
    r->sum = clamp(r->sum + product(r->integral, error), -r->limit, r->limit);
    return clamp(r->sum + product(r->proportional, error), -r->limit, r->limit);
}

static int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }

static int32_t most(int32_t a, int32_t b) { return a > b ? a : b; }

static void modulate(Pair v) {
    int32_t a = v.x, b = product(v.y, 28378) - v.x / 2, c = -a - b;
    int32_t middle = (least(a, least(b, c)) + most(a, most(b, c))) / 2;
    write_duty(0, a - middle);
    write_duty(1, b - middle);
    write_duty(2, c - middle);
}

static void check(int fault, int32_t value, int32_t low, int32_t high) {
    faults &= ~(1u << fault);
    if (clamp(value, low, high) != value)
        faults |= 1u << fault;
}

static void coast(void) {
    write_duty(0, 0);
    write_duty(1, 0);
    write_duty(2, 0);
    flux.sum = torque.sum = 0;
}

static void sense(void) {
    for (int i = 0; i < 6; i++)
        converter[i] = (uint16_t)noise(100, 4000);
}

uint32_t task(void) {
    int32_t a = read_current(0), b = read_current(1);
    uint16_t angle = (uint16_t)(read_channel(2) * 16);
    check(0, a, -15500, 15500);
    check(1, b, -15500, 15500);
    check(2, read_channel(3), 110, 4090);
    check(3, read_channel(4), 0, 3990);
    if (faults) {
        coast();
        return faults;
    }
    int32_t wanted = regulate(&speed, read_channel(5) - (int16_t)(angle - previous_angle));
    previous_angle = angle;
    Pair current = rotate(clarke(a, b), 0x10000u - angle);
    Pair voltage = {regulate(&flux, -current.x), regulate(&torque, wanted - current.y)};
    modulate(rotate(voltage, angle));
    return timer[0] + timer[1] * 2048u;
}
