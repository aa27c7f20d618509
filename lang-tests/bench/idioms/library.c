// Copies and prints literals.
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) void describe(char *text, unsigned kind) {
    if (kind % 2)
        sprintf(text, "odd");
    else
        strcpy(text, "even");
}

int main(void) {
    char text[16];
    unsigned total = 0;
    for (unsigned i = 0; i < 5000000; i++) {
        describe(text, i);
        total += (unsigned)text[1];
    }
    printf("%u\n", total);
}
