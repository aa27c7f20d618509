// Element-wise kernels, as plain loops that the compiler vectorises. No loop sums across vector lanes, and AVX2 alone
// brings no fused multiply-add, so both versions of a kernel round alike.
#include "matrix.h"

#include <math.h>

#define INLINED static inline __attribute__((always_inline))

// Defines a function whose body is compiled twice, and which picks a version at run time.
#define KERNEL(name, parameters, arguments)                                                                            \
    INLINED void name##_body parameters;                                                                               \
    __attribute__((target("avx2"))) static void name##_avx2 parameters { name##_body arguments; }                      \
    void name parameters {                                                                                             \
        if (avx2_is_allowed && __builtin_cpu_supports("avx2"))                                                         \
            name##_avx2 arguments;                                                                                     \
        else                                                                                                           \
            name##_body arguments;                                                                                     \
    }                                                                                                                  \
    INLINED void name##_body parameters

static bool avx2_is_allowed = true;

void kernels_allow_avx2(bool allowed) { avx2_is_allowed = allowed; }

INLINED void add_scaled(float *restrict result, const float *restrict addend, float scale, size_t count) {
    for (size_t i = 0; i < count; i++)
        result[i] += scale * addend[i];
}

KERNEL(add_sparse_product, (Matrix result, const Entry *sparse, size_t count, Matrix right, bool is_transposed),
       (result, sparse, count, right, is_transposed)) {
    for (size_t i = 0; i < count; i++)
        add_scaled(matrix_row(result, is_transposed ? sparse[i].column : sparse[i].row),
                   matrix_row(right, is_transposed ? sparse[i].row : sparse[i].column), sparse[i].value,
                   result.columns);
}

KERNEL(add_matrix, (Matrix result, Matrix addend), (result, addend)) {
    for (size_t row = 0; row < result.rows; row++)
        add_scaled(matrix_row(result, row), matrix_row(addend, row), 1, result.columns);
}

// ---- GELU(x) = x * Phi(x). The normal tail is 1 / (2 p^16) for a polynomial p in |x| / sqrt(2), within 3e-7
// (Abramowitz and Stegun, 7.1.28), which needs no exponential.

#define ROOT_HALF 0.70710678F
static const float TAIL[] = {0.0705230784F, 0.0422820123F, 0.0092705272F, 0.0001520143F, 0.0002765672F, 0.0000430638F};

INLINED float tail_argument(float x) { return MINIMUM(fabsf(x), 8.0F) * ROOT_HALF; }

INLINED float tail_base(float z) {
    return 1 / (1 + z * (TAIL[0] + z * (TAIL[1] + z * (TAIL[2] + z * (TAIL[3] + z * (TAIL[4] + z * TAIL[5]))))));
}

INLINED float tail_of(float base) {
    float square = base * base, fourth = square * square, eighth = fourth * fourth;
    return 0.5F * eighth * eighth;
}

KERNEL(add_gelu, (Matrix result, Matrix input), (result, input)) {
    for (size_t row = 0; row < input.rows; row++) {
        float *sum = matrix_row(result, row);
        const float *x = matrix_row(input, row);
        for (size_t i = 0; i < input.columns; i++)
            sum[i] += x[i] * (0.5F + copysignf(0.5F - tail_of(tail_base(tail_argument(x[i]))), x[i]));
    }
}

KERNEL(gelu_backward, (Matrix input_gradient, Matrix output_gradient, Matrix input),
       (input_gradient, output_gradient, input)) {
    for (size_t row = 0; row < input.rows; row++) {
        float *result = matrix_row(input_gradient, row);
        const float *x = matrix_row(input, row), *gradient = matrix_row(output_gradient, row);
        for (size_t i = 0; i < input.columns; i++) {
            float z = tail_argument(x[i]), base = tail_base(z), tail = tail_of(base);
            float high_terms = 4 * TAIL[3] + z * (5 * TAIL[4] + z * 6 * TAIL[5]);
            float slope = TAIL[0] + z * (2 * TAIL[1] + z * (3 * TAIL[2] + z * high_terms));
            float density = 16 * ROOT_HALF * slope * base * tail;
            result[i] = gradient[i] * (0.5F + copysignf(0.5F - tail, x[i]) + x[i] * density);
        }
    }
}

// ---- GraphNorm: c = x - alpha * mean(x), y = gamma * c / sqrt(mean(c^2) + 1e-5) + beta

enum { GAMMA, BETA, ALPHA };

