#include "expect.h"
#include <alloca.h>
#include <setjmp.h>
#include <stdint.h>

static int classify(uint64_t value) {
    switch (value) {
    case 1: return 1;
    case 0x100000001: return 2;
    case 0x7FFFFFFFFFFFFFF0 ... 0x8000000000000010: return 3;
    case UINT64_MAX: return 4;
    default: return 0;
    }
}

static int classify_wide(__int128 value) { switch (value) { case (__int128)1 << 64: return 1; case -5 ... 0: return 2; } return 0; }

static int duff(int count) {
    int done = 0, rounds = (count + 3) / 4;
    switch (count % 4) { case 0: do { done++; case 3: done++; case 2: done++; case 1: done++; } while (--rounds > 0); }
    return done;
}

static int interpret(const unsigned char *code) {
    static void *const steps[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *steps[*code++];
add: value++; goto *steps[*code++];
twice: value *= 2; goto *steps[*code++];
stop: return value;
}

static int irreducible(int n) { int sum = 0; if (n & 1) goto odd; while (n > 0) { sum += n--; odd: sum += 2 * n--; } return sum; }
static int swap_in_loop(int n) { int a = 1, b = 2; while (n--) { int t = a; a = b; b = t; } return 10 * a + b; }
static int trace(int n, int m[n][n]) { int sum = 0; for (int i = 0; i < n; i++) sum += m[i][i]; return sum + (int)sizeof m[0]; }
static int old_style(a, b, c) char a; float b; int *c; { return a + (int)b + *c; }

static jmp_buf escape;
static _Noreturn void leave(int value) { longjmp(escape, value); }
static int shared;
static int bump(void) { return shared += 10, 1; }

int main(void) {
    EXPECT(classify(LATE(1)) == 1 && classify(LATE(0x100000001)) == 2 && classify(LATE(0x8000000000000001)) == 3 && classify(LATE(-1)) == 4 && !classify(LATE(2)));
    EXPECT(classify_wide((__int128)LATE(1) << 64) == 1 && classify_wide(LATE(-3)) == 2 && !classify_wide(LATE(1)));
    EXPECT(duff(LATE(7)) == 7 && interpret((unsigned char[]){0, 1, 1, 0, 2}) == 5 && irreducible(LATE(5)) == 24 && swap_in_loop(LATE(3)) == 21);

    for (int i = 0; i < 100000; i++) { // would need 10 GB if the array's memory were not reused
        char buffer[100000 + i % 7];
        buffer[LATE(i % 100)] = 1;
        EXPECT(sizeof buffer == 100000U + i % 7);
    }
    int n = LATE(3), square[n][n];
    typedef int Row[n++];
    for (int i = 0; i < 9; i++)
        square[i / 3][i % 3] = i;
    EXPECT(trace(3, square) == 24 && sizeof(Row) == 12 && n == 4 && &square[2] - square == 2);
    EXPECT(!strcmp(strcpy(alloca(LATE(8)), "stack"), "stack") && old_style(1, 2.5, &n) == 7);

    volatile int visits = 0;
    switch (setjmp(escape)) {
    case 0: visits++; leave(1);
    case 1: visits++; leave(2);
    }
    EXPECT(visits == 2);

    shared += bump();
    EXPECT(shared == 11 && (LATE(0) ?: 5) == 5 && ({ __label__ out; int v = 1; goto out; v = 2; out: v; }) == 1);
}
