// A soft-decision Viterbi decoder for an eight-state convolutional code, with a descrambler.
#include "harness.h"

static uint8_t soft[48], received[48], decisions[24];
static int metrics[8], next[8], costs[4];

static int distance(int level, int bit) { return bit ? 7 - level : level; }

static int pair_cost(const uint8_t *pair, int first, int second) {
    return distance(pair[0], first) + distance(pair[1], second);
}

static void branch_costs(const uint8_t *pair) {
    costs[0] = pair_cost(pair, 0, 0);
    costs[1] = pair_cost(pair, 0, 1);
    costs[2] = pair_cost(pair, 1, 0);
    costs[3] = pair_cost(pair, 1, 1);
}

static int parity(unsigned x) {
    x ^= x >> 4;
    x ^= x >> 2;
    return (int)((x ^ x >> 1) & 1);
}

static int symbol(unsigned window) { return parity(window & 13) * 2 + parity(window & 15); }

static int through(unsigned window) { return metrics[window >> 1] + costs[symbol(window)]; }

static unsigned select_path(unsigned state) {
    int low = through(state), high = through(state + 8);
    next[state] = high < low ? high : low;
    return (unsigned)(high < low) << state;
}

static int best_state(void) {
    int best = 0;
    for (int s = 1; s < 8; s++)
        if (metrics[s] < metrics[best])
            best = s;
    return best;
}

static void renormalize(void) {
    int floor = metrics[best_state()];
    for (int s = 0; s < 8; s++)
        metrics[s] -= floor;
}

static uint8_t advance(const uint8_t *pair) {
    branch_costs(pair);
    unsigned bits = select_path(0) | select_path(1) | select_path(2) | select_path(3) | select_path(4) |
                    select_path(5) | select_path(6) | select_path(7);
    memcpy(metrics, next, sizeof metrics);
    return (uint8_t)bits;
}

static int step_back(int state, int time) { return state >> 1 | (decisions[time] >> state & 1) << 2; }

static uint32_t trace_back(void) {
    uint32_t bits = 0;
    int state = best_state();
    for (int time = 23; time >= 0; time--) {
        bits |= (uint32_t)(state & 1) << time;
        state = step_back(state, time);
    }
    return bits;
}

static int interleaved(int index, int rows, int columns) { return index % rows * columns + index / rows; }

static uint32_t descramble(uint32_t bits) {
    unsigned shift = 0x5d;
    for (int i = 0; i < 24; i++) {
        unsigned bit = (unsigned)parity(shift & 0x48);
        shift = (shift << 1 | bit) & 127;
        bits ^= bit << i;
    }
    return bits;
}

static bool is_intact(uint32_t bits) {
    return !(parity(bits & 255) ^ parity(bits >> 8 & 255) ^ parity(bits >> 16 & 255));
}

static void sense(void) {
    for (int i = 0; i < 48; i++)
        received[i] = (uint8_t)noise(0, 7);
}

uint32_t task(void) {
    for (int i = 0; i < 48; i++)
        soft[i] = received[interleaved(i, 6, 8)];
    for (int time = 0; time < 24; time++)
        decisions[time] = advance(soft + 2 * time);
    renormalize();
    uint32_t bits = descramble(trace_back());
    return is_intact(bits) ? bits : ~bits;
}
