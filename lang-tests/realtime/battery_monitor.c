// Watches a twelve-cell battery: limits with hysteresis, balancing and the state of charge.
#include "harness.h"

typedef struct {
    uint8_t count;
    bool is_active;
} Alarm;
enum { CELLS = 12, PROBES = 4 };
static uint16_t cell_codes[CELLS], probe_codes[PROBES];
static int16_t cells[CELLS], heats[PROBES], current_code;
static Alarm alarms[7];
static int32_t charge = 500000;
static volatile uint32_t bleeders, relays;

static int calibrate(int code, int gain, int offset) { return code * gain / 4096 + offset; }

static int low_pass(int old, int sample, int weight) { return old + (sample - old) / weight; }

static int thermistor(int code) {
    return code < 1000   ? calibrate(code, -300, 125)
           : code < 3000 ? calibrate(code, -110, 79)
                         : calibrate(code, -150, 108);
}

static int lowest(const int16_t *values, int count) {
    int best = values[0];
#pragma loopbound min 3 max 11
    for (int i = 1; i < count; i++)
        if (values[i] < best)
            best = values[i];
    return best;
}

static int highest(const int16_t *values, int count) {
    int best = values[0];
#pragma loopbound min 3 max 11
    for (int i = 1; i < count; i++)
        if (values[i] > best)
            best = values[i];
    return best;
}

static int average(const int16_t *values, int count) {
    int sum = 0;
#pragma loopbound min 4 max 12
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static void judge(int index, bool trips, bool clears, int delay) {
    Alarm *a = &alarms[index];
    if (a->is_active ? clears : trips) {
        if (++a->count >= delay) {
            a->is_active = !a->is_active;
            a->count = 0;
        }
    } else
        a->count = 0;
}

static void above(int index, int value, int limit, int margin) {
    judge(index, value > limit, value < limit - margin, 3);
}

static void below(int index, int value, int limit, int margin) { above(index, -value, -limit, margin); }

static bool is_raised(int index) { return alarms[index].is_active; }

static void put_bit(volatile uint32_t *port, int bit, bool on) { *port = (*port & ~(1u << bit)) | (uint32_t)on << bit; }

static int ramp(int x, int zero, int full) {
    int share = (x - zero) * 100 / (full - zero);
    return share < 0 ? 0 : share > 100 ? 100 : share;
}

static void acquire(void) {
    for (int i = 0; i < CELLS; i++)
        cells[i] = (int16_t)low_pass(cells[i], calibrate(cell_codes[i], 5000, 0), 2);
    for (int i = 0; i < PROBES; i++)
        heats[i] = (int16_t)low_pass(heats[i], thermistor(probe_codes[i]), 4);
}

static void supervise(int current) {
    above(0, highest(cells, CELLS), 4200, 100);
    below(1, lowest(cells, CELLS), 2800, 200);
    above(2, highest(heats, PROBES), 60, 8);
    below(3, lowest(heats, PROBES), 0, 4);
    above(4, current, 900, 200);
    below(5, current, -400, 100);
    above(6, highest(cells, CELLS) - average(cells, CELLS), 300, 50);
    put_bit(&relays, 0, !is_raised(1) && !is_raised(2) && !is_raised(4));
    put_bit(&relays, 1, !is_raised(0) && !is_raised(3) && !is_raised(5));
}

static void balance(void) {
    int floor = lowest(cells, CELLS);
    for (int i = 0; i < CELLS; i++)
        put_bit(&bleeders, i, cells[i] > floor + 30 && !is_raised(2));
}

static void count_charge(int current) {
    charge -= current;
    if (current > -20 && current < 20)
        charge = low_pass(charge, ramp(average(cells, CELLS), 3000, 4150) * 10000, 64);
}

static void sense(void) {
    for (int i = 0; i < CELLS; i++)
        cell_codes[i] = (uint16_t)noise(2200, 3600);
    for (int i = 0; i < PROBES; i++)
        probe_codes[i] = (uint16_t)noise(200, 3900);
    current_code = (int16_t)noise(0, 4095);
}

uint32_t task(void) {
    int current = calibrate(current_code, 2400, -1200);
    acquire();
    supervise(current);
    balance();
    count_charge(current);
    int allowed = ramp(highest(heats, PROBES), 60, 45) * ramp(charge / 10000, 2, 20);
    return (uint32_t)allowed + bleeders + relays;
}
