// A radix-2 fast Fourier transform, by decimation in frequency.
#include "kernel.h"

static void transform(int n, double *real, double *imaginary, const double *cosines, const double *sines) {
    for (int half = n / 2, stride = 1; half; half /= 2, stride *= 2)
        for (int start = 0; start < n; start += 2 * half)
            for (int k = 0; k < half; k++) {
                int low = start + k, high = low + half;
                double x = real[low] - real[high], y = imaginary[low] - imaginary[high];
                real[low] += real[high];
                imaginary[low] += imaginary[high];
                real[high] = x * cosines[k * stride] + y * sines[k * stride];
                imaginary[high] = y * cosines[k * stride] - x * sines[k * stride];
            }
}

int main(void) {
    int n = at_run_time(1024);
    double *real = random_doubles(n), *imaginary = random_doubles(n);
    double *cosines = random_doubles(n), *sines = random_doubles(n);
    for (int k = 0; k < n; k++) {
        cosines[k] = cos(6.283185307179586 * k / n);
        sines[k] = sin(6.283185307179586 * k / n);
    }
    for (int round = 0; round < 10000; round++) {
        transform(n, real, imaginary, cosines, sines);
        for (int k = 0; k < n; k++) {
            real[k] *= 0.03125;
            imaginary[k] *= 0.03125;
        }
    }
    return print_sum(real, n);
}
