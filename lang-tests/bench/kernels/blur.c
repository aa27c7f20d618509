// A 3 by 3 blur of an 8-bit picture.
#include "kernel.h"

static void blur(int width, int height, uint8_t *out, const uint8_t *in) {
    static const int weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            int sum = 8;
            for (int down = -1; down <= 1; down++)
                for (int right = -1; right <= 1; right++)
                    sum += weights[down + 1][right + 1] * in[(y + down) * width + x + right];
            out[y * width + x] = (uint8_t)(sum >> 4);
        }
}

int main(void) {
    int width = at_run_time(320), height = at_run_time(200);
    uint8_t *in = malloc((size_t)(width * height)), *out = calloc((size_t)(width * height), 1);
    for (int i = 0; i < width * height; i++)
        in[i] = (uint8_t)next_random();
    long sum = 0;
    for (int round = 0; round < 400; round++) {
        blur(width, height, out, in);
        blur(width, height, in, out);
        sum += in[width * 100 + round];
    }
    printf("%ld\n", sum);
}
