// What the back end would silently get wrong: aliasing, volatile, constant data.
#include "expect.h"
#include <signal.h>

#define APART __attribute__((noinline))
struct Pair { int first, second; };
union Pun { float real; unsigned bits; short halves[2]; };
typedef short __attribute__((may_alias)) AliasingShort;

APART int through_char(int *p, char *q) { *p = 1; *q = 2; return *p; }
APART int through_unsigned(int *p, unsigned *q) { *p = 1; *q = 2; return *p; }
APART int through_member(struct Pair *p, int *q) { p->second = 1; *q = 2; return p->second; }
APART int through_copy(struct Pair *p, struct Pair *q) { p->first = 1; *q = (struct Pair){2, 3}; return p->first; }
APART int through_attribute(int *p, AliasingShort *q) { *p = 1; *q = 2; return *p; }
APART unsigned through_union(union Pun *p) { p->bits = 0; p->real = 1; p->halves[0] = 1; return p->bits; }

// Interprocedural constant propagation must see that the loop changes the zeros.
static double sums[3];
static APART double first_of(const double *values) { return values[0] + values[1]; }

static const short TABLE[3] = {80, 120, 160};
static const struct { const char *name; int value; } NAMES[] = {{"one", 1}, {"two", 2}};
static volatile sig_atomic_t was_signalled;
static void note_signal(int number) { was_signalled = number; }

APART void *zeroed(size_t size) { return memset(malloc(size), 0, size); } // GCC makes this a calloc

int main(void) {
    EXPECT(*(long *)zeroed(LATE(64)) == 0);
    int number;
    struct Pair pair;
    EXPECT(through_char(&number, LATE((char *)&number)) == 2 && through_unsigned(&number, LATE((unsigned *)&number)) == 2);
    EXPECT(through_member(&pair, LATE(&pair.second)) == 2 && through_copy(&pair, LATE(&pair)) == 2);
    EXPECT(through_attribute(&number, LATE((AliasingShort *)&number)) == 2 && through_union(&(union Pun){0}) == 0x3F800001);

    sums[0] = sums[1] = sums[2] = 0;
    for (int i = 0, count = LATE(3); i < count; i++)
        sums[i] += i + 1;
    EXPECT(first_of(sums) == 3);

    EXPECT(TABLE[LATE(1)] == 120 && TABLE[2] == 160 && NAMES[1].name == NAMES[LATE(1)].name && NAMES[LATE(1)].value == 2);

    signal(SIGALRM, note_signal);
    extern unsigned ualarm(unsigned, unsigned);
    ualarm(1000, 0);
    for (volatile sig_atomic_t *flag = &was_signalled; !*flag;)
        continue;
}
