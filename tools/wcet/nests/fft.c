// A radix-2 FFT of N complex samples, in place, with its bit reversal. It has no flow facts.
#include "harness.h"

#ifndef N
#define N 1024
#endif

static float real[N], imaginary[N], cosines[N / 2], sines[N / 2];

static void swap(float *a, float *b) {
    float kept = *a;
    *a = *b;
    *b = kept;
}

static void reverse_bits(int n) {
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            swap(&real[i], &real[j]);
            swap(&imaginary[i], &imaginary[j]);
        }
    }
}

static void transform(int n) {
    reverse_bits(n);
    for (int half = 1; half < n; half *= 2) {
        for (int start = 0; start < n; start += 2 * half) {
            for (int k = 0; k < half; k++) {
                int a = start + k, b = a + half, turn = k * (n / 2 / half);
                float re = real[b] * cosines[turn] + imaginary[b] * sines[turn];
                float im = imaginary[b] * cosines[turn] - real[b] * sines[turn];
                real[b] = real[a] - re;
                imaginary[b] = imaginary[a] - im;
                real[a] += re;
                imaginary[a] += im;
            }
        }
    }
}

static void sense(void) {
    double angle = 6.283185307179586 / N, step_cosine = 1 - angle * angle / 2, cosine = 1, sine = 0;
    for (int i = 0; i < N / 2; i++) {
        double next = cosine * step_cosine - sine * angle;
        cosines[i] = (float)cosine;
        sines[i] = (float)sine;
        sine = sine * step_cosine + cosine * angle;
        cosine = next;
    }
    for (int i = 0; i < N; i++) {
        real[i] = (float)noise(-1000, 1000);
        imaginary[i] = 0;
    }
}

uint32_t task(void) {
    transform(N);
    return (uint32_t)(int)real[1];
}
