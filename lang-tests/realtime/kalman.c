// A Kalman filter with four states and two measurements, on a small matrix library. Its sizes are arguments.
#include "harness.h"

typedef float Matrix[4][4];
static Matrix state, covariance = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}, measured;
static Matrix motion = {{1, 0, 0.1f, 0}, {0, 1, 0, 0.1f}, {0, 0, 1, 0}, {0, 0, 0, 1}}, sensor = {{1}, {0, 1}};

static float row_by_column(Matrix a, int row, Matrix b, int column, int length) {
    float sum = 0;
#pragma loopbound min 1 max 4
    for (int k = 0; k < length; k++)
        sum += a[row][k] * b[k][column];
    return sum;
}

static void multiply(Matrix out, Matrix a, Matrix b, int rows, int inner, int columns) {
#pragma loopbound min 1 max 4
    for (int i = 0; i < rows; i++) {
#pragma loopbound min 1 max 4
        for (int j = 0; j < columns; j++)
            out[i][j] = row_by_column(a, i, b, j, inner);
    }
}

static void transpose(Matrix out, Matrix a, int rows, int columns) {
#pragma loopbound min 1 max 4
    for (int i = 0; i < rows; i++) {
#pragma loopbound min 1 max 4
        for (int j = 0; j < columns; j++)
            out[j][i] = a[i][j];
    }
}

static void accumulate(Matrix out, Matrix a, float factor, int rows, int columns) {
#pragma loopbound min 1 max 4
    for (int i = 0; i < rows; i++) {
#pragma loopbound min 1 max 4
        for (int j = 0; j < columns; j++)
            out[i][j] += factor * a[i][j];
    }
}

static void copy(Matrix out, Matrix a, int rows, int columns) {
#pragma loopbound min 1 max 4
    for (int i = 0; i < rows; i++) {
#pragma loopbound min 1 max 4
        for (int j = 0; j < columns; j++)
            out[i][j] = a[i][j];
    }
}

static void add_diagonal(Matrix a, float value, int size) {
#pragma loopbound min 2 max 4
    for (int i = 0; i < size; i++)
        a[i][i] += value;
}

static float determinant(Matrix a) { return a[0][0] * a[1][1] - a[0][1] * a[1][0]; }

static void invert(Matrix out, Matrix a) {
    float k = 1 / determinant(a);
    out[0][0] = a[1][1] * k;
    out[1][1] = a[0][0] * k;
    out[0][1] = -a[0][1] * k;
    out[1][0] = -a[1][0] * k;
}

static float mean(float a, float b) { return (a + b) / 2; }

static void symmetrize(Matrix a) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            a[i][j] = a[j][i] = mean(a[i][j], a[j][i]);
}

static void predict(void) {
    Matrix next, turned;
    multiply(next, motion, state, 4, 4, 1);
    copy(state, next, 4, 1);
    multiply(next, motion, covariance, 4, 4, 4);
    transpose(turned, motion, 4, 4);
    multiply(covariance, next, turned, 4, 4, 4);
    add_diagonal(covariance, 0.05f, 4);
}

static float distance(Matrix residual, Matrix inverse) {
    Matrix row, weighted;
    transpose(row, residual, 2, 1);
    multiply(weighted, inverse, residual, 2, 2, 1);
    return row_by_column(row, 0, weighted, 0, 2);
}

static void correct(void) {
    Matrix residual, work, turned, cross, inverse, gain;
    copy(residual, measured, 2, 1);
    multiply(work, sensor, state, 2, 4, 1);
    accumulate(residual, work, -1, 2, 1);
    transpose(turned, sensor, 2, 4);
    multiply(cross, covariance, turned, 4, 4, 2);
    multiply(work, sensor, cross, 2, 4, 2);
    add_diagonal(work, 4, 2);
    if (determinant(work) < 1e-6f)
        return;
    invert(inverse, work);
    if (distance(residual, inverse) > 400)
        return;
    multiply(gain, cross, inverse, 4, 2, 2);
    multiply(work, gain, residual, 4, 2, 1);
    accumulate(state, work, 1, 4, 1);
    transpose(turned, cross, 4, 2);
    multiply(work, gain, turned, 4, 2, 4);
    accumulate(covariance, work, -1, 4, 4);
    symmetrize(covariance);
}

static void sense(void) {
    for (int i = 0; i < 2; i++)
        measured[i][0] = (float)noise(-30, 30);
}

uint32_t task(void) {
    predict();
    correct();
    return (uint32_t)(int)(mean(state[0][0], state[1][0]) * 64);
}
