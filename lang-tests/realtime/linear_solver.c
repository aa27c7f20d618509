// Fits a touch screen's calibration by least squares, with Gaussian elimination. Single path.
#include "harness.h"

typedef struct {
    double cells[3][3];
} Square;
static double touches[5][2], targets[2][5] = {{20, 300, 300, 20, 160}, {20, 20, 220, 220, 120}}, fits[2][3];

static double get(const Square *m, int r, int c) { return m->cells[r][c]; }

static void set(Square *m, int r, int c, double x) { m->cells[r][c] = x; }

static double less_product(double x, double a, double b) { return x - a * b; }

static void basis(double *row, int point) {
    row[0] = touches[point][0];
    row[1] = touches[point][1];
    row[2] = 1;
}

static void add_outer(Square *m, const double *row) {
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            set(m, r, c, get(m, r, c) + row[r] * row[c]);
}

static void eliminate(Square *m, int row, int pivot) {
    double factor = get(m, row, pivot) / get(m, pivot, pivot);
    set(m, row, 2, less_product(get(m, row, 2), factor, get(m, pivot, 2)));
    set(m, row, 1, less_product(get(m, row, 1), factor, get(m, pivot, 1)));
    set(m, row, pivot, factor);
}

static void factorize(Square *m) {
    eliminate(m, 1, 0);
    eliminate(m, 2, 0);
    eliminate(m, 2, 1);
}

static void substitute(const Square *m, double *x, int row, int known) {
    x[row] = less_product(x[row], get(m, row, known), x[known]);
}

static void unscale(const Square *m, double *x, int row) { x[row] /= get(m, row, row); }

static void solve(const Square *m, double *x) {
    substitute(m, x, 1, 0);
    substitute(m, x, 2, 0);
    substitute(m, x, 2, 1);
    unscale(m, x, 2);
    substitute(m, x, 1, 2);
    unscale(m, x, 1);
    substitute(m, x, 0, 2);
    substitute(m, x, 0, 1);
    unscale(m, x, 0);
}

static void fit(const Square *m, int axis) {
    double *x = fits[axis], row[3];
    x[0] = x[1] = x[2] = 0;
    for (int point = 0; point < 5; point++) {
        basis(row, point);
        for (int i = 0; i < 3; i++)
            x[i] += row[i] * targets[axis][point];
    }
    solve(m, x);
}

static double residual(int axis, int point) {
    double row[3], rest = targets[axis][point];
    basis(row, point);
    for (int i = 0; i < 3; i++)
        rest = less_product(rest, row[i], fits[axis][i]);
    return rest * rest;
}

static void sense(void) {
    for (int point = 0; point < 5; point++)
        for (int axis = 0; axis < 2; axis++)
            touches[point][axis] = targets[axis][point] * 12 + noise(-60, 60);
}

uint32_t task(void) {
    Square normal = {{{0}}};
    double row[3], error = 0;
    for (int point = 0; point < 5; point++) {
        basis(row, point);
        add_outer(&normal, row);
    }
    factorize(&normal);
    fit(&normal, 0);
    fit(&normal, 1);
    for (int point = 0; point < 5; point++)
        error += residual(0, point) + residual(1, point);
    return (uint32_t)(int)error;
}
