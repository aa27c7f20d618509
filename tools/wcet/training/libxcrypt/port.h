// Stands in for libxcrypt's crypt-port.h, which needs its configure script.
#include "harness.h"
#define _CRYPT_PORT_H 1
#define INCLUDE_sha256crypt 1
#define INCLUDE_sha512crypt 1
#define INCLUDE_descrypt 1
#define MIN_SIZE(count) static count
#define explicit_bzero(place, size) memset(place, 0, size)

static unsigned char frame[128];

static void sense(void) {
    for (int i = 0; i < 128; i++)
        frame[i] = noise(0, 255);
}
