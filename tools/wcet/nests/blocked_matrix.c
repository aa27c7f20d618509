// A product of two N by N matrices, in blocks that need not divide them. It has no flow facts.
#include "harness.h"

#ifndef N
#define N 36
#endif

enum { BLOCK = 16 };

static int32_t left[N][N], right[N][N], product[N][N];

static int block_end(int start) { return start + BLOCK < N ? start + BLOCK : N; }

static void sense(void) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            left[i][j] = noise(-99, 99);
            right[i][j] = noise(-99, 99);
        }
    }
}

uint32_t task(void) {
    memset(product, 0, sizeof product);
    for (int rows = 0; rows < N; rows += BLOCK)
        for (int columns = 0; columns < N; columns += BLOCK)
            for (int terms = 0; terms < N; terms += BLOCK)
                for (int i = rows; i < block_end(rows); i++)
                    for (int j = columns; j < block_end(columns); j++) {
                        int32_t sum = product[i][j];
                        for (int k = terms, end = block_end(terms); k < end; k++)
                            sum += left[i][k] * right[k][j];
                        product[i][j] = sum;
                    }
    return (uint32_t)product[N / 2][N / 3];
}
