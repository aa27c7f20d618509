// Power iteration on a sparse matrix, stored by rows.
#include "kernel.h"

static void apply(int n, double *y, const double *x, const int *starts, const int *columns, const double *values) {
    double largest = 0;
    for (int row = 0; row < n; row++) {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
        largest = sum > largest ? sum : largest;
    }
    for (int row = 0; row < n; row++)
        y[row] /= largest;
}

int main(void) {
    int n = at_run_time(2000);
    int *starts = calloc((size_t)n + 1, sizeof *starts), *columns = calloc((size_t)n * 16, sizeof *columns);
    for (int row = 0; row < n; row++) {
        starts[row + 1] = starts[row] + 8 + row / 250;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            columns[k] = (int)(next_random() % (uint32_t)n);
    }
    double *values = random_doubles(starts[n]), *x = random_doubles(n), *y = random_doubles(n);
    for (int round = 0; round < 3000; round++) {
        apply(n, y, x, starts, columns, values);
        apply(n, x, y, starts, columns, values);
    }
    return print_sum(x, n);
}
