// The wave equation on a square, by a five-point stencil.
#include "kernel.h"

static void step(int n, double *before, const double *now) {
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int at = y * n + x;
            double curvature = now[at - 1] + now[at + 1] + now[at - n] + now[at + n] - 4 * now[at];
            before[at] = 2 * now[at] - before[at] + 0.2 * curvature;
        }
}

int main(void) {
    int n = at_run_time(130);
    double *even = random_doubles(n * n), *odd = random_doubles(n * n);
    for (int round = 0; round < 3000; round++) {
        step(n, even, odd);
        step(n, odd, even);
    }
    return print_sum(odd, n * n);
}
