// The `cleanup` attribute, on every way out of a scope.
#include "expect.h"

static char trail[64];
static void note(char *letter) { trail[strlen(trail)] = *letter; }
#define MARK(letter) __attribute__((cleanup(note))) char letter = *#letter
#define LEAVES(text, ...) (memset(trail, 0, sizeof trail), __VA_ARGS__, !strcmp(trail, text))

static int returns(int way) {
    if (!way)
        return 0;
    MARK(a);
    if (way == 1)
        return (int)strlen(trail) + 10; // computed before the cleanups
    {
        MARK(b);
        MARK(c);
        if (way == 2)
            return 20;
    }
    MARK(d);
    if (way == 3)
        return ({ MARK(e); if (way) return 30; 0; });
    return 40;
}

static void loops(void) {
    int i = 0;
    for (MARK(f); ; i++) {
        MARK(b);
        if (!i)
            continue;
        switch (i) {
        case 1: { MARK(s); break; }
        default: goto next;
        }
    }
next:
    while (1) {
        MARK(w);
        break;
    }
    for (MARK(g); i < 3; i++)
        do { MARK(d); } while (0);
}

static void jumps(void) {
    int rounds = 0;
    MARK(a);
again:;
    MARK(b);
    if (++rounds < 3)
        goto again;
    goto within;
within:
    { MARK(c); goto out; }
out:;
}

typedef struct { long parts[4]; } Large;
static void wipe(Large *large) { memset(large, 0, sizeof *large); }
static Large copied_first(void) {
    Large large __attribute__((cleanup(wipe))) = {{1, 2, 3, 4}};
    return large;
}
static void release(void *place) { free(*(void **)place); note("r"); }
static void sized(int count) {
    char letters[count] __attribute__((cleanup(release)));
    memset(letters, 0, count);
    __attribute__((cleanup(release))) __auto_type block = malloc(1);
}

int main(void) {
    int got;
    EXPECT(LEAVES("", got = returns(LATE(0))) && got == 0);
    EXPECT(LEAVES("a", got = returns(LATE(1))) && got == 10);
    EXPECT(LEAVES("cba", got = returns(LATE(2))) && got == 20);
    EXPECT(LEAVES("cbeda", got = returns(LATE(3))) && got == 30);
    EXPECT(LEAVES("cbda", got = returns(LATE(4))) && got == 40);
    EXPECT(LEAVES("bsbbfwdg", loops()));
    EXPECT(LEAVES("bbcba", jumps()));
    EXPECT(LEAVES("x", got = ({ MARK(x); (int)strlen(trail) + x; })) && got == 'x');
    EXPECT(LEAVES("rr", sized(LATE(8))));
    EXPECT(copied_first().parts[3] == 4 && ({ Large own __attribute__((cleanup(wipe))) = {{5}}; own; }).parts[0] == 5);
}
