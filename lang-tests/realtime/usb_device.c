// Handles a control request of a USB device, through its endpoint registers.
#include "harness.h"

enum { STATUS, CONTROL, ADDRESS, COUNT, FIFO, ENDPOINT, REGISTERS = ENDPOINT + 4 };
static volatile uint32_t hardware[REGISTERS];
static uint8_t setup[8], configuration, idle_rate;
static const uint8_t DEVICE[18] = {18, 1, 0, 2, 0, 0, 0, 64, 0x34, 0x12, 1, 0, 0, 1, 1, 2, 0, 1},
                     LAYOUT[25] = {9, 2, 25, 0, 1, 1, 0, 0x80, 50, 9, 4, 0, 0, 1, 3, 0, 0, 0, 7, 5, 0x81, 3, 8, 0, 10};
static uint32_t sent;

static uint32_t peek(int index) { return hardware[index]; }

static void poke(int index, uint32_t value) { hardware[index] = value; }

static void modify(int index, uint32_t clear, uint32_t set) { poke(index, (peek(index) & ~clear) | set); }

static int word(int offset) { return setup[offset] | setup[offset + 1] << 8; }

static int shorter(int a, int b) { return a < b ? a : b; }

static void queue(int byte) {
    poke(FIFO, (uint32_t)byte);
    sent = sent * 3 + (uint32_t)byte;
}

static void arm(int length) {
    poke(COUNT, (uint32_t)length);
    modify(ENDPOINT, 3, 2);
}

static void stall(int endpoint, bool on) { modify(ENDPOINT + (endpoint & 3), 4, on ? 4 : 0); }

static void send_bytes(const uint8_t *bytes, int size) {
    int length = shorter(size, word(6));
#pragma loopbound min 0 max 25
    for (int i = 0; i < length; i++)
        queue(bytes[i]);
    arm(length);
}

static void send_text(const char *text, int length) {
    queue(2 * length + 2);
    queue(3);
#pragma loopbound min 4 max 10
    for (int i = 0; i < length; i++) {
        queue(text[i]);
        queue(0);
    }
    arm(shorter(2 * length + 2, word(6)));
}

static void describe(void) {
    switch (word(2)) {
    case 0x100:
        send_bytes(DEVICE, 18);
        break;
    case 0x200:
        send_bytes(LAYOUT, 25);
        break;
    case 0x301:
        send_text("Acme", 4);
        break;
    case 0x302:
        send_text("Foot pedal", 10);
        break;
    default:
        stall(0, true);
    }
}

static void configure(int value) {
    configuration = (uint8_t)value;
    for (int e = 1; e < 4; e++) {
        modify(ENDPOINT + e, 0xff, value ? 0x81 : 0);
        stall(e, false);
    }
    arm(0);
}

static void standard_request(void) {
    switch (setup[1]) {
    case 0:
        queue(peek(ENDPOINT + (word(4) & 3)) >> 2 & 1);
        queue(0);
        arm(2);
        break;
    case 1:
    case 3:
        stall(word(4), setup[1] == 3);
        arm(0);
        break;
    case 5:
        poke(ADDRESS, (uint32_t)word(2) & 127);
        arm(0);
        break;
    case 6:
        describe();
        break;
    case 8:
        send_bytes(&configuration, 1);
        break;
    case 9:
        configure(word(2) & 1);
        break;
    default:
        stall(0, true);
    }
}

static void class_request(void) {
    if (setup[1] == 2)
        send_bytes(&idle_rate, 1);
    else {
        idle_rate = setup[3];
        arm(0);
    }
}

static void sense(void) {
    for (int i = 0; i < 8; i++)
        setup[i] = (uint8_t)noise(0, 2);
    setup[1] = (uint8_t)(noise(0, 1) ? 6 : noise(0, 9));
    setup[3] = (uint8_t)noise(1, 3);
    poke(STATUS, (uint32_t)noise(1, 3));
}

uint32_t task(void) {
    if (peek(STATUS) & 1) {
        poke(ADDRESS, 0);
        configure(0);
    }
    if (peek(STATUS) & 2) {
        if (setup[0] == 2)
            class_request();
        else
            standard_request();
    }
    modify(STATUS, 3, 0);
    return sent + peek(COUNT);
}
