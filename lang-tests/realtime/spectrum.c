// A 32-point fixed-point FFT of a vibration signal, with energies in five bands. Single path.
#include "harness.h"

typedef struct {
    int32_t re, im;
} Complex;
static const int16_t COSINE[32] = {16384, 16069,  15137,  13623,  11585,  9102,   6270,   3196,   0,      -3196,  -6270,
                                   -9102, -11585, -13623, -15137, -16069, -16384, -16069, -15137, -13623, -11585, -9102,
                                   -6270, -3196,  0,      3196,   6270,   9102,   11585,  13623,  15137,  16069};
static Complex bins[32];
static int16_t signal[32];
static int32_t bands[5];

static int32_t scaled(int32_t a, int32_t b) { return a * b >> 14; }

static int32_t cosine(int index) { return COSINE[index & 31]; }

static Complex twiddle(int index) { return (Complex){cosine(index), cosine(index + 8)}; }

static Complex times(Complex a, Complex b) {
    return (Complex){scaled(a.re, b.re) - scaled(a.im, b.im), scaled(a.re, b.im) + scaled(a.im, b.re)};
}

static Complex half_sum(Complex a, Complex b) { return (Complex){(a.re + b.re) >> 1, (a.im + b.im) >> 1}; }

static Complex negated(Complex a) { return (Complex){-a.re, -a.im}; }

static void butterfly(Complex *a, Complex *b, Complex w) {
    Complex t = times(*b, w);
    *b = half_sum(*a, negated(t));
    *a = half_sum(*a, t);
}

static void stage(int level) {
    for (int i = 0; i < 16; i++) {
        int low = i & ((1 << level) - 1), at = (i - low) * 2 + low;
        butterfly(&bins[at], &bins[at + (1 << level)], twiddle(low << (4 - level)));
    }
}

static int move_bit(int x, int from, int to) { return (x >> from & 1) << to; }

static int reverse(int x) {
    return move_bit(x, 0, 4) | move_bit(x, 1, 3) | move_bit(x, 2, 2) | move_bit(x, 3, 1) | move_bit(x, 4, 0);
}

static int32_t window(int index) { return (16384 - cosine(index)) >> 1; }

static void load(void) {
    for (int i = 0; i < 32; i++)
        bins[reverse(i)] = (Complex){scaled(signal[i], window(i)), 0};
}

static int32_t energy(int bin) { return scaled(bins[bin].re, bins[bin].re) + scaled(bins[bin].im, bins[bin].im); }

static void smooth(int band, int first) {
    bands[band] += scaled(energy(first) + energy(first + 1) + energy(first + 2) - bands[band], 2048);
}

static void sense(void) {
    for (int i = 0; i < 32; i++)
        signal[i] = (int16_t)noise(-16000, 16000);
}

uint32_t task(void) {
    load();
    stage(0);
    stage(1);
    stage(2);
    stage(3);
    stage(4);
    smooth(0, 1);
    smooth(1, 4);
    smooth(2, 7);
    smooth(3, 10);
    smooth(4, 13);
    return (uint32_t)(bands[0] + bands[2] + bands[4] + energy(0));
}
