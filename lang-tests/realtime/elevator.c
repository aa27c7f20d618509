// An elevator's controller: a state machine over debounced buttons, timers, a door and a drive.
#include "harness.h"

enum { IDLE, CLOSING, RISING, FALLING, OPENING, WAITING, HALTED };
enum { DOOR_SHUT = 8, DOOR_WIDE, BEAM, LEVEL, OVERLOAD, ALARM, INPUTS };
enum { UP, DOWN, OPEN, CLOSE, BRAKE, BELL, LIGHT };
static volatile uint32_t input_port, output_port;
static uint8_t histories[INPUTS], timers[3], requests;
static int state, floor_number;

static bool pin(int index) { return input_port >> index & 1; }

static void drive(int index, bool on) { output_port = on ? output_port | 1u << index : output_port & ~(1u << index); }

static void debounce(int index) { histories[index] = (uint8_t)(histories[index] << 1 | pin(index)); }

static bool is_on(int index) { return (histories[index] & 3) == 3; }

static bool was_pressed(int index) { return (histories[index] & 7) == 3; }

static void start_timer(int index, int ticks) { timers[index] = (uint8_t)ticks; }

static bool has_expired(int index) { return !timers[index]; }

static void enter(int next, int patience) {
    state = next;
    start_timer(0, patience);
}

static bool is_wanted(int level) { return requests >> level & 1; }

static bool is_wanted_between(int low, int high) {
#pragma loopbound min 0 max 8
    for (int level = low; level <= high; level++)
        if (is_wanted(level))
            return true;
    return false;
}

static void move(int way) {
    drive(UP, way > 0);
    drive(DOWN, way < 0);
    drive(BRAKE, way == 0);
}

static void door(int way) {
    drive(OPEN, way > 0);
    drive(CLOSE, way < 0);
}

static void arrive(void) {
    move(0);
    requests &= (uint8_t) ~(1 << floor_number);
    drive(BELL, true);
    start_timer(1, 2);
    enter(OPENING, 9);
}

static void travel(int way) {
    move(way);
    if (was_pressed(LEVEL)) {
        floor_number = (floor_number + way) & 7;
        if (is_wanted(floor_number))
            arrive();
        else
            start_timer(0, 20);
    } else if (has_expired(0))
        enter(HALTED, 3);
}

static void depart(void) {
    if (is_wanted_between(floor_number + 1, 7))
        enter(RISING, 20);
    else if (is_wanted_between(0, floor_number - 1))
        enter(FALLING, 20);
    else
        enter(IDLE, 0);
}

static void advance(void) {
    switch (state) {
    case IDLE:
        if (is_wanted(floor_number))
            arrive();
        else
            depart();
        break;
    case CLOSING:
        door(-1);
        if (is_on(BEAM) || is_on(OVERLOAD))
            enter(OPENING, 9);
        else if (is_on(DOOR_SHUT))
            depart();
        break;
    case RISING:
        travel(1);
        break;
    case FALLING:
        travel(-1);
        break;
    case OPENING:
        door(1);
        if (is_on(DOOR_WIDE) || has_expired(0))
            enter(WAITING, 2);
        break;
    case WAITING:
        door(0);
        if (has_expired(0))
            enter(CLOSING, 9);
        break;
    default:
        move(0);
        door(0);
        if (has_expired(0))
            enter(IDLE, 0);
    }
}

static void sense(void) { input_port = (uint32_t)noise(0, (1 << INPUTS) - 1); }

uint32_t task(void) {
    for (int i = 0; i < INPUTS; i++)
        debounce(i);
    for (int i = 0; i < 3; i++)
        timers[i] -= !has_expired(i);
    for (int i = 0; i < 8; i++)
        if (was_pressed(i)) {
            requests |= (uint8_t)(1 << i);
            start_timer(2, 50);
        }
    if (was_pressed(ALARM) && is_on(OVERLOAD))
        enter(HALTED, 2);
    advance();
    if (has_expired(1))
        drive(BELL, false);
    drive(LIGHT, !has_expired(2));
    return output_port * 8 + (uint32_t)state;
}
