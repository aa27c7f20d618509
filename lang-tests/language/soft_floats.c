// _Float16 and _Float128: constants, arithmetic, conversions, calls and the library.
#define _GNU_SOURCE
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include "expect.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>

typedef unsigned __int128 Wide;
static Wide bits_of(_Float128 x) { Wide bits; memcpy(&bits, &x, sizeof bits); return bits; }
static unsigned half_bits(_Float16 x) { unsigned short bits; memcpy(&bits, &x, sizeof bits); return bits; }

static const _Float128 THIRD = 1.0f128 / 3, TABLE[] = {FLT128_TRUE_MIN, -FLT128_MAX, 0.1Q};
static _Float16 halves[] = {0.1f16, 65504, 65520.0, -0.0, FLT16_TRUE_MIN, 2049, 2051, 0x1.8p-24};
static _Complex _Float128 product = __builtin_complex(1.0f128, 2.0f128) * __builtin_complex(3.0f128, 1.0f128);

typedef struct { _Float16 a, b; float c; } Mixed;
typedef struct { _Float128 x; } Boxed;
__attribute__((noinline)) Mixed swap(Mixed m) { return (Mixed){m.b, m.a, -m.c}; }
__attribute__((noinline)) Boxed twice(Boxed b, _Float16 h) { return (Boxed){b.x * h}; }

__attribute__((noinline)) _Float128 sum(int count, ...) {
    va_list list;
    va_start(list, count);
    _Float128 total = 0;
    for (int i = 0; i < count; i++)
        total += i % 2 ? va_arg(list, _Float16) : va_arg(list, _Float128);
    va_end(list);
    return total;
}

static void constants(void) {
    EXPECT(bits_of(THIRD) == ((Wide)0x3FFD555555555555 << 64 | 0x5555555555555555));
    EXPECT(bits_of(TABLE[0]) == 1 && TABLE[0] && bits_of(TABLE[1]) == ~((Wide)1 << 112));
    EXPECT(bits_of(TABLE[2]) == bits_of(LATE(1.0f128) / 10));
    static const unsigned WANTED[] = {0x2E66, 0x7BFF, 0x7C00, 0x8000, 1, 0x6800, 0x6802, 2};
    for (int i = 0; i < 8; i++)
        EXPECT(half_bits(halves[i]) == WANTED[i]);
    EXPECT(1 + FLT128_EPSILON > 1 && 1 + FLT128_EPSILON / 2 == 1 && FLT16_MAX == 65504 && FLT16_MIN == 0x1p-14);
    EXPECT(__real__ product == 1 && __imag__ product == 7);
    EXPECT(HAS_TYPE(1.0L + 1.0f128, _Float128) && HAS_TYPE(1.0f16 + 1, _Float16) && HAS_TYPE(1.0f16 + 1.0f, float));
    EXPECT(HAS_TYPE(FLT32_MAX, _Float32) && HAS_TYPE(HUGE_VAL_F64X, _Float64x) && HAS_TYPE(1.0f32x * I, _Complex _Float32x));
    typedef float __attribute__((mode(TF))) ByMode;
    EXPECT(HAS_TYPE((ByMode)0, __float128) && _Alignof(_Float128) == 16 && sizeof(_Float16) == 2);
}

static void arithmetic(void) {
    _Float128 one = LATE(1.0f128), tiny = LATE(0x1p-112f128), nan = LATE(__builtin_nanf128(""));
    EXPECT(one + tiny > one && one + tiny - one == tiny && one / 3 == THIRD && -one * 2 <= -2 && one >= one && !(one < one));
    EXPECT(nan != nan && !(nan == nan) && !(nan < one) && !(nan <= one) && !(nan > one) && !(nan >= one));
    _Float16 big = LATE((_Float16)2048), unit = LATE((_Float16)1);
    EXPECT(big + unit + unit == 2050 && (_Float16)(big + unit) + unit == 2049); // only a cast or an assignment rounds
    big += unit;
    EXPECT(big == 2048 && half_bits(-unit) == 0xBC00 && ++unit == 2 && !!unit);
    _Complex _Float128 z = one + 2 * I, w = z * z / z;
    _Complex _Float16 y = unit + I;
    EXPECT(w == z && y * y == 3 + 4 * I);
    _Atomic _Float16 shared = 1;
    shared += unit;
    EXPECT(shared == 3);
}

static void conversions(void) {
    Wide wide = LATE(((Wide)1 << 112) + 1);
    EXPECT((Wide)(_Float128)wide == wide && (__int128)-(_Float128)(__int128)wide == -(__int128)wide);
    EXPECT((unsigned long)(_Float128)LATE(-1UL) == -1UL && (_Float128)LATE(-1U) == 4294967295 && (_Float128)LATE((_Bool)1) == 1);
    EXPECT((signed char)LATE(-7.9f128) == -7 && (unsigned)LATE(4e9f128) == 4000000000 && (long)LATE(-7.9f16) == -7);
    EXPECT((float)LATE(THIRD) == 1.0f / 3 && (double)LATE(THIRD) == 1.0 / 3 && (long double)LATE(THIRD) == 1.0L / 3);
    EXPECT((_Float128)LATE(0.1f) == 0.1f && (_Float128)LATE(0.1) == 0.1 && (_Float128)LATE(0.1L) == 0.1L);
    // Through a float, these would round twice.
    EXPECT((_Float16)LATE(2049.00001) == 2050 && (_Float16)LATE(2049.00001L) == 2050 && (_Float16)LATE(2049.00001f128) == 2050);
    EXPECT((_Float16)LATE(2051) == 2052 && (_Float128)LATE(halves[4]) == 0x1p-24 && (long double)LATE(halves[1]) == 65504);
}

static void calls_and_library(void) {
    Mixed m = swap((Mixed){1, 2, 3});
    EXPECT(m.a == 2 && m.b == 1 && m.c == -3 && twice((Boxed){THIRD}, 2).x == 2 * THIRD);
    EXPECT(sum(11, THIRD, 1.0f16, 0.0Q, 2.0f16, 0.0Q, 3.0f16, 0.0Q, 4.0f16, -THIRD, 5.0f16, 6.0Q) > 20.999999);
    _Float128 root = sqrtf128(LATE(2.0f128));
    char text[64];
    strfromf128(text, sizeof text, "%.33g", root);
    EXPECT(!strcmp(text, "1.4142135623730950488016887242097") && __builtin_floorf128(root) == 1);
    EXPECT(__builtin_fabsf128(-root) == root && __builtin_copysignq(root, -0.0Q) == -root && cabsf128(3 + 4 * I) == 5);
    EXPECT(isinf(LATE(HUGE_VAL_F128)) && signbit(LATE(-0.0f128)) && fpclassify(LATE(TABLE[0])) == FP_SUBNORMAL);
    EXPECT(__builtin_isinf(halves[2]) && !__builtin_isnormal(halves[4]) && __builtin_isnormal(halves[0]));
}

int main(void) {
    constants();
    arithmetic();
    conversions();
    calls_and_library();
}
