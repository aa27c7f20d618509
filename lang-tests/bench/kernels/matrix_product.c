// A dense matrix product, in the order that streams through rows.
#include "kernel.h"

static void multiply(int n, double *c, const double *a, const double *b) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
    int n = at_run_time(150);
    double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
    for (int round = 0; round < 60; round++)
        multiply(n, c, a, b);
    return print_sum(c, n * n);
}
