// Powers of a state-transition matrix in fixed point. Single path.
#include "harness.h"

typedef int32_t Matrix[6][6];
static Matrix transition, squared, cubed;

static int32_t product(int32_t a, int32_t b) { return a * b >> 8; }

static int32_t entry(Matrix a, Matrix b, int row, int column) {
    int32_t sum = 0;
    for (int k = 0; k < 6; k++)
        sum += product(a[row][k], b[k][column]);
    return sum;
}

static void multiply(Matrix out, Matrix a, Matrix b) {
    for (int row = 0; row < 6; row++)
        for (int column = 0; column < 6; column++)
            out[row][column] = entry(a, b, row, column);
}

static int32_t trace(Matrix a) {
    int32_t sum = 0;
    for (int i = 0; i < 6; i++)
        sum += a[i][i];
    return sum;
}

static void sense(void) {
    for (int r = 0; r < 6; r++)
        for (int c = 0; c < 6; c++)
            transition[r][c] = noise(-256, 256);
}

uint32_t task(void) {
    multiply(squared, transition, transition);
    multiply(cubed, squared, transition);
    return (uint32_t)trace(cubed);
}
