// Converts between moments, calendar dates and their text.
#include "support.h"
#include <time.h>

char *_getenv_r(struct _reent *unused, const char *name) { return "CET-1CEST,M3.5.0,M10.5.0/3"; }

int main(void) {
    const char *formats[] = {"%Y-%m-%dT%H:%M:%S", "%a, %d %b %Y %T", "%d/%m/%y %I:%M %p"};
    char text[100];
    for (int i = 0; i < 10000; i++) {
        time_t moment = 1000000000 + pick(800000000);
        struct tm date, parsed = {.tm_isdst = -1};
        (i % 2 ? gmtime_r : localtime_r)(&moment, &date);
        absorb_bytes(text, strftime(text, sizeof text, formats[i % 3], &date));
        require(strptime(text, formats[i % 3], &parsed) != NULL, text);
        parsed.tm_mday += (int)pick(20);
        absorb(mktime(&parsed));
    }
    return print_checksum();
}
