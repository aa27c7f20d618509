// Runs each case on seeded random operands, and prints a hash of all that it gave and wrote.
#include "cases.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 240 };

static uint64_t seed;

static uint64_t next(void) {
    uint64_t bits = seed += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

static double next_real(void) {
    static const double EDGES[] = {0.0, -0.0, 0.5, -1.5, 2.5, 1, 2147483648.0, 1e19, 1e-40, INFINITY, -INFINITY, NAN};
    return next() % 3 ? (double)(int32_t)next() / 65536 : EDGES[next() % (sizeof EDGES / sizeof *EDGES)];
}

// Uniform bits would seldom be a shift count, an end of a range, an ordinary float or equal to another operand.
static void fill(unsigned char *bytes, const unsigned char *previous, unsigned kind, size_t width) {
    for (size_t at = 0; at < OPERAND_BYTES; at += width) {
        uint64_t lane = next(), sign = (uint64_t)1 << (8 * width - 1);
        double real = next_real();
        float single = (float)real;
        if (kind == 0)
            lane %= next() % 2 ? 18 : 70;
        else if (kind == 1)
            lane = (lane & sign) + lane % 3 - 1;
        else if (kind <= 3 && width >= 4)
            memcpy(&lane, width == 4 ? (void *)&single : (void *)&real, width);
        memcpy(bytes + at, previous && next() % 4 == 0 ? previous + at : (unsigned char *)&lane, width);
    }
}

static void unify_nans(unsigned char *bytes, size_t width) {
    for (size_t at = 0; width && at < OPERAND_BYTES; at += width) {
        float single;
        double real;
        memcpy(width == 4 ? (void *)&single : (void *)&real, bytes + at, width);
        if (width == 4 ? isnan(single) : isnan(real))
            memset(bytes + at, 0xFF, width);
    }
}

static uint64_t mix(uint64_t hash, const unsigned char *bytes, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word;
        memcpy(&word, bytes + at, 8);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return hash;
}

int main(void) {
    static State starts[ROUNDS], state;
    for (State *start = starts; start < starts + ROUNDS; start++) {
        unsigned kind = next() % 5;
        size_t width = kind == 2 || kind == 3 ? 4U << (kind - 2) : 1U << next() % 4;
        for (int i = 0; i < MOST_OPERANDS; i++)
            fill(start->operands[i], i ? start->operands[i - 1] : NULL, i || next() % 2 ? kind : 4, width);
        for (int at = 0; at < MEMORY_BYTES; at += OPERAND_BYTES)
            fill(start->memory + at, NULL, 4, 8);
    }
    for (const Case *test = CASES; test->name; test++) {
        uint64_t hash = 0;
        for (int round = 0; round < ROUNDS; round++) {
            state = starts[round];
            test->run(&state);
            unify_nans(state.result, (size_t)test->nan_bytes);
            hash = mix(mix(hash, state.result, OPERAND_BYTES), state.memory, MEMORY_BYTES);
        }
        printf("%s: %016llx\n", test->name, (unsigned long long)hash);
    }
}
