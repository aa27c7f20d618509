// Doses a drug, with plausibility checks on redundant sensors and an event log.
#include "harness.h"

enum { OCCLUSION, AIR, DRIFT, EMPTY, SUPPLY, DOOR, CHECKS };
typedef struct {
    int32_t value, inverse;
} Guarded;
static Guarded rate = {1200, ~1200}, delivered = {0, ~0}, bag = {500000, ~500000};
static int pressures[3], bubble[2], encoder, supply, door, lockout;
static uint8_t strikes[CHECKS], events[32], event_count;
static bool wants_bolus, is_corrupt;
static volatile uint32_t motor;

static int32_t load(const Guarded *g) {
    is_corrupt |= g->value != ~g->inverse;
    return g->value;
}

static void store(Guarded *g, int32_t value) {
    g->value = value;
    g->inverse = ~value;
}

static void add_to(Guarded *g, int32_t amount) { store(g, load(g) + amount); }

static void log_byte(int byte) { events[event_count++ & 31] = (uint8_t)byte; }

static void log_event(int kind, int32_t detail) {
    log_byte(kind);
    log_byte(detail);
    log_byte(detail >> 8);
}

static int low_of(int a, int b) { return a < b ? a : b; }

static int high_of(int a, int b) { return a > b ? a : b; }

static int middle_of(const int *v) { return high_of(low_of(v[0], v[1]), low_of(high_of(v[0], v[1]), v[2])); }

static bool agree(int a, int b, int percent) { return 100 * (high_of(a, b) - low_of(a, b)) <= percent * high_of(a, b); }

static bool persists(int check, bool is_wrong, int times) {
    strikes[check] = (uint8_t)(is_wrong ? low_of(strikes[check] + 1, 99) : 0);
    if (strikes[check] == times)
        log_event(check, load(&delivered));
    return strikes[check] >= times;
}

static int steps_for(int32_t volume) { return volume * 37 / 100; }

static bool is_safe(void) {
    bool alarm = persists(OCCLUSION, middle_of(pressures) > 750, 3);
    alarm |= persists(AIR, low_of(bubble[0], bubble[1]) > 800 || !agree(bubble[0], bubble[1], 90), 2);
    alarm |= persists(DRIFT, !agree(encoder, steps_for(load(&rate)), 50), 5);
    alarm |= persists(EMPTY, load(&bag) < 5000, 1);
    alarm |= persists(SUPPLY, !agree(supply, 1200, 25), 4);
    alarm |= persists(DOOR, door, 2);
    return !alarm && !is_corrupt;
}

static void dose(int32_t volume) {
    motor += (uint32_t)steps_for(volume);
    add_to(&delivered, volume);
    add_to(&bag, -volume);
}

static void bolus(void) {
    if (lockout) {
        log_event(8, lockout);
        return;
    }
    dose(low_of(4000, load(&bag)));
    log_event(9, load(&delivered));
    lockout = 5;
}

static void sense(void) {
    for (int i = 0; i < 3; i++)
        pressures[i] = noise(0, 1000);
    for (int i = 0; i < 2; i++)
        bubble[i] = noise(50, 1000);
    encoder = noise(100, 900);
    supply = noise(800, 1500);
    door = !noise(0, 9);
    wants_bolus = noise(0, 1);
}

uint32_t task(void) {
    lockout = high_of(lockout - 1, 0);
    if (!is_safe())
        return event_count;
    dose(load(&rate));
    if (wants_bolus)
        bolus();
    return motor;
}
