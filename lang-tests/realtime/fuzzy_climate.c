// A fuzzy controller for a room's heater, fan and vent.
#include "harness.h"

enum { LOW, MIDDLE, HIGH };
enum { HEATER, FAN, VENT };
static int error, trend, humidity, carbon;
static int grades[4][3], strengths[3][3];

static int both(int a, int b) { return a < b ? a : b; }

static int either(int a, int b) { return a > b ? a : b; }

static int negation(int a) { return 255 - a; }

static int rising(int x, int from, int to) { return both(255, either(0, (x - from) * 255 / (to - from))); }

static int peak(int x, int from, int top, int to) { return both(rising(x, from, top), negation(rising(x, top, to))); }

static void fuzzify(int input, int x, int low, int middle, int high) {
    grades[input][LOW] = negation(rising(x, low, middle));
    grades[input][MIDDLE] = peak(x, low, middle, high);
    grades[input][HIGH] = rising(x, middle, high);
}

static int is(int input, int term) { return grades[input][term]; }

static void conclude(int output, int term, int strength) {
    strengths[output][term] = either(strengths[output][term], strength);
}

static void rule(int first, int first_term, int second, int second_term, int output, int term) {
    conclude(output, term, both(is(first, first_term), is(second, second_term)));
}

static void infer(void) {
    memset(strengths, 0, sizeof strengths);
    rule(0, LOW, 1, LOW, HEATER, HIGH);
    rule(0, LOW, 1, MIDDLE, HEATER, HIGH);
    rule(0, LOW, 1, HIGH, HEATER, MIDDLE);
    rule(0, MIDDLE, 1, LOW, HEATER, MIDDLE);
    rule(0, MIDDLE, 1, HIGH, HEATER, LOW);
    conclude(HEATER, LOW, is(0, HIGH));
    rule(0, HIGH, 2, HIGH, FAN, HIGH);
    rule(0, HIGH, 2, LOW, FAN, MIDDLE);
    rule(0, MIDDLE, 2, MIDDLE, FAN, LOW);
    rule(0, LOW, 3, LOW, FAN, LOW);
    rule(3, HIGH, 0, HIGH, VENT, HIGH);
    rule(3, HIGH, 0, LOW, VENT, MIDDLE);
    rule(3, MIDDLE, 2, HIGH, VENT, MIDDLE);
    conclude(VENT, LOW, both(is(3, LOW), negation(is(2, HIGH))));
}

static int outline(int output, int x) {
    const int *s = strengths[output];
    return either(either(both(s[LOW], peak(x, -40, 0, 40)), both(s[MIDDLE], peak(x, 10, 50, 90))),
                  both(s[HIGH], peak(x, 60, 100, 140)));
}

static int centroid(int output, int steps) {
    int moment = 0, area = 1;
#pragma loopbound min 5 max 11
    for (int i = 0; i <= steps; i++) {
        int x = 100 * i / steps, height = outline(output, x);
        moment += x * height;
        area += height;
    }
    return moment / area;
}

static void sense(void) {
    error = noise(-50, 50);
    trend = noise(-12, 12);
    humidity = noise(10, 95);
    carbon = noise(400, 2000);
}

uint32_t task(void) {
    fuzzify(0, error, -30, 0, 30);
    fuzzify(1, trend, -8, 0, 8);
    fuzzify(2, humidity, 30, 50, 75);
    fuzzify(3, carbon, 500, 900, 1500);
    infer();
    return (uint32_t)(centroid(HEATER, 10) * 10000 + centroid(FAN, 5) * 100 + centroid(VENT, 4));
}
