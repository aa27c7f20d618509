// Evaluates mathematical functions over ordinary arguments. -DSUFFIX=f picks single precision.
#include "support.h"
#include <math.h>

#define PASTE(name, suffix) name##suffix
#define NAMED(name, suffix) PASTE(name, suffix)
#define CALL(name, ...) absorb_real(NAMED(name, SUFFIX)(__VA_ARGS__))

int main(void) {
    for (int i = 0; i < 20000; i++) {
        double angle = pick_real(-7, 7) * (i % 16 ? 1 : 40), unit = pick_real(-1, 1), small = pick_real(-4, 4);
        double size = pick_real(0.01, 2) * (1 << pick(12));
        int exponent;
        CALL(sin, angle), CALL(cos, angle), CALL(atan2, small, angle), CALL(floor, size * unit), CALL(round, size);
        CALL(exp, small), CALL(log, size), CALL(pow, size, i % 4 ? small : 2), CALL(ceil, angle), CALL(rint, angle);
        if (i % 2)
            continue;
        CALL(tan, angle), CALL(asin, unit), CALL(acos, unit), CALL(fmod, size, 0.7), CALL(hypot, size, angle);
        CALL(tanh, small), CALL(log10, size), CALL(frexp, size, &exponent), CALL(scalbn, unit, exponent);
        if (i % 8)
            continue;
        CALL(sqrt, size), CALL(sinh, small), CALL(cosh, small), CALL(asinh, angle), CALL(atanh, unit);
        CALL(erf, small), CALL(erfc, small), CALL(lgamma, size), CALL(cbrt, size), CALL(expm1, unit), CALL(log1p, unit);
        CALL(j0, angle), CALL(j1, angle), CALL(y0, size), CALL(jn, 2 + i % 5, angle), CALL(remainder, size, 6.28);
    }
    return print_checksum();
}
