// Implicit diffusion along a rod: a tridiagonal system, with a division at each point.
#include "kernel.h"

static void solve(int n, double *heat, const double *conductance, double *upper) {
    upper[0] = 0;
    for (int i = 1; i < n - 1; i++) {
        double diagonal = 1 + conductance[i] + conductance[i + 1] + conductance[i] * upper[i - 1];
        upper[i] = -conductance[i + 1] / diagonal;
        heat[i] = (heat[i] + conductance[i] * heat[i - 1]) / diagonal;
    }
    for (int i = n - 2; i > 0; i--)
        heat[i] -= upper[i] * heat[i + 1];
}

int main(void) {
    int n = at_run_time(1000);
    double *heat = random_doubles(n), *conductance = random_doubles(n), *upper = random_doubles(n);
    for (int round = 0; round < 12000; round++)
        solve(n, heat, conductance, upper);
    return print_sum(heat, n);
}
