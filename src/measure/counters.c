// The clock, and PAPI's events, which count user mode only. Virtual machines often lack the hardware events; those stay
// NAN.
#include "measure/measure.h"

#include <math.h>
#include <papi.h>

const char *const COUNTER_NAMES[COUNTER_COUNT] = {"cycles", "instructions", "branch_misses", "task_clock_ns",
                                                  "page_faults"};
static const char *const EVENTS[COUNTER_COUNT] = {"PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_MSP", "perf::TASK-CLOCK",
                                                  "perf::PAGE-FAULTS"};

void counters_initialize(void) {
    if (PAPI_is_initialized() != PAPI_NOT_INITED)
        return;
    int result = PAPI_library_init(PAPI_VER_CURRENT);
    if (result != PAPI_VER_CURRENT)
        fail("cannot initialize PAPI: %s", result < 0 ? PAPI_strerror(result) : "the library's version differs");
}

// PAPI's own clock is the time of day, which can be set during a run.
double counters_clock(void) { return monotonic_seconds(); }

CounterSet counters_start(int process) {
    CounterSet set = {.events = PAPI_NULL};
    if (PAPI_create_eventset(&set.events) != PAPI_OK)
        return set;
    PAPI_option_t inherit = {.inherit = {set.events, PAPI_INHERIT_ALL}};
    if (PAPI_assign_eventset_component(set.events, 0) != PAPI_OK || PAPI_set_opt(PAPI_INHERIT, &inherit) != PAPI_OK ||
        PAPI_attach(set.events, (unsigned long)process) != PAPI_OK)
        return set;
    for (int i = 0; i < COUNTER_COUNT; i++)
        set.has[i] = PAPI_add_named_event(set.events, EVENTS[i]) == PAPI_OK;
    if (PAPI_start(set.events) != PAPI_OK)
        return (CounterSet){.events = set.events};
    return set;
}

void counters_stop(CounterSet *set, double values[COUNTER_COUNT]) {
    long long counts[COUNTER_COUNT];
    bool is_read = PAPI_stop(set->events, counts) == PAPI_OK;
    // No program runs in zero cycles or instructions: a hypervisor that offers an event without counting it says so.
    for (int i = 0, next = 0; i < COUNTER_COUNT; i++) {
        long long count = is_read && set->has[i] ? counts[next++] : 0;
        values[i] = count > 0 ? (double)count : NAN;
    }
    PAPI_cleanup_eventset(set->events);
    PAPI_destroy_eventset(&set->events);
}
