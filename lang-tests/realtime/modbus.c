// A Modbus RTU slave: checks a request, serves it from its registers and builds the reply.
#include "harness.h"

typedef struct {
    uint8_t bytes[48];
    int length;
} Frame;
static Frame request, reply;
static uint16_t holding[32], errors[3];
static uint8_t coils[8];

static uint16_t crc_byte(uint16_t crc, uint8_t byte) {
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++)
        crc = crc & 1 ? crc >> 1 ^ 0xa001 : crc >> 1;
    return crc;
}

static uint16_t crc_of(const uint8_t *bytes, int length) {
    uint16_t crc = 0xffff;
#pragma loopbound min 0 max 24
    for (int i = 0; i < length; i++)
        crc = crc_byte(crc, bytes[i]);
    return crc;
}

static int byte_at(int index) { return request.bytes[index]; }

static int word_at(int index) { return byte_at(index) << 8 | byte_at(index + 1); }

static void put(int byte) { reply.bytes[reply.length++] = (uint8_t)byte; }

static void put_word(int word) {
    put(word >> 8);
    put(word);
}

static void count_error(int kind) {
    if (errors[kind] < 0xffff)
        errors[kind]++;
}

static void refuse(int code) {
    reply.bytes[1] |= 0x80;
    put(code);
    count_error(2);
}

static bool fits(int first, int count, int most, int size) {
    return count >= 1 && count <= most && first + count <= size;
}

static int coil(int index) { return coils[index / 8] >> index % 8 & 1; }

static void set_coil(int index, bool on) {
    coils[index / 8] = (uint8_t)((coils[index / 8] & ~(1 << index % 8)) | on << index % 8);
}

static void echo(void) {
    put_word(word_at(2));
    put_word(word_at(4));
}

static void read_coils(int first, int count) {
    if (!fits(first, count, 16, 64)) {
        refuse(2);
        return;
    }
    int bits = 0;
#pragma loopbound min 1 max 16
    for (int i = 0; i < count; i++)
        bits |= coil(first + i) << i;
    put(2);
    put(bits);
    put(bits >> 8);
}

static void read_registers(int first, int count) {
    if (!fits(first, count, 8, 32)) {
        refuse(2);
        return;
    }
    put(2 * count);
#pragma loopbound min 1 max 8
    for (int i = 0; i < count; i++)
        put_word(holding[first + i]);
}

static void write_registers(int first, int count) {
    if (!fits(first, count, 8, 32)) {
        refuse(3);
        return;
    }
#pragma loopbound min 1 max 8
    for (int i = 0; i < count; i++)
        holding[first + i] = (uint16_t)word_at(7 + 2 * i);
    echo();
}

static void serve(void) {
    int first = word_at(2), count = word_at(4);
    put(byte_at(0));
    put(byte_at(1));
    switch (byte_at(1)) {
    case 1:
        read_coils(first, count);
        break;
    case 3:
    case 4:
        read_registers(first, count);
        break;
    case 5:
        set_coil(first & 63, count != 0);
        echo();
        break;
    case 6:
        holding[first & 31] = (uint16_t)count;
        echo();
        break;
    case 8:
        put_word(errors[0]);
        put_word(errors[1]);
        break;
    case 16:
        write_registers(first, count);
        break;
    default:
        refuse(1);
    }
}

static void sense(void) {
    static const uint8_t CODES[] = {1, 3, 4, 5, 6, 8, 16, 9};
    int length = noise(6, 24);
    for (int i = 0; i < 24; i++)
        request.bytes[i] = (uint8_t)noise(0, 9);
    request.bytes[0] = noise(0, 9) ? 17 : 3;
    request.bytes[1] = CODES[noise(0, 7)];
    request.bytes[2] = request.bytes[4] = 0;
    uint16_t crc = (uint16_t)(crc_of(request.bytes, length) + !noise(0, 9));
    request.bytes[length] = (uint8_t)(crc >> 8);
    request.bytes[length + 1] = (uint8_t)crc;
    request.length = length + 2;
}

uint32_t task(void) {
    reply.length = 0;
    if (crc_of(request.bytes, request.length - 2) != word_at(request.length - 2)) {
        count_error(0);
        return 0;
    }
    if (byte_at(0) != 17) {
        count_error(1);
        return 1;
    }
    serve();
    put_word(crc_of(reply.bytes, reply.length));
    return reply.bytes[reply.length - 1];
}
