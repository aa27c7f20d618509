// Finds beats in an electrocardiogram, and raises rhythm alarms.
#include "harness.h"

typedef struct {
    int32_t values[32];
    uint32_t position;
    int32_t total;
} Window;
static Window raw, smooth, slopes, energies, intervals;
static int16_t samples[24];
static int32_t signal_level = 2000, noise_level = 200, since_beat, previous;
static uint32_t alarms;

static int32_t back(const Window *w, uint32_t age) { return w->values[(w->position - age) % 32]; }

static void append(Window *w, int32_t value) { w->values[++w->position % 32] = value; }

static int32_t running_mean(Window *w, int32_t value, int length) {
    w->total += value - back(w, (uint32_t)length - 1);
    append(w, value);
    return w->total / length;
}

static int32_t follow(int32_t level, int32_t peak, int slowness) { return level + (peak - level) / slowness; }

static int32_t cap(int32_t x, int32_t most) { return x > most ? most : x; }

static int32_t gap(int32_t a, int32_t b) { return a > b ? a - b : b - a; }

static int32_t band_pass(int32_t sample) {
    int32_t low = running_mean(&raw, sample, 6);
    int32_t drift = running_mean(&smooth, low, 31);
    return back(&smooth, 15) - drift;
}

static int32_t slope(int32_t value) {
    append(&slopes, value);
    return (2 * back(&slopes, 0) + back(&slopes, 1) - back(&slopes, 3) - 2 * back(&slopes, 4)) / 8;
}

static int32_t envelope(int32_t value) { return running_mean(&energies, cap(value * value, 60000), 12); }

static int32_t threshold(void) { return follow(noise_level, signal_level, 4); }

static void flag(int bit, bool on) { alarms = (alarms & ~(1u << bit)) | (uint32_t)on << bit; }

static int32_t variability(void) {
    int32_t sum = 0;
    for (int i = 0; i < 7; i++)
        sum += gap(back(&intervals, (uint32_t)i), back(&intervals, (uint32_t)i + 1));
    return sum / 7;
}

static void beat(int32_t peak) {
    signal_level = follow(signal_level, peak, 8);
    int32_t usual = running_mean(&intervals, cap(since_beat, 999), 8);
    flag(0, usual < 20);
    flag(1, usual > 75);
    flag(2, gap(since_beat, usual) * 4 > usual);
    since_beat = 0;
}

static void classify(int32_t peak) {
    if (since_beat > 10 && peak > threshold())
        beat(peak);
    else if (since_beat > 80 && peak > threshold() / 2)
        beat(peak);
    else
        noise_level = follow(noise_level, peak, 8);
}

static void process(int32_t sample) {
    int32_t energy = envelope(slope(band_pass(sample)));
    since_beat++;
    if (energy < previous)
        classify(previous);
    previous = energy;
}

static bool is_lead_off(void) { return gap(back(&raw, 0), 0) > 2000 && gap(back(&raw, 1), 0) > 2000; }

static void sense(void) {
    for (int i = 0; i < 24; i++)
        samples[i] = (int16_t)noise(-2047, 2047);
}

uint32_t task(void) {
    for (int i = 0; i < 24; i++)
        process(samples[i]);
    flag(3, variability() > 12);
    flag(4, since_beat > 200);
    flag(5, is_lead_off());
    return alarms + (uint32_t)threshold() * 64;
}
