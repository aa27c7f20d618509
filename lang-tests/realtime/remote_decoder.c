// Decodes three infrared remote protocols at once, from the widths of pulses.
#include "harness.h"

typedef struct {
    int state, count;
    uint32_t bits;
} Decoder;
static Decoder spaced, widths, halves;
static uint16_t pulses[24];
static uint32_t keys[4], key_count, last_key;

static bool is_near(int width, int nominal) { return 4 * width > 3 * nominal && 4 * width < 5 * nominal; }

static void restart(Decoder *d) { *d = (Decoder){0}; }

static void go(Decoder *d, int state) { d->state = state; }

static bool shift_in(Decoder *d, bool bit, int wanted) {
    d->bits = d->bits << 1 | bit;
    return ++d->count == wanted;
}

static uint32_t mirrored(uint32_t bits, int count) {
    uint32_t result = 0;
#pragma loopbound min 5 max 8
    for (int i = 0; i < count; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

static void deliver(Decoder *d, int protocol, uint32_t code) {
    uint32_t key = (uint32_t)protocol << 16 | code;
    if (key != last_key)
        keys[key_count++ & 3] = key;
    last_key = key;
    restart(d);
}

static void expect(Decoder *d, bool is_right, int state) {
    if (is_right)
        go(d, state);
    else
        restart(d);
}

static void by_spacing(Decoder *d, int width, bool is_mark) {
    if (d->state == 0)
        expect(d, is_mark && is_near(width, 2400), 1);
    else if (d->state == 1)
        expect(d, is_near(width, 1200) || is_near(width, 600), 2);
    else if (is_mark)
        expect(d, is_near(width, 600), 2);
    else if (!is_near(width, 600) && !is_near(width, 1700))
        restart(d);
    else if (shift_in(d, is_near(width, 1700), 8))
        deliver(d, 1, mirrored(d->bits, 8));
}

static void by_width(Decoder *d, int width, bool is_mark) {
    if (d->state == 0)
        expect(d, is_mark && is_near(width, 2400), 1);
    else if (!is_mark)
        expect(d, is_near(width, 600), 1);
    else if (!is_near(width, 600) && !is_near(width, 1200))
        restart(d);
    else if (shift_in(d, is_near(width, 1200), 10))
        deliver(d, 2, mirrored(d->bits >> 5, 5) | mirrored(d->bits, 5) << 8);
}

static void half_bit(Decoder *d, bool level) {
    go(d, !d->state);
    if (!d->state && shift_in(d, level, 9))
        deliver(d, 3, d->bits & 63);
}

static void by_phase(Decoder *d, int width, bool is_mark) {
    if (is_near(width, 600))
        half_bit(d, is_mark);
    else if (is_near(width, 1200)) {
        half_bit(d, is_mark);
        half_bit(d, is_mark);
    } else
        restart(d);
}

static void on_edge(int width, bool is_mark) {
    by_spacing(&spaced, width, is_mark);
    by_width(&widths, width, is_mark);
    by_phase(&halves, width, is_mark);
}

static void sense(void) {
    int style = noise(0, 1);
    for (int i = 0; i < 24; i++)
        pulses[i] = (uint16_t)(noise(-90, 90) + (!i                              ? 2400
                                                 : i % 2 != style || noise(0, 1) ? 600
                                                 : style                         ? 1700
                                                                                 : 1200));
}

uint32_t task(void) {
    for (int i = 0; i < 24; i += 2) {
        on_edge(pulses[i], true);
        on_edge(pulses[i + 1], false);
    }
    return last_key + key_count;
}
