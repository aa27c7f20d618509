#include <stdio.h>

// Always returns 42, but only an optimist can tell: `step` changes only if it has changed.
int known(int n) {
    int step = 6;
    while (n-- > 0)
        if (step != 6)
            step++;
    return step * 7;
}

int main(void) { return printf("%d\n", known(3)) < 0; }