typedef struct Moments {
    float mean[WIDTH_LIMIT], centre[WIDTH_LIMIT], inverse_deviation[WIDTH_LIMIT];
} Moments;

INLINED void find_moments(Moments *restrict moments, Matrix input, const float *alpha) {
    float squares[WIDTH_LIMIT], share = 1 / (float)input.rows;
    for (size_t i = 0; i < input.columns; i++)
        moments->mean[i] = squares[i] = 0;
    for (size_t row = 0; row < input.rows; row++)
        add_scaled(moments->mean, matrix_row(input, row), share, input.columns);
    for (size_t i = 0; i < input.columns; i++)
        moments->centre[i] = alpha[i] * moments->mean[i];
    for (size_t row = 0; row < input.rows; row++) {
        const float *x = matrix_row(input, row);
        for (size_t i = 0; i < input.columns; i++)
            squares[i] += (x[i] - moments->centre[i]) * (x[i] - moments->centre[i]);
    }
    for (size_t i = 0; i < input.columns; i++)
        moments->inverse_deviation[i] = 1 / sqrtf(squares[i] * share + 1e-5F);
}

KERNEL(graph_norm, (Matrix values, Matrix norm), (values, norm)) {
    Moments moments;
    find_moments(&moments, values, matrix_row(norm, ALPHA));
    const float *gamma = matrix_row(norm, GAMMA), *beta = matrix_row(norm, BETA);
    for (size_t row = 0; row < values.rows; row++) {
        float *x = matrix_row(values, row);
        for (size_t i = 0; i < values.columns; i++)
            x[i] = gamma[i] * (x[i] - moments.centre[i]) * moments.inverse_deviation[i] + beta[i];
    }
}

KERNEL(graph_norm_backward, (Matrix gradient, Matrix input, Matrix norm, Matrix norm_gradient),
       (gradient, input, norm, norm_gradient)) {
    Moments moments;
    const float *gamma = matrix_row(norm, GAMMA), *alpha = matrix_row(norm, ALPHA);
    find_moments(&moments, input, alpha);
    const float *inverse = moments.inverse_deviation;
    float by_beta[WIDTH_LIMIT], by_gamma[WIDTH_LIMIT], by_centred[WIDTH_LIMIT], share = 1 / (float)input.rows;
    for (size_t i = 0; i < input.columns; i++)
        by_beta[i] = by_gamma[i] = by_centred[i] = 0;
    for (size_t row = 0; row < input.rows; row++) {
        const float *x = matrix_row(input, row), *dy = matrix_row(gradient, row);
        for (size_t i = 0; i < input.columns; i++) {
            by_beta[i] += dy[i];
            by_gamma[i] += dy[i] * (x[i] - moments.centre[i]) * inverse[i];
        }
    }
    for (size_t row = 0; row < input.rows; row++) {
        const float *x = matrix_row(input, row);
        float *dy = matrix_row(gradient, row);
        for (size_t i = 0; i < input.columns; i++) {
            dy[i] = gamma[i] * inverse[i] * (dy[i] - (x[i] - moments.centre[i]) * inverse[i] * by_gamma[i] * share);
            by_centred[i] += dy[i];
        }
    }
    for (size_t row = 0; row < input.rows; row++) {
        float *dx = matrix_row(gradient, row);
        for (size_t i = 0; i < input.columns; i++)
            dx[i] -= alpha[i] * by_centred[i] * share;
    }
    for (size_t i = 0; i < input.columns; i++) {
        matrix_row(norm_gradient, GAMMA)[i] += by_gamma[i];
        matrix_row(norm_gradient, BETA)[i] += by_beta[i];
        matrix_row(norm_gradient, ALPHA)[i] -= by_centred[i] * moments.mean[i];
    }
}

KERNEL(adamw_step, (float *parameters, const float *gradient, Matrix state, AdamStep step),
       (parameters, gradient, state, step)) {
    float *restrict first = matrix_row(state, 0), *restrict second = matrix_row(state, 1);
    float *restrict average = matrix_row(state, 2);
    for (size_t i = 0; i < state.columns; i++) {
        float slope = gradient[i] * step.gradient_scale;
        first[i] = 0.9F * first[i] + 0.1F * slope;
        second[i] = 0.999F * second[i] + 0.001F * slope * slope;
        float move = first[i] * step.first_correction / (sqrtf(second[i] * step.second_correction) + 1e-8F);
        parameters[i] -= step.rate * (move + step.decay * parameters[i]);
        average[i] += step.average_rate * (parameters[i] - average[i]);
    }
}
