// Sets and locks the routes of a small station, with each input voted from three channels.
#include "harness.h"

enum { TRACKS = 8, POINTS = 3 };
enum { STOP, CAUTION, CLEAR };
static uint32_t channels[3], disagreements, occupied, detected, wanted;
static uint8_t owners[TRACKS], lies[POINTS], aspects[4];

static bool bit(uint32_t word, int index) { return word >> index & 1; }

static bool two_of_three(bool a, bool b, bool c) { return (a && b) || (c && (a || b)); }

static uint32_t vote(int index) {
    bool a = bit(channels[0], index), b = bit(channels[1], index), c = bit(channels[2], index);
    disagreements += a != b || b != c;
    return two_of_three(a, b, c);
}

static uint32_t read_group(int first, int count) {
    uint32_t word = 0;
#pragma loopbound min 3 max 8
    for (int i = 0; i < count; i++)
        word |= vote(first + i) << i;
    return word;
}

static bool is_vacant(int track) { return !bit(occupied, track); }

static bool is_available(int track, int route) {
    return is_vacant(track) && (!owners[track] || owners[track] == route + 1);
}

static bool lies_right(int point, int side) { return lies[point] == side && bit(detected, point); }

static void throw_point(int point, int side) {
    if (is_vacant(point + 1))
        lies[point] = (uint8_t)side;
}

static void lock(int track, int route) { owners[track] = (uint8_t)(route + 1); }

static void release(int track, int next) {
    if (is_vacant(track) && !is_vacant(next))
        owners[track] = 0;
}

static bool set_route(int route, int first, int second, int point, int side) {
    if (!bit(wanted, route) || !is_available(first, route) || !is_available(second, route))
        return false;
    if (!lies_right(point, side)) {
        throw_point(point, side);
        return false;
    }
    lock(first, route);
    lock(second, route);
    return true;
}

static void show(int signal, bool is_set, int ahead) {
    aspects[signal] = !is_set ? STOP : is_vacant(ahead) ? CLEAR : CAUTION;
}

static bool conflict(int a, int b) { return aspects[a] != STOP && aspects[b] != STOP; }

static void fail_safe(void) {
    show(0, false, 0);
    show(1, false, 0);
    show(2, false, 0);
    show(3, false, 0);
}

static void sense(void) {
    uint32_t truth = (uint32_t)(noise(0, 255) & noise(0, 255)) | (uint32_t)noise(0, 127) << 8;
    for (int i = 0; i < 3; i++)
        channels[i] = truth ^ (uint32_t)!noise(0, 5) << noise(0, 14);
}

uint32_t task(void) {
    occupied = read_group(0, TRACKS);
    detected = read_group(8, POINTS);
    wanted = read_group(11, 4);
    show(0, set_route(0, 1, 4, 0, 0), 6);
    show(1, set_route(1, 1, 5, 0, 1), 7);
    show(2, set_route(2, 2, 6, 1, 0), 0);
    show(3, set_route(3, 3, 6, 2, 1), 0);
    release(1, 4);
    release(1, 5);
    release(2, 6);
    release(3, 6);
    release(4, 2);
    release(5, 3);
    release(6, 7);
    if (conflict(0, 1) || conflict(2, 3))
        fail_safe();
    return aspects[0] + 3u * aspects[1] + 9u * aspects[2] + 27u * aspects[3] + 81 * disagreements;
}
