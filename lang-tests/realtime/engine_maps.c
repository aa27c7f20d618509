// Fuel and spark for four cylinders, from calibration curves and maps with interpolation.
#include "harness.h"

typedef struct {
    int index, fraction;
} Position;
static const int16_t SPEEDS[12] = {500, 900, 1300, 1800, 2300, 2900, 3500, 4200, 4900, 5600, 6300, 7000},
                     LOADS[8] = {10, 25, 40, 55, 70, 85, 100, 130}, HEATS[5] = {-40, 0, 40, 80, 130},
                     VOLTS[3] = {80, 120, 160};
static const int16_t WARM_UP[5] = {420, 340, 280, 256, 262}, DENSITY[5] = {310, 275, 250, 228, 205},
                     DEAD_TIME[3] = {1500, 900, 600}, DWELL[3] = {5200, 3300, 2400};
static int16_t filling[12][8], advance[12][8], mixture[12][8];
static int speed, load, coolant, air, battery, oxygen, knock[4], retard[4], trim, film;
static uint16_t pulses[4], sparks[4];

static int limit(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

static int blend(int a, int b, int fraction) { return a + (b - a) * fraction / 256; }

static int apply(int x, int factor) { return x * factor / 256; }

static Position locate(const int16_t *axis, int count, int x) {
    int i = 0;
    x = limit(x, axis[0], axis[count - 1]);
#pragma loopbound min 0 max 10
    while (i < count - 2 && x >= axis[i + 1])
        i++;
    return (Position){i, (x - axis[i]) * 256 / (axis[i + 1] - axis[i])};
}

static int curve(const int16_t *values, Position p) { return blend(values[p.index], values[p.index + 1], p.fraction); }

static int surface(int16_t (*map)[8], Position row, Position column) {
    return blend(curve(map[row.index], column), curve(map[row.index + 1], column), row.fraction);
}

static int follow_oxygen(int target) {
    trim = limit(trim + apply(oxygen - target, 12), -40, 40);
    return 256 + trim;
}

static int wet_wall(int fuel) {
    int next = blend(film, apply(fuel, 70), 30), extra = next - film;
    film = next;
    return fuel + extra;
}

static int fuel_time(Position s, Position l) {
    int fuel = apply(surface(filling, s, l) * 20, curve(DENSITY, locate(HEATS, 5, air)));
    fuel = apply(fuel, curve(WARM_UP, locate(HEATS, 5, coolant)));
    return wet_wall(apply(fuel, follow_oxygen(surface(mixture, s, l))));
}

static int knock_retard(int cylinder) {
    if (knock[cylinder] > blend(300, 700, speed / 28))
        retard[cylinder] = limit(retard[cylinder] + 6, 0, 40);
    else
        retard[cylinder] = limit(retard[cylinder] - 1, 0, 40);
    return retard[cylinder];
}

static int ticks_for(int half_degrees) { return half_degrees * 83333 / limit(speed, 200, 9000); }

static void schedule(int cylinder, int fuel, int angle, int dwell) {
    pulses[cylinder] = (uint16_t)limit(fuel, 0, ticks_for(1200));
    sparks[cylinder] = (uint16_t)limit(ticks_for(360 - angle + knock_retard(cylinder)) - dwell, 0, 65535);
}

static void sense(void) {
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 8; j++) {
            filling[i][j] = (int16_t)(90 + i * 5 + j * 14);
            advance[i][j] = (int16_t)(20 + i * 5 - j * 3);
            mixture[i][j] = (int16_t)(260 - j * 5);
        }
    speed = noise(300, 7400);
    load = noise(5, 140);
    coolant = noise(-45, 135);
    air = noise(-45, 135);
    battery = noise(70, 170);
    oxygen = noise(200, 320);
    for (int i = 0; i < 4; i++)
        knock[i] = noise(0, 900);
}

uint32_t task(void) {
    Position s = locate(SPEEDS, 12, speed), l = locate(LOADS, 8, load), v = locate(VOLTS, 3, battery);
    int fuel = fuel_time(s, l) + curve(DEAD_TIME, v), angle = surface(advance, s, l), dwell = curve(DWELL, v);
    for (int cylinder = 0; cylinder < 4; cylinder++)
        schedule(cylinder, fuel, angle, dwell);
    return pulses[0] * 65536u + sparks[3];
}
