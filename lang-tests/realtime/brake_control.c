// Anti-lock braking and yaw control for four wheels.
#include "harness.h"

enum { BUILD, HOLD, DUMP };
typedef struct {
    int speed, deceleration, slip, mode, dwell, pressure;
} Wheel;
static Wheel wheels[4];
static uint16_t periods[4];
static int pedal, steering, yaw_rate, reference;
static volatile uint8_t valves;

static int minimum(int a, int b) { return a < b ? a : b; }

static int maximum(int a, int b) { return a > b ? a : b; }

static int between(int x, int low, int high) { return minimum(maximum(x, low), high); }

static int ratio(int part, int whole) { return part * 1000 / maximum(whole, 50); }

static int smooth(int old, int sample, int percent) { return old + (sample - old) * percent / 100; }

static void measure(int index) {
    Wheel *w = &wheels[index];
    int speed = smooth(w->speed, ratio(2400, periods[index]), 60);
    w->deceleration = smooth(w->deceleration, w->speed - speed, 50);
    w->speed = speed;
}

static void estimate(void) {
    int fastest = maximum(maximum(wheels[0].speed, wheels[1].speed), maximum(wheels[2].speed, wheels[3].speed));
    reference = between(fastest, reference - 40, reference + 900);
}

static void change_mode(Wheel *w, int mode) {
    w->dwell = w->mode == mode ? minimum(w->dwell + 1, 99) : 0;
    w->mode = mode;
}

static void decide(Wheel *w, int target) {
    w->slip = ratio(reference - w->speed, reference);
    if (reference < 200)
        change_mode(w, BUILD);
    else if (w->slip > target)
        change_mode(w, DUMP);
    else if (w->deceleration > 60 || (w->mode == DUMP && w->dwell < 2))
        change_mode(w, HOLD);
    else
        change_mode(w, BUILD);
}

static void valve(int number, bool open) { valves = (uint8_t)((valves & ~(1 << number)) | open << number); }

static void actuate(int index, int demand) {
    Wheel *w = &wheels[index];
    valve(2 * index, w->mode == BUILD);
    valve(2 * index + 1, w->mode == DUMP);
    if (w->mode == BUILD)
        w->pressure = smooth(w->pressure, between(demand, 0, 180), 30);
    else if (w->mode == DUMP)
        w->pressure = smooth(w->pressure, 0, 45);
}

static int yaw_error(void) {
    int wanted = between(ratio(steering * reference / 1000, 2700 + reference / 4), -400, 400);
    return between(wanted - yaw_rate, -200, 200);
}

static void select_low(Wheel *a, Wheel *b) {
    int mode = maximum(a->mode, b->mode);
    change_mode(a, mode);
    change_mode(b, mode);
}

static void sense(void) {
    for (int i = 0; i < 4; i++)
        periods[i] = (uint16_t)noise(600, 3000);
    pedal = noise(0, 200);
    steering = noise(-500, 500);
    yaw_rate = noise(-300, 300);
}

uint32_t task(void) {
    measure(0);
    measure(1);
    measure(2);
    measure(3);
    estimate();
    decide(&wheels[0], 180);
    decide(&wheels[1], 180);
    decide(&wheels[2], 120);
    decide(&wheels[3], 120);
    select_low(&wheels[2], &wheels[3]);
    int turn = yaw_error();
    actuate(0, pedal + maximum(turn, 0));
    actuate(1, pedal - minimum(turn, 0));
    actuate(2, pedal * 2 / 3);
    actuate(3, pedal * 2 / 3);
    return valves + 256u * (uint32_t)wheels[0].pressure;
}
