// A function that is too large to inline gets the same divisor from most of its calls.
#include <stdio.h>

static unsigned long digest(const unsigned *words, int count, unsigned modulus) {
    unsigned long total = 0;
#define STEP(k) total = total * 31 + (words[i] + k) % modulus + (unsigned)total / modulus;
    for (int i = 0; i < count; i++) {
        STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11) STEP(12)
    }
    return total;
}

int main(int count, char **arguments) {
    static unsigned words[256];
    unsigned long total = digest(words, 256, (unsigned)count + 4) + digest(words, 9, (unsigned)arguments[0][0] * 0 + 3);
    for (unsigned round = 0; round < 2000; round++) {
        words[round % 256] = (unsigned)total;
        total += digest(words, 200 + count, 1024) ^ digest(words + 1, 100 + count, 1024) ^ digest(words + 2, count, 1024);
    }
    printf("%lu\n", total);
}
