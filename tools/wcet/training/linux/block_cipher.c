// Expands a key, and takes a block through AES and back.
#include "kernel.h"
#include <include/crypto/aes.h>
#include <lib/crypto/aes.c>

uint32_t task(void) {
    static struct crypto_aes_ctx context;
    u8 block[16];
    aes_expandkey(&context, (u8 *)words, 16);
    aes_encrypt(&context, block, (u8 *)(words + 4));
    aes_decrypt(&context, block, block);
    return block[3];
}
