// Reads a pressure sensor over a bit-banged two-wire bus, and compensates its readings.
#include "harness.h"

enum { CLOCK, DATA };
static volatile uint32_t port, wire;
static int bit_time, failures;
static int32_t coefficients[3];

static void set_line(int line, bool high) {
    if (high)
        port |= 1u << line;
    else
        port &= ~(1u << line);
}

static bool get_line(int line) { return line == CLOCK ? port & 1 : wire >> (bit_time++ & 31) & 1; }

static void pause_for(int ticks) {
#pragma loopbound min 1 max 6
    for (int i = 0; i < ticks; i++)
        (void)port;
}

static void raise_clock(void) {
    set_line(CLOCK, true);
    for (int patience = 0; patience < 3 && !get_line(CLOCK); patience++)
        pause_for(1);
    pause_for(2);
}

static void lower_clock(void) {
    set_line(CLOCK, false);
    pause_for(1);
}

static void start(void) {
    set_line(DATA, true);
    raise_clock();
    set_line(DATA, false);
    pause_for(4);
    lower_clock();
}

static void stop(void) {
    set_line(DATA, false);
    raise_clock();
    set_line(DATA, true);
    pause_for(6);
}

static bool exchange_bit(bool bit) {
    set_line(DATA, bit);
    raise_clock();
    bool seen = get_line(DATA);
    lower_clock();
    return seen;
}

static void send(int byte) {
    for (int i = 7; i >= 0; i--)
        exchange_bit(byte >> i & 1);
    failures += exchange_bit(true);
}

static int receive(bool is_last) {
    int byte = 0;
    for (int i = 0; i < 8; i++)
        byte = byte * 2 + exchange_bit(true);
    exchange_bit(is_last);
    return byte;
}

static void select_register(int address) {
    start();
    send(0xec);
    send(address);
}

static void write_register(int address, int value) {
    select_register(address);
    send(value);
    stop();
}

static int32_t read_registers(int address, int count) {
    int32_t value = 0;
    select_register(address);
    start();
    send(0xed);
#pragma loopbound min 1 max 3
    for (int i = 0; i < count; i++)
        value = value * 256 + receive(i == count - 1);
    stop();
    return value;
}

static int32_t term(int32_t x, int index, int shift) { return (int32_t)((int64_t)x * coefficients[index] >> shift); }

static int32_t compensate(int32_t pressure, int32_t heat) {
    int32_t offset = term(heat, 0, 12) + term(term(heat, 1, 16), 1, 16);
    return term(pressure - offset, 2, 18);
}

static void sense(void) {
    wire = (uint32_t)noise(0, 1 << 26) * 61;
    for (int i = 0; i < 3; i++)
        coefficients[i] = noise(1000, 30000);
}

uint32_t task(void) {
    if (read_registers(0xf3, 1) & 8)
        return 0;
    int32_t pressure = read_registers(0xf7, 3), heat = read_registers(0xfa, 2);
    write_register(0xf4, 0x25);
    return (uint32_t)(compensate(pressure, heat) + failures);
}
