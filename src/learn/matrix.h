// The arithmetic of the network. The same inputs give the same bits whether or not the AVX2 kernels are chosen.
#ifndef HUNCH_LEARN_MATRIX_H
#define HUNCH_LEARN_MATRIX_H

#include "learn/network.h"

typedef struct Matrix {
    float *data;
    size_t rows, columns, stride;
} Matrix;

static inline float *matrix_row(Matrix matrix, size_t row) { return matrix.data + row * matrix.stride; }
static inline Matrix matrix_rows(Matrix matrix, size_t first, size_t count) {
    return (Matrix){matrix_row(matrix, first), count, matrix.columns, matrix.stride};
}
static inline Matrix matrix_columns(Matrix matrix, size_t first, size_t count) {
    return (Matrix){matrix.data + first, matrix.rows, count, matrix.stride};
}

typedef enum Product { PRODUCT_PLAIN, PRODUCT_LEFT_TRANSPOSED, PRODUCT_RIGHT_TRANSPOSED } Product;

// ---- OpenBLAS (blas.c)

// Call it before starting threads, with how many will multiply.
void blas_load(size_t thread_count);
// result += left * right
void add_product(Matrix result, Matrix left, Matrix right, Product product);

// ---- Element-wise kernels (kernels.c)

// Whether to use AVX2 where the processor has it, which is the default.
void kernels_allow_avx2(bool allowed);
// result += sparse * right, or result += transpose(sparse) * right
void add_sparse_product(Matrix result, const Entry *sparse, size_t count, Matrix right, bool is_transposed);
// result += addend. A stride of 0 repeats one row, so this also adds a bias, or sums rows into its gradient.
void add_matrix(Matrix result, Matrix addend);
// result += gelu(input), and input_gradient = output_gradient * gelu'(input)
void add_gelu(Matrix result, Matrix input);
void gelu_backward(Matrix input_gradient, Matrix output_gradient, Matrix input);
// Over the rows of one graph. The rows of `norm` are gamma, beta and alpha. Both work in place on their first matrix.
void graph_norm(Matrix values, Matrix norm);
void graph_norm_backward(Matrix gradient, Matrix input, Matrix norm, Matrix norm_gradient);

typedef struct AdamStep {
    float gradient_scale, rate, decay, first_correction, second_correction, average_rate;
} AdamStep;

// The rows of `state` are the two moments and the running average of the parameters.
void adamw_step(float *parameters, const float *gradient, Matrix state, AdamStep step);

#endif
