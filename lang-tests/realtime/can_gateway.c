// A CAN gateway that unpacks signals from engine and chassis frames, and packs them for the dashboard.
#include "harness.h"

typedef struct {
    uint16_t id;
    uint8_t data[8];
} Message;
enum { SPEED, REVOLUTIONS, COOLANT, THROTTLE, STEERING, BRAKE, GEAR, FUEL, SIGNALS };
static Message inbox[4], outbox[2];
static int32_t signals[SIGNALS];
static uint8_t ages[SIGNALS];

static uint32_t bit_at(const uint8_t *data, int index) { return data[index >> 3] >> (index & 7) & 1u; }

static uint32_t extract(const Message *m, int start, int width) {
    uint32_t value = 0;
#pragma loopbound min 1 max 16
    for (int i = 0; i < width; i++)
        value |= bit_at(m->data, start + i) << i;
    return value;
}

static void insert(Message *m, int start, int width, int32_t value) {
#pragma loopbound min 1 max 16
    for (int i = 0; i < width; i++) {
        int at = start + i;
        m->data[at >> 3] = (uint8_t)((m->data[at >> 3] & ~(1u << (at & 7))) | ((uint32_t)value >> i & 1) << (at & 7));
    }
}

static int32_t extend(uint32_t value, int width) { return (int32_t)(value ^ 1u << (width - 1)) - (1 << (width - 1)); }

static int32_t rescale(int32_t value, int numerator, int denominator, int offset) {
    return value * numerator / denominator + offset;
}

static void publish(int signal, int32_t value) {
    signals[signal] = value;
    ages[signal] = 0;
}

static int32_t fresh(int signal, int32_t fallback) { return ages[signal] < 5 ? signals[signal] : fallback; }

static uint8_t checksum(const Message *m) {
    unsigned sum = m->id;
    for (int i = 0; i < 7; i++)
        sum += m->data[i];
    return (uint8_t)~sum;
}

static void take_engine(const Message *m) {
    publish(REVOLUTIONS, rescale((int32_t)extract(m, 0, 16), 1, 4, 0));
    publish(COOLANT, rescale((int32_t)extract(m, 16, 8), 3, 4, -48));
    publish(THROTTLE, rescale((int32_t)extract(m, 24, 7), 100, 127, 0));
}

static void take_chassis(const Message *m) {
    publish(SPEED, rescale((int32_t)extract(m, 0, 13), 9, 160, 0));
    publish(STEERING, extend(extract(m, 13, 12), 12));
    publish(BRAKE, (int32_t)extract(m, 25, 1));
}

static void take_body(const Message *m) {
    publish(GEAR, (int32_t)extract(m, 4, 3));
    publish(FUEL, rescale((int32_t)extract(m, 8, 6), 100, 63, 0));
}

static void route(const Message *m) {
    if (checksum(m) != m->data[7])
        return;
    if (m->id == 0x100)
        take_engine(m);
    else if (m->id == 0x101)
        take_chassis(m);
    else
        take_body(m);
}

static void send_gauges(Message *m) {
    insert(m, 0, 9, fresh(SPEED, 0));
    insert(m, 9, 8, rescale(fresh(REVOLUTIONS, 0), 1, 50, 0));
    insert(m, 17, 7, fresh(FUEL, 0));
    insert(m, 24, 3, fresh(GEAR, 7));
    m->data[7] = checksum(m);
}

static void send_lamps(Message *m) {
    insert(m, 0, 1, fresh(COOLANT, 200) > 110);
    insert(m, 1, 1, fresh(BRAKE, 1));
    insert(m, 2, 1, fresh(FUEL, 0) < 10);
    m->data[7] = checksum(m);
}

static void sense(void) {
    for (int i = 0; i < 4; i++) {
        inbox[i].id = (uint16_t)noise(0x100, 0x102);
        for (int j = 0; j < 7; j++)
            inbox[i].data[j] = (uint8_t)noise(0, 255);
        inbox[i].data[7] = (uint8_t)(checksum(&inbox[i]) + !noise(0, 15));
    }
}

uint32_t task(void) {
    for (int i = 0; i < SIGNALS; i++)
        ages[i] += ages[i] < 255;
    for (int i = 0; i < 4; i++)
        route(&inbox[i]);
    send_gauges(&outbox[0]);
    send_lamps(&outbox[1]);
    return outbox[0].data[7] * 256u + outbox[1].data[7];
}
