// Encrypts a block twice with a salted DES.
#include "port.h"
#include <lib/alg-des.c>
#include <lib/alg-des-tables.c>

uint32_t task(void) {
    struct des_ctx context;
    unsigned char sealed[8];
    des_set_key(&context, frame);
    des_set_salt(&context, frame[8]);
    des_crypt_block(&context, sealed, frame + 16, 2, false);
    return sealed[2];
}
