// Control flow and variables that break careless passes.
#include <stdio.h>

static int swapped(int n) { // phis that read each other
    int a = 1, b = 2;
    while (n-- > 0) {
        int kept = a;
        a = b;
        b = kept;
    }
    return 10 * a + b;
}

static int tangled(int n) { // a loop with two entries
    int total = 0;
    if (n % 2)
        goto inside;
    while (n > 0) {
        total += n;
    inside:
        total ^= 5;
        n -= 3;
    }
    return total;
}

static int sometimes(int n) { // a variable that one path leaves undefined
    int value;
    if (n > 2)
        value = n * n;
    return n > 3 ? value : 0;
}

static void increment(int *place) { ++*place; }

static int in_memory(int n) { // variables that must stay where they are
    int escapes = n, *alias = &escapes, pair[2] = {n, 7};
    volatile int watched = 3;
    union { int whole; unsigned char low; } mixed = {0x1234};
    increment(alias);
    return escapes + pair[n & 1] + watched + mixed.low;
}

static double fallen(int n) {
    double value = 0.5;
    switch (n) {
    case 0: value += 1;
    case 1: value *= 3; break;
    case 4: return -value;
    default: do value += n; while (value < 20);
    }
    return value;
}

int main(void) {
    for (int n = 0; n < 7; n++)
        printf("%d %d %d %d %g\n", swapped(n), tangled(n + 8), sometimes(n), in_memory(n), fallen(n));
    return 0;
}
