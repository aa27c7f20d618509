// Sorts file names as ls -v does, and as a case-blind directory would.
#include "support.h"
#include <c-strcase.h>
#include <filevercmp.h>
#include <mpsort.h>

static int by_version(const void *left, const void *right) { return filevercmp(left, right); }
static int by_letters(const void *left, const void *right) { return c_strcasecmp(left, right); }

int main(int count, char **arguments) {
    Pieces names = load_lines(arguments[1]); // has room for mpsort's scratch space
    mpsort((const void **)names.items, names.count, by_version);
    absorb_string(names.items[names.count / 2]);
    mpsort((const void **)names.items, names.count, by_letters);
    absorb_string(names.items[names.count / 2]);
    return print_checksum();
}
