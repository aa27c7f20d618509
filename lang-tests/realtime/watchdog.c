// Supervises three heartbeats, and feeds the watchdog while they are in their windows.
#include "harness.h"

static uint32_t now, beats[3];
static volatile uint32_t watchdog;

static uint32_t elapsed(uint32_t since) { return now - since; }

static bool is_alive(int index, uint32_t least, uint32_t most) {
    uint32_t age = elapsed(beats[index]);
    return age >= least && age <= most;
}

static void feed(void) {
    watchdog = 0x5555;
    watchdog = 0xaaaa;
}

static void sense(void) {
    now += 100;
    for (int i = 0; i < 3; i++)
        beats[i] = now - (uint32_t)noise(0, 40);
}

uint32_t task(void) {
    bool is_well = is_alive(0, 0, 35) && is_alive(1, 2, 50) && is_alive(2, 1, 38);
    if (is_well)
        feed();
    return is_well;
}
