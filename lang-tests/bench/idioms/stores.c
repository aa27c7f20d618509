// Writes integers in network order, a byte at a time.
#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) void put_header(unsigned char *out, uint64_t stamp, uint64_t length) {
#define BYTES(at, value) \
    out[at] = value >> 56, out[at + 1] = value >> 48, out[at + 2] = value >> 40, out[at + 3] = value >> 32, \
    out[at + 4] = value >> 24, out[at + 5] = value >> 16, out[at + 6] = value >> 8, out[at + 7] = value
    BYTES(0, stamp);
    BYTES(8, length);
}

int main(void) {
    static unsigned char packets[4096];
    for (uint64_t i = 0; i < 20000000; i++)
        put_header(packets + i % 256 * 16, i * 0x9E3779B97F4A7C15, i);
    printf("%d %d\n", packets[3], packets[4095]);
}
