// Formats numbers with gnulib's own conversions, which work in multiple precision.
#include "support.h"
#include <vasnprintf.h>

int main(int count, char **arguments) {
    Pieces words = load_words(arguments[1]);
    char line[256];
    for (size_t i = 0; i < 6000; i++) {
        size_t length = sizeof line;
        double real = pick_real(-1, 10) * (1 << pick(20)) / 256;
        require(asnprintf(line, &length, i % 3 ? "%s: %d of %5u, %.3f\n" : "%-12s %x %u %g %e", words.items[i],
                          pick(500), pick(90000), real, real * 1e6) == line,
                "asnprintf");
        absorb_bytes(line, length);
    }
    return print_checksum();
}
