// A table-free CRC-32 over a memory page. Single path.
#include "harness.h"

static uint8_t page[64];

static uint32_t shift_bit(uint32_t crc) { return crc >> 1 ^ (0xedb88320 & (0u - (crc & 1))); }

static uint32_t add_byte(uint32_t crc, uint8_t byte) {
    crc ^= byte;
    for (int i = 0; i < 8; i++)
        crc = shift_bit(crc);
    return crc;
}

static uint32_t add_half(uint32_t crc, const uint8_t *bytes) {
    for (int i = 0; i < 32; i++)
        crc = add_byte(crc, bytes[i]);
    return crc;
}

static void sense(void) {
    for (int i = 0; i < 64; i++)
        page[i] = (uint8_t)noise(0, 255);
}

uint32_t task(void) { return ~add_half(add_half(~0u, page), page + 32); }
