// Takes blocks through RC2 and back.
#include <lib/arctwo.c>
#include "frame.h"

uint32_t task(void) {
    arctwo_context context;
    char sealed[32], opened[8];
    memcpy(context.S, frame, sizeof context.S);
    arctwo_encrypt(&context, frame, sealed, sizeof sealed);
    arctwo_decrypt(&context, sealed, opened, sizeof opened);
    return sealed[30] + opened[1];
}
