// Segments, measures or normalises UTF-8 text: unicode segment|normalise FILE...
#include "support.h"
#include <unigbrk.h>
#include <unilbrk.h>
#include <uninorm.h>
#include <unistr.h>
#include <uniwbrk.h>
#include <uniwidth.h>

static void segment(const uint8_t *text, size_t length) {
    char *breaks = malloc(length);
    u8_wordbreaks(text, length, breaks);
    absorb_bytes(breaks, length);
    u8_grapheme_breaks(text, length, breaks);
    absorb_bytes(breaks, length);
    absorb(u8_width_linebreaks(text, length, 72, 0, 0, NULL, "UTF-8", breaks));
    free(breaks);
}

static void normalise(const uint8_t *text, size_t length) {
    size_t units, size;
    uint8_t *decomposed = u8_normalize(UNINORM_NFKD, text, length, NULL, &size);
    uint16_t *wide = u8_to_u16(decomposed, size, NULL, &units);
    free(decomposed);
    decomposed = u16_to_u8(wide, units, NULL, &size);
    absorb(u8_mbsnlen(decomposed, size) + !u8_check(decomposed, size));
    free(decomposed);
    free(wide);
}

int main(int count, char **arguments) {
    for (int file = 2; file < count; file++) {
        Pieces lines = load_lines(arguments[file]);
        for (size_t i = 0; i < lines.count; i++)
            (strcmp(arguments[1], "segment") ? normalise : segment)((uint8_t *)lines.items[i], strlen(lines.items[i]));
    }
    return print_checksum();
}
