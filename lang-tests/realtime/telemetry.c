// Serializes a status record with variable-length integers, and frames it with byte stuffing.
#include "harness.h"

static struct {
    uint32_t time, flags;
    int32_t position[3], velocity[3], heat, supply;
    uint8_t mode;
} status;
static int32_t last_position[3];
static uint8_t payload[96], framed[200];
static int used, sent;

static void emit(uint32_t byte) { payload[used++] = (uint8_t)byte; }

static void emit_varint(uint32_t value) {
#pragma loopbound min 0 max 4
    while (value > 127) {
        emit(value | 128);
        value >>= 7;
    }
    emit(value);
}

static uint32_t zigzag(int32_t value) { return (uint32_t)value << 1 ^ (uint32_t)(value >> 31); }

static void emit_key(uint32_t field, uint32_t type) { emit_varint(field << 3 | type); }

static void field_unsigned(uint32_t field, uint32_t value) {
    if (!value)
        return;
    emit_key(field, 0);
    emit_varint(value);
}

static void field_signed(uint32_t field, int32_t value) { field_unsigned(field, zigzag(value)); }

static void field_fixed(uint32_t field, uint32_t value) {
    emit_key(field, 5);
    emit(value);
    emit(value >> 8);
    emit(value >> 16);
    emit(value >> 24);
}

static int open_group(uint32_t field) {
    emit_key(field, 2);
    emit(0);
    return used;
}

static void close_group(int start) { payload[start - 1] = (uint8_t)(used - start); }

static int32_t change(int axis) {
    int32_t step = status.position[axis] - last_position[axis];
    last_position[axis] = status.position[axis];
    return step;
}

static void field_vector(uint32_t field, int32_t x, int32_t y, int32_t z) {
    int start = open_group(field);
    field_signed(1, x);
    field_signed(2, y);
    field_signed(3, z);
    close_group(start);
}

static void serialize(void) {
    used = 0;
    field_fixed(1, status.time);
    field_unsigned(2, status.mode);
    field_unsigned(3, status.flags);
    field_vector(4, change(0), change(1), change(2));
    field_vector(5, status.velocity[0], status.velocity[1], status.velocity[2]);
    int start = open_group(6);
    field_signed(1, status.heat);
    field_signed(2, status.supply);
    close_group(start);
}

static void transmit(int byte) { framed[sent++] = (uint8_t)byte; }

static bool is_special(int byte) { return byte == 0x7e || byte == 0x7d; }

static void stuff(int byte) {
    if (is_special(byte)) {
        transmit(0x7d);
        transmit(byte ^ 32);
    } else
        transmit(byte);
}

static int add_modulo(int sum, int byte) { return (sum + byte) % 255; }

static void frame(void) {
    int first = 0, second = 0;
    sent = 0;
    transmit(0x7e);
    stuff(used);
#pragma loopbound min 5 max 56
    for (int i = 0; i < used; i++) {
        first = add_modulo(first, payload[i]);
        second = add_modulo(second, first);
        stuff(payload[i]);
    }
    stuff(first);
    stuff(second);
    transmit(0x7e);
}

static void sense(void) {
    status.time += 100;
    status.flags = (uint32_t)noise(0, 1 << 24);
    status.mode = (uint8_t)noise(0, 9);
    for (int i = 0; i < 3; i++) {
        status.position[i] = noise(-4000000, 4000000);
        status.velocity[i] = noise(-9000, 9000);
    }
    status.heat = noise(-40, 125);
    status.supply = noise(0, 5000);
}

uint32_t task(void) {
    serialize();
    frame();
    return (uint32_t)sent * 256 + framed[sent - 2];
}
