// What gnulib leaves to the program.
#include <config.h>

#include "../../driver.h"

void xalloc_die(void) { abort(); }
