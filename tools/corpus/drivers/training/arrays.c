// Fortran's array operations on a smooth field with noise: arrays multiply|reduce|reshape
#include "../driver.h"
#include <libgfortran.h>

// The operations share a few signatures, once every descriptor is a plain pointer.
typedef void Reduction(void *result, void *array, const index_type *dimension);
typedef void MaskedReduction(void *result, void *array, const index_type *dimension, void *mask);
Reduction _gfortran_sum_r8, _gfortran_maxval_r8, _gfortran_norm2_r8, _gfortran_count_4_l, _gfortran_any_l4;
MaskedReduction _gfortran_msum_r8, _gfortran_mminval_r8;
void _gfortran_maxloc0_4_r8(void *result, void *array, int from_back);
void _gfortran_minloc1_4_r8(void *result, void *array, const index_type *dimension, int from_back);
void _gfortran_matmul_r8(void *result, void *left, void *right, int tries_blas, int limit, void *gemm);

compile_options_t compile_options;

typedef GFC_FULL_ARRAY_DESCRIPTOR(3, void) Array;

// A result with no memory yet. The operation allocates it.
static void *result(int rank, size_t element_size) {
    Array *array = calloc(1, sizeof *array);
    array->dtype = (dtype_type){.elem_len = element_size, .rank = rank};
    return array;
}

static void *view(void *elements, size_t element_size, index_type rows, index_type columns, index_type step) {
    Array *array = result(2, element_size);
    array->base_addr = elements;
    GFC_DIMENSION_SET(array->dim[0], 0, rows - 1, step);
    GFC_DIMENSION_SET(array->dim[1], 0, columns - 1, rows * step);
    return array;
}

static void reduce(void *field, void *mask, index_type dimension) {
    _gfortran_sum_r8(result(1, 8), field, &dimension);
    _gfortran_maxval_r8(result(1, 8), field, &dimension);
    _gfortran_norm2_r8(result(1, 8), field, &dimension);
    _gfortran_msum_r8(result(1, 8), field, &dimension, mask);
    _gfortran_mminval_r8(result(1, 8), field, &dimension, mask);
    _gfortran_maxloc0_4_r8(result(1, 4), field, 0);
    _gfortran_minloc1_4_r8(result(1, 4), field, &dimension, 0);
    _gfortran_count_4_l(result(1, 4), mask, &dimension);
    _gfortran_any_l4(result(1, 4), mask, &dimension);
}

static void reshape(void *field, void *shifted, void *mask, int dimension) {
    void *packed = result(1, 8);
    cshift0_r8(shifted, field, dimension == 1 ? 1 : -2, dimension);
    pack_r8(packed, field, mask, NULL);
    unpack1_r8(result(2, 8), packed, mask, shifted);
    spread_r8(result(3, 8), field, dimension, 3);
    internal_unpack_r8(field, internal_pack_r8(shifted));
}

int main(int count, char **arguments) {
    static double values[2][40000];
    static int truths[40000];
    for (int round = 0; round < 24; round++) {
        index_type rows = 8 + pick(120), columns = 8 + pick(120), step = round % 4 ? 1 : 2;
        for (index_type i = 0; i < rows * columns * step; i++)
            truths[i] = (values[0][i] = sin(i * 0.013) + pick_real(-0.6, 0.6)) > 0.3;
        void *field = view(values[0], 8, rows, columns, step), *mask = view(truths, 4, rows, columns, 1);
        if (!strcmp(arguments[1], "multiply"))
            _gfortran_matmul_r8(result(2, 8), field, view(values[0], 8, columns, rows, 1), 0, 0, NULL);
        else if (!strcmp(arguments[1], "reduce"))
            reduce(field, mask, 1 + round % 2);
        else
            reshape(field, view(values[1], 8, rows, columns, step), mask, 1 + round % 2);
        absorb_real(values[0][rows]);
    }
    return print_checksum();
}

void *xmallocarray(size_t count, size_t size) { return calloc(count + 1, size); }
void runtime_error(const char *message, ...) { abort(); }
void internal_error(st_parameter_common *statement, const char *message) { abort(); }
