// Each result is checked as folded at compile time and as computed at run time.
#include "expect.h"
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

#define BINARY(a, operator, b, result) do { static const __typeof__(a operator b) folded = a operator b; EXPECT(folded == result && (LATE(a) operator LATE(b)) == result); } while (0)
#define CAST(Type, a, result) do { static const Type folded = (Type)a; EXPECT(folded == result && (Type)LATE(a) == result); } while (0)

int main(void) {
    BINARY(-7, /, 2, -3); BINARY(-7, %, 2, -1); BINARY(-1, <, 1U, 0); BINARY(-1L, <, 1U, 1); BINARY(-8, >>, 1, -4);
    BINARY(1U, <<, 31, 0x80000000U); BINARY((char)1, <<, 20L, 1048576); BINARY(UINT64_MAX, /, 2, INT64_MAX);
    BINARY(INT64_MIN, /, 2, -0x4000000000000000); BINARY(0.1F, +, 0.2F, 0.3F); BINARY(0.1, +, 0.2, 0.30000000000000004);
    BINARY(1.0L, +, LDBL_EPSILON, 0x1.0000000000000002p0L); BINARY((unsigned char)200, +, (unsigned char)100, 300);
    BINARY((__int128)1, <<, 100, (__int128)0x1p100); BINARY(-((__int128)1 << 70), /, 4, -((__int128)1 << 68));
    CAST(_Bool, 0.25, 1); CAST(_Bool, 256, 1); CAST(_Bool, NAN, 1); CAST(int, -2.9, -2); CAST(signed char, 200, -56);
    CAST(float, 16777217, 16777216.0F); CAST(float, 0.1, 0.1F); CAST(double, UINT64_MAX, 0x1p64);
    CAST(float, 0x8000008000000001U, 0x1.000002p63F); CAST(uint64_t, 0x1p63, 0x8000000000000000U);
    CAST(uint64_t, 1.8e19F, 18000000404716257280U); CAST(uint32_t, 4e9, 4000000000U); CAST(__int128, -0x1p70L, -((__int128)1 << 70)); CAST(long double, UINT64_MAX, 0x1p64L - 1);
    static const int64_t wrapped = INT64_MIN / -1; // the compiler must survive this
    EXPECT(wrapped == INT64_MIN);

    double nan = LATE(NAN);
    EXPECT(nan ? 1 : 0); EXPECT(!!nan && (nan && 1) && nan != nan); EXPECT(!(nan < 1) && !(nan >= 1) && !(nan == nan));
    EXPECT(isnan(nan) && isinf(LATE(-HUGE_VAL)) == -1 && signbit(LATE(-0.0)) && !isfinite(nan) && isunordered(nan, 1.0));
    EXPECT(fpclassify(LATE(DBL_TRUE_MIN)) == FP_SUBNORMAL && isnormal(LATE(1.0F)) && isless(1.0, 2) && !isgreater(nan, 0.0));
    EXPECT(1 / LATE(-0.0) < 0 && 1 / -LATE(0.0) < 0 && 0x1.8p1 == 3);

    EXPECT(HAS_TYPE(2147483648, long) && HAS_TYPE(0x80000000, unsigned) && HAS_TYPE('a', int) && HAS_TYPE(1 ? 1U : 1L, long));
    EXPECT(HAS_TYPE(1LL + 1UL, unsigned long long) && HAS_TYPE(sizeof 1, size_t) && HAS_TYPE(1 ? (int *)0 : NULL, int *));
    EXPECT('\377' == -1 && u'é' == 0xE9 && sizeof u"😀" == 6 && sizeof U"😀" == 8 && sizeof u8"é" == 3 && 0b101 == 5);

    unsigned char byte = 250; _Bool flag = 0; float single = 1; int whole = 7;
    byte += 10; flag--; single /= 3.0; whole *= 0.5;
    EXPECT(byte == 4 && flag == 1 && single == 1.0F / 3 && whole == 3);
    struct { char bytes[12]; } items[9];
    EXPECT(&items[LATE(1)] - &items[8] == -7);
}
