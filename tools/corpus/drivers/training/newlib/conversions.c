// Writes records of text and numbers, and reads them back: conversions print|scan WORDS
#include "support.h"

int main(int count, char **arguments) {
    Pieces words = load_words(arguments[2]);
    char line[256], word[64], *end;
    for (size_t i = 0; i < 6000; i++) {
        int number = (int)pick(1U << pick(28)) - 20;
        double real = pick_real(-1, 10) * (1 << pick(16)) / 64;
        if (!strcmp(arguments[1], "print")) {
            absorb(snprintf(line, sizeof line, "%s:%d: %5u items, %08x [%-10s]\n", words.items[i], number, pick(999),
                            pick(~0U), words.items[i + 1]));
            absorb(snprintf(line, sizeof line, i % 4 ? "%.2f %g" : "%e %.17g", real, real / 7));
            continue;
        }
        snprintf(line, sizeof line, "%d %.*g %.30s", number, i % 8 ? 6 : 17, real, words.items[i]);
        for (int again = 0; again < 8; again++) {
            absorb(strtol(line, &end, 10) + strtoul(line, NULL, 0));
            absorb_real(strtod(end, NULL));
            absorb(sscanf(line, "%d %lf %63s", &number, &real, word));
        }
    }
    return print_checksum();
}
