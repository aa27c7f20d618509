// Classifying a number, even a NaN, or comparing it through the macros of <math.h>, raises no exception.
#include <fenv.h>
#include <float.h>
#include <math.h>

static volatile int result;

#define QUIET(test, wanted) \
    do { \
        feclearexcept(FE_ALL_EXCEPT); \
        result = (test); \
        if (result != (wanted) || fetestexcept(FE_ALL_EXCEPT)) \
            return __LINE__; \
    } while (0)

#define CHECK(name, type, largest) \
    static int name(void) { \
        static volatile type values[] = {NAN, -NAN, INFINITY, -INFINITY, largest, -largest, 0, 1}; \
        static volatile int count = 8; \
        static type copies[8]; \
        for (int i = 0; i < count; i++) { \
            type x = copies[i] = values[i]; \
            QUIET(!!isfinite(x), i > 3); \
            QUIET(!!isnormal(x), i > 3 && i != 6); \
            QUIET(!!signbit(x), i < 6 && i % 2); \
            QUIET(!!isinf(x), i == 2 || i == 3); \
            QUIET(fpclassify(x), i < 2 ? FP_NAN : i < 4 ? FP_INFINITE : i == 6 ? FP_ZERO : FP_NORMAL); \
            QUIET(isless(x, 1), i == 3 || i == 5 || i == 6); \
            QUIET(isgreaterequal(x, 1) ? 7 : 9, i == 2 || i == 4 || i == 7 ? 7 : 9); \
            QUIET(islessgreater(x, 1), i > 1 && i != 7); \
        } \
        QUIET(({ int n = 0; for (int i = 0; i < 8; i++) n += !!isfinite(copies[i]) + !!isnormal(copies[i]); n; }), 7); \
        return 0; \
    }

CHECK(floats, float, FLT_MAX)
CHECK(doubles, double, DBL_MAX)
CHECK(long_doubles, long double, LDBL_MAX)

int main(void) { return floats() || doubles() || long_doubles(); }
