// A receiver front end: a quadrature mixer and three stages of FIR decimation on each branch.
#include "harness.h"

typedef struct {
    int32_t data[32];
    unsigned head;
} Delay;
static const int16_t COARSE[5] = {2048, 8192, 12288, 8192, 2048},
                     MIDDLE[9] = {-400, 0, 3100, 8300, 10700, 8300, 3100, 0, -400},
                     FINE[19] = {90,   -60,   -300,  0,   800, 300, -1900, -1500, 7400, 16000,
                                 7400, -1500, -1900, 300, 800, 0,   -300,  -60,   90};
static const int16_t SINE[8] = {0, 23170, 32767, 23170, 0, -23170, -32767, -23170};
static Delay stages[2][3];
static int16_t input[32];
static unsigned phase;
static int32_t power, last_real, last_imaginary;

static void push(Delay *delay, int32_t value) { delay->data[++delay->head & 31] = value; }

static int32_t tap(const Delay *delay, int age) { return delay->data[(delay->head - (unsigned)age) & 31]; }

static int32_t round_shift(int64_t value, int shift) {
    return (int32_t)((value + ((int64_t)1 << (shift - 1))) >> shift);
}

static int32_t convolve(const Delay *delay, const int16_t *weights, int length) {
    int64_t sum = 0;
#pragma loopbound min 5 max 19
    for (int i = 0; i < length; i++)
        sum += (int64_t)weights[i] * tap(delay, i);
    return round_shift(sum, 15);
}

static int32_t sine(unsigned angle) { return SINE[angle & 7]; }

static int32_t cosine(unsigned angle) { return sine(angle + 2); }

static void mix(int32_t sample) {
    push(&stages[0][0], round_shift((int64_t)sample * cosine(phase), 15));
    push(&stages[1][0], round_shift((int64_t)sample * sine(phase), 15));
    phase++;
}

static void first_stage(const int16_t *pair) {
    mix(pair[0]);
    mix(pair[1]);
    push(&stages[0][1], convolve(&stages[0][0], COARSE, 5));
    push(&stages[1][1], convolve(&stages[1][0], COARSE, 5));
}

static void second_stage(const int16_t *four) {
    first_stage(four);
    first_stage(four + 2);
    push(&stages[0][2], convolve(&stages[0][1], MIDDLE, 9));
    push(&stages[1][2], convolve(&stages[1][1], MIDDLE, 9));
}

static int32_t cross(int32_t a, int32_t b, int32_t c, int32_t d) {
    return round_shift((int64_t)a * d - (int64_t)b * c, 16);
}

static void track_power(int32_t real, int32_t imaginary) {
    power += round_shift((int64_t)cross(real, -imaginary, imaginary, real) - power, 4);
}

static int32_t discriminate(int32_t real, int32_t imaginary) {
    int32_t turn = cross(last_real, last_imaginary, real, imaginary);
    last_real = real;
    last_imaginary = imaginary;
    return turn;
}

static bool is_squelched(void) { return power < 200 && tap(&stages[0][2], 0) < 100 && tap(&stages[1][2], 0) < 100; }

static void sense(void) {
    for (int i = 0; i < 32; i++)
        input[i] = (int16_t)noise(-20000, 20000);
}

uint32_t task(void) {
    uint32_t audio = 0;
    for (int block = 0; block < 4; block++) {
        second_stage(input + 8 * block);
        second_stage(input + 8 * block + 4);
        int32_t real = convolve(&stages[0][2], FINE, 19), imaginary = convolve(&stages[1][2], FINE, 19);
        track_power(real, imaginary);
        int32_t turn = discriminate(real, imaginary);
        if (!is_squelched())
            audio += (uint32_t)turn;
    }
    return audio;
}
