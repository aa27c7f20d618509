// Chebyshev series at many points, by Clenshaw's recurrence.
#include "kernel.h"

static double series(const double *coefficients, double x) {
    double next = 0, after_next = 0;
    for (int k = 9; k > 0; k--) {
        double term = coefficients[k] + 2 * x * next - after_next;
        after_next = next;
        next = term;
    }
    return coefficients[0] + x * next - after_next;
}

int main(void) {
    int n = at_run_time(1500);
    double *coefficients = random_doubles(10), *x = random_doubles(n), *sums = random_doubles(n);
    for (int round = 0; round < 10000; round++) {
        coefficients[round % 10] *= -1;
        for (int i = 0; i < n; i++)
            sums[i] += series(coefficients, x[i]);
    }
    return print_sum(sums, n);
}
