// Divides arrays by numbers that are known only at run time: libdivide ROUNDS
#ifdef __AVX2__
#define LIBDIVIDE_AVX2
#define Vector __m256i
#else
#define LIBDIVIDE_SSE2
#define Vector __m128i
#endif
#include "../driver.h"
#include <libdivide.h>

static Vector numbers[16384 / sizeof(Vector)];

#define DIVIDE_ALL(kind, divisor)                                                                                      \
    do {                                                                                                               \
        struct libdivide_##kind##_t prepared = libdivide_##kind##_gen(divisor);                                        \
        Vector sum = {0};                                                                                              \
        for (size_t i = 0; i < LENGTH_OF(numbers); i++)                                                                \
            sum ^= libdivide_##kind##_do_vector(numbers[i], &prepared);                                                \
        absorb_bytes(&sum, sizeof sum);                                                                                \
    } while (0)

int main(int count, char **arguments) {
    require(count == 2, "libdivide ROUNDS");
    for (size_t i = 0; i < sizeof numbers; i++)
        ((unsigned char *)numbers)[i] = pick(256);
    for (int round = atoi(arguments[1]); round > 0; round--) {
        int divisor = 2 + pick(100000);
        DIVIDE_ALL(u32, divisor);
        DIVIDE_ALL(s32, -divisor);
        DIVIDE_ALL(u64, divisor);
        DIVIDE_ALL(s64, -divisor);
        DIVIDE_ALL(u32_branchfree, divisor);
        DIVIDE_ALL(s64_branchfree, divisor);
    }
    return print_checksum();
}
