// Solves a liveness problem on a made-up graph, with each kind of bit set.
#include "support.h"
#include <bitset.h>

enum { BLOCKS = 300, VALUES = 1500 };

int main(void) {
    const unsigned kinds[] = {BITSET_FIXED, BITSET_SPARSE, BITSET_VARIABLE, BITSET_VARIABLE | BITSET_DENSE};
    for (size_t kind = 0; kind < LENGTH_OF(kinds); kind++) {
        bitset live[BLOCKS], uses[BLOCKS], kills[BLOCKS], out = bitset_create(VALUES, kinds[kind]),
                                                          kept = bitset_create(VALUES, kinds[kind]);
        int jumps[BLOCKS];
        for (int block = 0; block < BLOCKS; block++) {
            live[block] = bitset_create(VALUES, kinds[kind]);
            uses[block] = bitset_create(VALUES, kinds[kind]);
            kills[block] = bitset_create(VALUES, kinds[kind]);
            jumps[block] = (block + BLOCKS - 6 + pick(20)) % BLOCKS;
            for (int i = 0; i < 5; i++) {
                bitset_set(kills[block], block * 5 + i);
                bitset_set(uses[block], (block * 5 + VALUES - pick(60)) % VALUES);
            }
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (int block = BLOCKS - 2; block >= 0; block--) {
                bitset_or(out, live[block + 1], live[jumps[block]]);
                bitset_andn(kept, out, kills[block]);
                changed |= bitset_or_cmp(live[block], kept, uses[block]);
            }
        }
        for (int block = 0; block < BLOCKS; block++) {
            bitset_iterator iterator;
            bitset_bindex value;
            BITSET_FOR_EACH(iterator, live[block], value, 0) { absorb(value); }
            absorb(bitset_count(live[block]) + bitset_disjoint_p(live[block], kills[block]));
        }
    }
    return print_checksum();
}
