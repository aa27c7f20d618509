// Linked into a program whose functions each start by calling count_call. Prints the count last.
#include <stdio.h>

static long calls;

void count_call(void) { calls++; }

__attribute__((destructor)) static void print_count(void) { printf("%ld\n", calls); }
