#include "runtime.h"

#include <stdio.h>

long print(long value) {
    printf("%ld\n", value);
    return 0;
}

int main(void) { return (int)run(); }
