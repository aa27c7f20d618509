// Demangles a list of symbols, as c++filt does.
#include "../driver.h"
#include <demangle.h>

int main(int count, char **arguments) {
    Pieces symbols = load_lines(arguments[1]);
    for (size_t i = 0; i < symbols.count; i++) {
        char *name = cplus_demangle(symbols.items[i], DMGL_PARAMS | DMGL_ANSI | DMGL_AUTO);
        absorb_string(name ? name : symbols.items[i]);
        free(name);
    }
    return print_checksum();
}
