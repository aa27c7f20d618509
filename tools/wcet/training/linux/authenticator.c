// Computes a frame's Poly1305 tag.
#include "kernel.h"

enum { POLY1305_BLOCK_SIZE = 16 };
struct poly1305_state { u32 h[5]; };
struct poly1305_core_key { struct { u32 r[5]; } key, precomputed_s; };

#include <lib/crypto/poly1305-donna32.c>

uint32_t task(void) {
    struct poly1305_core_key key;
    struct poly1305_state state = {{0}};
    u8 tag[16];
    poly1305_core_setkey(&key, (u8 *)words);
    poly1305_core_blocks(&state, &key, words + 8, 6, 1);
    poly1305_core_emit(&state, words + 4, tag);
    return tag[0] + tag[15];
}
