// Plans a move of a three-axis machine, and generates its steps along a speed ramp.
#include "harness.h"

typedef struct {
    int32_t position, steps, error, direction;
} Axis;
static Axis axes[3];
static int32_t target[3], feed, rate, cruise, total, done;
static volatile uint32_t pins, reload, switches;

static int32_t absolute(int32_t x) { return x < 0 ? -x : x; }

static int32_t largest(int32_t a, int32_t b) { return a > b ? a : b; }

static int32_t smallest(int32_t a, int32_t b) { return a < b ? a : b; }

static int32_t scale(int32_t x, int32_t numerator, int32_t denominator) {
    return (int32_t)((int64_t)x * numerator / largest(denominator, 1));
}

static int32_t hypotenuse(int32_t a, int32_t b) {
    int32_t longer = largest(a, b), shorter = smallest(a, b);
    return longer + scale(shorter, shorter, 2 * longer + shorter / 2);
}

static void write_pin(int pin, bool level) { pins = level ? pins | 1u << pin : pins & ~(1u << pin); }

static bool is_blocked(int index) { return switches >> (2 * index + (axes[index].direction > 0)) & 1; }

static void aim(int index, int steps_per_unit) {
    Axis *a = &axes[index];
    int32_t distance = scale(target[index], steps_per_unit, 100) - a->position;
    a->direction = distance < 0 ? -1 : 1;
    a->steps = absolute(distance);
    a->error = 0;
    write_pin(4 + index, distance < 0);
}

static int32_t axis_limit(int index, int32_t fastest) {
    return scale(fastest, smallest(total, 50 * axes[index].steps + 1), axes[index].steps);
}

static void plan(void) {
    aim(0, 80);
    aim(1, 80);
    aim(2, 400);
    total = largest(largest(axes[0].steps, axes[1].steps), axes[2].steps);
    int32_t length = hypotenuse(hypotenuse(axes[0].steps, axes[1].steps), axes[2].steps);
    cruise = smallest(smallest(scale(feed, total, length), axis_limit(0, 9000)),
                      smallest(axis_limit(1, 9000), axis_limit(2, 2000)));
    done = 0;
    rate = 200;
}

static void pulse(int index) {
    Axis *a = &axes[index];
    a->error += a->steps;
    if (2 * a->error < total || is_blocked(index))
        return;
    a->error -= total;
    a->position += a->direction;
    write_pin(index, true);
}

static int32_t stopping_steps(void) { return scale(rate, rate, 2 * 40000); }

static void ramp(void) {
    int32_t change = scale(40000, 1, rate);
    rate =
        total - done <= stopping_steps() ? largest(rate - change, 200) : smallest(rate + change, largest(cruise, 200));
    reload = (uint32_t)scale(1000000, 1, rate);
}

static void interrupt(void) {
    pulse(0);
    pulse(1);
    pulse(2);
    done++;
    ramp();
    write_pin(0, false);
    write_pin(1, false);
    write_pin(2, false);
}

static void sense(void) {
    for (int i = 0; i < 3; i++)
        target[i] = noise(-8, 8);
    feed = noise(300, 8000);
    switches = noise(0, 7) ? 0 : (uint32_t)noise(0, 63);
}

uint32_t task(void) {
    if (done >= total)
        plan();
    for (int i = 0; i < 8 && done < total; i++)
        interrupt();
    return reload + (uint32_t)(axes[0].position + axes[2].position);
}
