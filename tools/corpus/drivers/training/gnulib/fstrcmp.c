// Finds the most similar earlier line, as msgmerge does.
#include "support.h"
#include <fstrcmp.h>

int main(int count, char **arguments) {
    Pieces lines = load_lines(arguments[1]);
    for (size_t i = 0; i < lines.count; i += 75) {
        double best = 0.4;
        for (size_t other = 0; other < i; other += 7) {
            double similarity = fstrcmp_bounded(lines.items[i], lines.items[other], best);
            best = similarity > best ? similarity : best;
        }
        absorb_real(best);
    }
    return print_checksum();
}
