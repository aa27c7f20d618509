// The SplitMix64 generator: the same seed gives the same numbers everywhere.
#include "support/support.h"

uint64_t random_next(Random *random) {
    uint64_t value = random->state += 0x9E3779B97F4A7C15U;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
}

uint64_t random_below(Random *random, uint64_t limit) { return (uint64_t)((Uint128)random_next(random) * limit >> 64); }

double random_uniform(Random *random) { return (double)(random_next(random) >> 11) * 0x1p-53; }
