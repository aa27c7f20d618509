// Complex numbers, and <tgmath.h>.
#define _GNU_SOURCE
#include "expect.h"

#include <complex.h>
#include <stdarg.h>
#include <tgmath.h>

static double complex table[] = {1, 2.5 * I, 3 + 4 * I, (1 + 2 * I) * (3 - I), 1 / (2 * I), -CMPLX(1, 2), {7}};
static struct { char tag; float complex z; int after; } mixed = {1, 2 + I, 3};

#define FOR_TYPE(Type, name) \
    __attribute__((noinline)) static Type complex name##_step(int n, Type complex z, Type complex c) { return z * z + c * n; } \
    static void name(void) { \
        Type complex z = LATE(3 + 4 * I), w = LATE(1 - 2 * I), old; \
        EXPECT(sizeof z == 2 * sizeof(Type) && _Alignof(Type complex) == _Alignof(Type)); \
        EXPECT(z + w == 4 + 2 * I && z - w == 2 + 6 * I && z * w == 11 - 2 * I && z / w == -1 + 2 * I); \
        EXPECT(2 - z == -1 - 4 * I && z * 2 == 6 + 8 * I && z / 2 == 1.5 + 2 * I && 5 / w == 1 + 2 * I); \
        EXPECT(-z == -3 - 4 * I && ~z == conj(z) && cimag(~z) == -4 && z != w && z != 3 && !!z && !(z - z)); \
        EXPECT(name##_step(2, z, w) == -5 + 20 * I && fabs(z) == 5 && HAS_TYPE(fabs(z), Type)); \
        EXPECT(sqrt(z) == 2 + I && HAS_TYPE(sqrt(z), Type complex) && HAS_TYPE(creal(z), Type)); \
        old = z++; \
        EXPECT(old == 3 + 4 * I && z == 4 + 4 * I && --z == old); \
        z *= z; \
        __imag__ z += 1; \
        __real__ w = 9; \
        EXPECT(z == -7 + 25 * I && w == 9 - 2 * I && ((Type *)&w)[1] == -2 && (int)z == -7); \
    }
FOR_TYPE(float, in_float)
FOR_TYPE(double, in_double)
FOR_TYPE(long double, in_long_double)

static double complex sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double complex total = va_arg(list, float complex);
    while (--count)
        total += va_arg(list, double complex);
    total += va_arg(list, long double complex);
    va_end(list);
    return total;
}

int main(void) {
    in_float();
    in_double();
    in_long_double();
    EXPECT(table[0] == 1 && cimag(table[1]) == 2.5 && table[3] == 5 + 5 * I && table[4] == -0.5 * I);
    EXPECT(table[5] == -1 - 2 * I && table[6] == 7 && mixed.z == 2 + I && mixed.after == 3);
    EXPECT(sum(6, I, 1.0 + I, 2.0 + I, 3.0 + I, 4.0 + I, 5.0 + I, 1.0L * I) == 15 + 7 * I);

    // A real operand has no imaginary zero, and an infinity survives a product.
    double complex huge = CMPLX(LATE(INFINITY), LATE(NAN));
    EXPECT(isinf(creal(huge * LATE(1.0 + I))) && cimag(LATE(INFINITY) + 0.0 * I) == 0);
    EXPECT(signbit(cimag(1.0 + CMPLX(0, LATE(-0.0)))) && isfinite(creal(LATE(1e300 + 1e300 * I) / LATE(1e300 - 1e300 * I))));
    EXPECT((_Bool)LATE(I) && (LATE(I) ? 1 : 0) && (LATE(0) ? 1 : I) == I && HAS_TYPE(I * 1.0, double complex));

    _Complex int gaussian = LATE(2) + 3i;
    gaussian *= gaussian;
    EXPECT(__real__ gaussian == -5 && __imag__ gaussian == 12 && gaussian * 0.5 == -2.5 + 6 * I && __imag__ LATE(4) == 0);

    EXPECT(HAS_TYPE(sin(1), double) && HAS_TYPE(sin(1.f), float) && HAS_TYPE(pow(1.f, 2), double));
    EXPECT(HAS_TYPE(pow(I, 2.L), long double complex) && HAS_TYPE(ldexp(1.f, 2), float) && HAS_TYPE(lround(1.f), long));
    EXPECT((sizeof(int) > 4 ? (double)fmaf128(1, 2, LATE(3)) : LATE(5)) == 5);
    EXPECT(HAS_TYPE(nexttoward(1.f, 2), float) && cimag(2) == 0 && fma(2, 3.f, LATE(4.L)) == 10);
    EXPECT(__builtin_cabsf(LATE(3 + 4 * I)) == 5 && __builtin_conj(I) == -I && __builtin_classify_type(I) == 9);
}
