// A three-phase electricity meter: RMS values, power, harmonics and tariff registers.
#include "harness.h"

enum { SAMPLES = 16 };
typedef struct {
    int32_t volts, amperes, active, reactive, distortion;
} Reading;
static int16_t voltages[3][SAMPLES], currents[3][SAMPLES];
static Reading readings[3];
static int64_t registers[4];
static int minute;

static int64_t correlate(const int16_t *a, const int16_t *b, int lag) {
    int64_t sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        sum += a[i] * b[(i + lag) % SAMPLES];
    return sum;
}

static int32_t per_sample(int64_t sum) { return (int32_t)(sum / SAMPLES); }

static int32_t square_root(int32_t x) {
    int32_t root = 0;
    for (int32_t bit = 1 << 28, n = 0; n < 15; n++, bit >>= 2) {
        if (x >= root + bit) {
            x -= root + bit;
            root = root / 2 + bit;
        } else
            root /= 2;
    }
    return root;
}

static int32_t rms(const int16_t *wave) { return square_root(per_sample(correlate(wave, wave, 0))); }

static int32_t fraction(int32_t x, int32_t q12) { return (int32_t)((int64_t)x * q12 / 4096); }

static void remove_mean(int16_t *wave) {
    int64_t sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        sum += wave[i];
    int32_t mean = per_sample(sum);
    for (int i = 0; i < SAMPLES; i++)
        wave[i] = (int16_t)(wave[i] - mean);
}

static int32_t harmonic(const int16_t *wave, int32_t coefficient) {
    int32_t a = 0, b = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int32_t next = wave[i] / 8 + fraction(a, coefficient) - b;
        b = a;
        a = next;
    }
    return fraction(a, a) + fraction(b, b) - fraction(fraction(a, b), coefficient);
}

static int32_t percent(int32_t part, int32_t whole) { return whole > 0 ? (int32_t)((int64_t)part * 100 / whole) : 0; }

static void measure(int phase) {
    Reading *r = &readings[phase];
    int16_t *v = voltages[phase], *a = currents[phase];
    remove_mean(v);
    remove_mean(a);
    r->volts = fraction(rms(v), 810);
    r->amperes = fraction(rms(a), 330);
    r->active = per_sample(correlate(v, a, 0));
    r->reactive = per_sample(correlate(v, a, 4));
    r->distortion = percent(harmonic(a, 3135) + harmonic(a, -3135), harmonic(a, 7568));
}

static bool is_between(int x, int from, int to) { return x >= from && x < to; }

static int tariff(void) { return is_between(minute, 420, 660) || is_between(minute, 1020, 1260); }

static void bill(const Reading *r) {
    registers[r->active < 0 ? 2 : tariff()] += fraction(r->active, 65);
    registers[3] += fraction(r->reactive, 65);
}

static int quality(const Reading *r) { return !is_between(r->volts, 207, 253) + 2 * (r->distortion > 8); }

static void sense(void) {
    minute = noise(0, 1439);
    for (int p = 0; p < 3; p++)
        for (int i = 0; i < SAMPLES; i++) {
            voltages[p][i] = (int16_t)noise(-2047, 2047);
            currents[p][i] = (int16_t)noise(-2047, 2047);
        }
}

uint32_t task(void) {
    measure(0);
    measure(1);
    measure(2);
    bill(&readings[0]);
    bill(&readings[1]);
    bill(&readings[2]);
    int events = quality(&readings[0]) | quality(&readings[1]) << 2 | quality(&readings[2]) << 4;
    return (uint32_t)(events + percent(readings[0].amperes, readings[1].amperes) + registers[0] + registers[1]);
}
