// A finite impulse response filter on 16-bit samples, with saturation.
#include "kernel.h"

static void filter(int n, int16_t *out, const int16_t *in, int tap_count, const int16_t *taps) {
    for (int i = 0; i + tap_count <= n; i++) {
        int32_t sum = 0;
        for (int k = 0; k < tap_count; k++)
            sum += in[i + k] * taps[k];
        sum /= 512;
        out[i] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
    }
}

int main(void) {
    static int16_t in[4096], out[4096], taps[48];
    for (int i = 0; i < 4096; i++)
        in[i] = (int16_t)((int)(next_random() % 60000) - 30000);
    long sum = 0;
    for (int round = 0; round < 2000; round++) {
        taps[round % 48] = (int16_t)(next_random() % 128);
        filter(at_run_time(4096), out, in, at_run_time(48), taps);
        sum += out[round];
    }
    printf("%ld\n", sum);
}
