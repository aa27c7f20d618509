// Checks a DES key, and encrypts two blocks with it.
#include <lib/des.c>
#include "frame.h"

uint32_t task(void) {
    static gl_des_ctx context;
    char sealed[16];
    gl_des_setkey(&context, frame);
    for (int i = 0; i < 16; i += 8)
        gl_des_ecb_encrypt(&context, frame + 8 + i, sealed + i);
    return gl_des_is_weak_key(frame) + sealed[3] + sealed[12];
}
