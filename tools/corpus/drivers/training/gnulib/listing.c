// Formats a directory listing: quoted names, sizes for people and dates.
#include "support.h"
#include <human.h>
#include <inttostr.h>
#include <quotearg.h>
#include <strftime.h>

const char *getprogname(void) { return "listing"; }
const char *locale_charset(void) { return "ASCII"; }

int main(int count, char **arguments) {
    Pieces names = load_lines(arguments[1]);
    const enum quoting_style styles[] = {shell_escape_quoting_style, c_quoting_style, literal_quoting_style};
    const char *formats[] = {"%b %e %H:%M", "%Y-%m-%d %H:%M:%S.%N %z", "%a, %d %B %Y %T", "%G-W%V-%u %I%p"};
    char text[LONGEST_HUMAN_READABLE + 100];
    for (size_t i = 0; i < names.count; i++) {
        uint32_t size = pick(64U << pick(18));
        time_t moment = 1300000000 + pick(400000000);
        absorb_string(quotearg_style(styles[i % LENGTH_OF(styles)], names.items[i]));
        absorb_string(human_readable(size, text, human_autoscale | human_SI | human_base_1024, 1, 1));
        absorb_string(umaxtostr(size, text));
        absorb_bytes(text, nstrftime(text, sizeof text, formats[i % LENGTH_OF(formats)], gmtime(&moment), NULL, size));
    }
    return print_checksum();
}
