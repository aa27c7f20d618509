// Takes two blocks through SHA-256.
#include "port.h"
#include <lib/alg-sha256.c>

uint32_t task(void) {
    SHA256_CTX context;
    uint32_t schedule[64], working[8];
    unsigned char digest[32];
    SHA256_Init(&context);
    for (int i = 0; i < 128; i += 64)
        SHA256_Transform(context.state, frame + i, schedule, working);
    be32enc_vect(digest, context.state, 8);
    return digest[7];
}
