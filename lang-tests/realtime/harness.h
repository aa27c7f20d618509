// What the real-time programs share. Each defines sense(), which makes up a period's inputs, and task(), which is the
// code to bound. main() runs some periods, from the seed in its argument, and prints a checksum of the results.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PERIODS = 16 };

static void sense(void);
uint32_t _Pragma("entrypoint") task(void);

static uint64_t noise_state;

// A number from `low` to `high`. One time in eight it is an end of that range, where the rare paths are.
static int noise(int low, int high) {
    noise_state = noise_state * 6364136223846793005u + 1442695040888963407u;
    uint32_t bits = (uint32_t)(noise_state >> 33);
    if (bits % 8 == 0)
        return bits & 8 ? low : high;
    return low + (int)(bits / 16 % (uint32_t)(high - low + 1));
}

int main(int count, char **arguments) {
    noise_state = count > 1 ? strtoull(arguments[1], NULL, 10) : 1;
    uint32_t checksum = 0;
    for (int period = 0; period < PERIODS; period++) {
        sense();
        checksum = checksum * 31 + task();
    }
    printf("%08x\n", checksum);
    return 0;
}
