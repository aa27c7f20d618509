// Lloyd's k-means.
#include "kernel.h"

static int nearest(const double *point, const double *centres, int k, int dimensions) {
    int best = 0;
    double least = INFINITY;
    for (int c = 0; c < k; c++) {
        double distance = 0;
        for (int d = 0; d < dimensions; d++)
            distance += (point[d] - centres[c * dimensions + d]) * (point[d] - centres[c * dimensions + d]);
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    return best;
}

int main(void) {
    int n = at_run_time(3000), k = at_run_time(16), dimensions = at_run_time(12);
    double *points = random_doubles(n * dimensions), *centres = random_doubles(k * dimensions);
    for (int round = 0; round < 250; round++) {
        double *sums = calloc((size_t)(k * dimensions + k), sizeof *sums), *counts = sums + k * dimensions;
        for (int i = 0; i < n; i++) {
            int c = nearest(points + i * dimensions, centres, k, dimensions);
            counts[c]++;
            for (int d = 0; d < dimensions; d++)
                sums[c * dimensions + d] += points[i * dimensions + d];
        }
        for (int c = 0; c < k; c++)
            for (int d = 0; counts[c] && d < dimensions; d++)
                centres[c * dimensions + d] = sums[c * dimensions + d] / counts[c];
        free(sums);
    }
    return print_sum(centres, k * dimensions);
}
