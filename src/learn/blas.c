// Matrix products. OpenBLAS is loaded on first use, so that runs with no network do not pay for it.
#include "matrix.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CBLAS_ROW_MAJOR = 101, CBLAS_PLAIN = 111, CBLAS_TRANSPOSED = 112 };

typedef void Sgemm(int order, int left_form, int right_form, int rows, int columns, int depth, float alpha,
                   const float *left, int left_stride, const float *right, int right_stride, float beta, float *result,
                   int result_stride);

// OpenBLAS maps one such buffer for each product under way, and keeps it. If it cannot, it tries again for ever.
enum { BUFFER_BYTES = (128 << 20) + (64 << 10), LIBRARY_BYTES = 46 << 20 };

static void *library;
static Sgemm *sgemm;
static size_t buffer_count;

// Returns the old value. NULL stands for an unset variable.
static const char *swap_variable(Arena *arena, const char *name, const char *value) {
    const char *old = getenv(name);
    old = old ? arena_format(arena, "%s", old) : NULL;
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
    return old;
}

static void require_room(size_t bytes) {
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        fail_out_of_memory();
    munmap(room, bytes);
}

static void *find_function(const char *name) {
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        fail("the branch networks need OpenBLAS (Debian's libopenblas-dev): %s", dlerror());
    return function;
}

// Holds buffers `index` to `count` - 1 at once, so that each is mapped now, when there is known to be room.
static void map_buffers(size_t index, size_t count) {
    if (index == count)
        return;
    if (index >= MAXIMUM(buffer_count, 1))
        require_room(BUFFER_BYTES);
    void *buffer = ((void *(*)(int))find_function("blas_memory_alloc"))(0);
    map_buffers(index + 1, count);
    ((void (*)(void *))find_function("blas_memory_free"))(buffer);
}

static void open_library(void) {
    require_room(LIBRARY_BYTES + BUFFER_BYTES); // from version 0.3.27 on, it maps the first buffer as it loads
    // OpenBLAS reads these as it loads. Naming the kernel makes all AVX2 machines round alike, and keeps a processor
    // newer than the library from getting the SSE3 kernel.
    Arena arena = {0};
    bool is_modern = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const char *threads = swap_variable(&arena, "OPENBLAS_NUM_THREADS", "1");
    const char *kernel = swap_variable(&arena, "OPENBLAS_CORETYPE", is_modern ? "Haswell" : NULL);
    // Its thousands of symbols are found soonest in itself, but the sanitizers refuse that order of search.
    int order = dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") ? 0 : RTLD_DEEPBIND;
    library = dlopen("libopenblas.so.0", RTLD_LAZY | order);
    swap_variable(&arena, "OPENBLAS_NUM_THREADS", threads);
    swap_variable(&arena, "OPENBLAS_CORETYPE", kernel);
    arena_free(&arena);
    sgemm = (Sgemm *)find_function("cblas_sgemm");
    // That buffer is held for its own threads, if it was built with any. They get no work.
    int (*stop_threads)(void) = (int (*)(void))dlsym(library, "blas_thread_shutdown_");
    if (stop_threads)
        stop_threads();
}

void blas_load(size_t thread_count) {
    if (thread_count <= buffer_count)
        return;
    if (!sgemm)
        open_library();
    map_buffers(0, thread_count);
    buffer_count = thread_count;
}

void add_product(Matrix result, Matrix left, Matrix right, Product product) {
    size_t depth = product == PRODUCT_LEFT_TRANSPOSED ? left.rows : left.columns;
    blas_load(1);
    sgemm(CBLAS_ROW_MAJOR, product == PRODUCT_LEFT_TRANSPOSED ? CBLAS_TRANSPOSED : CBLAS_PLAIN,
          product == PRODUCT_RIGHT_TRANSPOSED ? CBLAS_TRANSPOSED : CBLAS_PLAIN, (int)result.rows, (int)result.columns,
          (int)depth, 1, left.data, (int)left.stride, right.data, (int)right.stride, 1, result.data,
          (int)result.stride);
}
