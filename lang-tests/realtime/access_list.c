// Looks badges up in a sorted list by binary search.
#include "harness.h"

static uint32_t badges[100], presented[4];

static int compare(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int search(uint32_t badge, int count) {
    int low = 0, high = count;
#pragma loopbound min 1 max 7
    while (low < high) {
        int middle = (low + high) / 2, order = compare(badges[middle], badge);
        if (!order)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

static uint32_t unscramble(uint32_t code) { return (code ^ code >> 7) % 700; }

static bool admits(uint32_t code) { return search(unscramble(code), 100) >= 0; }

static void sense(void) {
    for (int i = 0; i < 100; i++)
        badges[i] = (uint32_t)(7 * i + noise(0, 6));
    for (int i = 0; i < 4; i++)
        presented[i] = (uint32_t)noise(0, 99999);
}

uint32_t task(void) {
    uint32_t doors = 0;
    for (int i = 0; i < 4; i++)
        doors = doors * 2 + admits(presented[i]);
    return doors;
}
