// What the course's programs share: repeatable inputs, and giving up.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned random_state = 1;

static unsigned random_below(unsigned limit) {
    random_state = random_state * 1664525u + 1013904223u;
    return (random_state >> 8) % limit;
}

_Noreturn static void give_up(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}
