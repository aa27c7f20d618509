// Decodes a block of prefix codes and back references, as a boot loader's decompressor does.
#include "harness.h"

static const uint8_t LITERAL_COUNTS[7] = {0, 1, 2, 3, 6, 6, 12}, LENGTH_COUNTS[3] = {1, 1, 2},
                     DISTANCE_COUNTS[4] = {0, 2, 3, 2};
static uint8_t packed[64], window[64];
static unsigned bit_position, written;
static uint32_t low_sum, high_sum;

static unsigned byte_at(unsigned index) { return packed[index % 64]; }

static unsigned get_bit(void) {
    unsigned bit = byte_at(bit_position / 8) >> bit_position % 8 & 1;
    bit_position++;
    return bit;
}

static unsigned get_bits(int count) {
    unsigned value = 0;
#pragma loopbound min 0 max 8
    for (int i = 0; i < count; i++)
        value |= get_bit() << i;
    return value;
}

static void align(void) { bit_position = (bit_position + 7) & ~7u; }

static unsigned decode(const uint8_t *counts, int longest) {
    unsigned code = 0, first = 0, index = 0;
#pragma loopbound min 1 max 7
    for (int length = 0; length < longest; length++) {
        code |= get_bit();
        if (code - first < counts[length])
            return index + code - first;
        index += counts[length];
        first = (first + counts[length]) * 2;
        code *= 2;
    }
    return 0;
}

static uint32_t reduce(uint32_t sum) { return sum >= 65521 ? sum - 65521 : sum; }

static void digest(unsigned byte) {
    low_sum = reduce(low_sum + byte);
    high_sum = reduce(high_sum + low_sum);
}

static void output(unsigned byte) {
    window[written++ % 64] = (uint8_t)byte;
    digest(byte & 255);
}

static unsigned earlier(unsigned distance) { return window[(written - distance) % 64]; }

static unsigned read_distance(void) {
    unsigned code = decode(DISTANCE_COUNTS, 4);
    return code < 2 ? code + 1 : (1u << (code - 1)) + get_bits((int)code - 1);
}

static void repeat(unsigned distance, unsigned length) {
#pragma loopbound min 2 max 5
    for (unsigned i = 0; i < length; i++)
        output(earlier(distance));
}

static void token(void) {
    if (!get_bit()) {
        output('a' + decode(LITERAL_COUNTS, 7));
        return;
    }
    switch (get_bits(2)) {
    case 0:
        output(get_bits(8));
        break;
    case 1:
        output(earlier(1) + get_bits(3));
        break;
    case 2:
        repeat(1, 2 + get_bits(2));
        break;
    default: {
        unsigned length = 2 + decode(LENGTH_COUNTS, 3);
        repeat(read_distance(), length);
    }
    }
}

static bool read_header(void) {
    unsigned method = get_bits(4), size = get_bits(4), check = get_bits(8);
    if (get_bit())
        get_bits(7);
    align();
    return (method + size + check) % 31 != 0;
}

static uint32_t read_trailer(void) {
    align();
    uint32_t high = get_bits(8);
    return high << 8 | get_bits(8);
}

static void sense(void) {
    for (int i = 0; i < 64; i++)
        packed[i] = (uint8_t)noise(0, 255);
}

uint32_t task(void) {
    bit_position = 0;
    low_sum = 1;
    high_sum = 0;
    if (!read_header())
        return 0;
    for (int i = 0; i < 16; i++)
        token();
    return (high_sum << 16 | low_sum) ^ read_trailer();
}
