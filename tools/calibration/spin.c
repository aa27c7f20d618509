// A dependent chain of multiplications, whose run time is in proportion to STEPS. It prints the same for any STEPS.
#include <stdio.h>

volatile unsigned long long sink = 1;

int main(void) {
    unsigned long long state = sink;
    for (long step = 0; step < STEPS; step++)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15u + 1;
    sink = state;
    puts("done");
    return 0;
}
