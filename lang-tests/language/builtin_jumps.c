// __builtin_setjmp and __builtin_longjmp.
#include "expect.h"

static void *outer[5], *inner[5];

// It fills the registers that a callee must keep, and never gives them back.
__attribute__((noinline)) static long leave(void **buffer, long depth) {
    if (!depth)
        __builtin_longjmp(buffer, 1);
    long a = LATE(depth), b = LATE(a * 3), c = LATE(b * 5), d = LATE(c * 7), e = LATE(d * 9), f = LATE(e * 11);
    return (leave(buffer, depth - 1) ^ a) * b + (c ^ d) * e + f;
}

// Unlike setjmp, it keeps the latest values of locals that are not volatile.
__attribute__((noinline)) static int count_rounds(int most) {
    int rounds = 0;
    long before = LATE(most) * 7L;
    if (__builtin_setjmp(inner))
        rounds += 10;
    char array[LATE(most) * 100];
    memset(array, rounds, sizeof array);
    if (++rounds < 11 * most)
        leave(inner, 3);
    return rounds + array[7] + (int)before;
}

int main(void) {
    long a = LATE(1), b = LATE(2), c = LATE(3);
    EXPECT(count_rounds(3) == 34 + 33 + 21 && a + b * c == 7);
    int answer = __builtin_setjmp(outer);
    if (!answer) {
        count_rounds(2);
        leave(outer, 5);
    }
    EXPECT(answer == 1 && a + b * c == 7);
}
