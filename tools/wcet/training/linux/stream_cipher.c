// Makes two blocks of ChaCha's key stream.
#include "kernel.h"
#include <lib/crypto/chacha.c>

uint32_t task(void) {
    u8 stream[128];
    chacha_block_generic(words, stream, 20);
    chacha_block_generic(words, stream + 64, 12);
    return stream[9] + stream[99];
}
