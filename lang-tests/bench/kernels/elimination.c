// Gaussian elimination with partial pivoting.
#include "kernel.h"

static void eliminate(int n, double a[n][n]) {
    for (int column = 0; column < n; column++) {
        int pivot = column;
        for (int row = column + 1; row < n; row++)
            if (fabs(a[row][column]) > fabs(a[pivot][column]))
                pivot = row;
        for (int j = 0; j < n; j++) {
            double kept = a[column][j];
            a[column][j] = a[pivot][j];
            a[pivot][j] = kept;
        }
        for (int row = column + 1; row < n; row++) {
            double factor = a[row][column] / a[column][column];
            for (int j = column; j < n; j++)
                a[row][j] -= factor * a[column][j];
        }
    }
}

int main(void) {
    int n = at_run_time(180);
    for (int round = 0; round < 80; round++) {
        double *a = random_doubles(n * n);
        eliminate(n, (double(*)[n])a);
        print_sum(a, n * n);
        free(a);
    }
}
