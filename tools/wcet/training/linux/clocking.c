// Finds a clock's divider and a signal's phase and size, in integers.
#include "kernel.h"
#include <include/linux/cordic.h>
#include <lib/math/cordic.c>
#include <lib/math/gcd.c>
#include <lib/math/int_sqrt.c>
#include <lib/math/rational.c>

uint32_t task(void) {
    unsigned long above, below, common = gcd(words[0], words[1]);
    rational_best_approximation(words[0] / common, words[1] / common, 255, 31, &above, &below);
    uint32_t sum = above + below + int_sqrt(words[2]);
    for (int i = 0; i < 4; i++) {
        struct cordic_iq turned = cordic_calc_iq(words[3 + i] % 360);
        sum += int_sqrt(abs(turned.i) + abs(turned.q));
    }
    return sum;
}
