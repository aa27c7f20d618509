// Most calls of a small recursive function are at its leaves.
#include <stdio.h>

static unsigned long ways(int steps) { return steps < 2 ? 1 : ways(steps - 1) + ways(steps - 2); }

int main(int count, char **arguments) {
    (void)arguments;
    printf("%lu\n", ways(40 + count));
}
