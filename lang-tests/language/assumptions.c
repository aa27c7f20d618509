// What an optimizer is tempted to assume, and must not.
#include "expect.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

static void indices(void) {
    int small[4] = {0}, back = LATE(-2);
    small[back + 2] = 5;
    EXPECT(small[0] == 5);
    short row[6] = {0}, *end = row + 6;
    end[back] = 6;
    *(end - LATE(6)) = 7;
    EXPECT(row[4] == 6 && row[0] == 7);
    long wide[3] = {0};
    wide[LATE((size_t)-1) + 1] = 8;
    wide[LATE((signed char)-1) + 3] = 9;
    EXPECT(wide[0] == 8 && wide[2] == 9);
    struct { long head; int tail[4]; } record = {0};
    int *middle = record.tail + 2;
    middle[back] = 3;
    EXPECT(record.tail[0] == 3);
}

#define SETS_ERRNO(call, code) (errno = 0, sink = (call), errno == (code))
static volatile double sink;
static void *volatile block;

static void error_numbers(void) {
    EXPECT(SETS_ERRNO(sqrt(LATE(-1.0)), EDOM) && SETS_ERRNO(sqrtf(LATE(-1.0f)), EDOM) && SETS_ERRNO(sqrt(LATE(4.0)), 0));
    EXPECT(SETS_ERRNO(log(LATE(0.0)), ERANGE) && SETS_ERRNO(log(-1.0), EDOM) && SETS_ERRNO(log(1.0), 0));
    EXPECT(SETS_ERRNO(exp(LATE(1e6)), ERANGE) && SETS_ERRNO(exp(-1e6), ERANGE) && SETS_ERRNO(fmod(LATE(1.0), 0), EDOM));
    errno = 0;
    acos(LATE(2.0));
    EXPECT(errno == EDOM);
    errno = 0;
    block = malloc(LATE((size_t)1 << 62));
    EXPECT(errno == ENOMEM);
}

#define RAISES(value, flag) (feclearexcept(FE_ALL_EXCEPT), sink = (value), fetestexcept(flag))

static void exceptions(void) {
    double zero = 0, large = 1e308;
    EXPECT(RAISES(2 / zero, FE_DIVBYZERO) && RAISES(1.0 / 0.0, FE_DIVBYZERO) && RAISES(zero / zero, FE_INVALID));
    EXPECT(RAISES(large * 4, FE_OVERFLOW) && !RAISES(large / 4, FE_OVERFLOW));
    static const double infinite = 1.0 / 0.0;
    EXPECT(isinf(infinite));
}

static void look(void *, long, long, long, long, long, long, long);
static void (*volatile show)(void *, long, long, long, long, long, long, long) = look;
static void look(void *place, long a, long b, long c, long d, long e, long f, long g) { *(char *)place = (char)g; }

static long double weigh(long double first, int count, ...) {
    _Alignas(128) char aligned[128];
    show(aligned, 1, 2, 3, 4, 5, 6, 7);
    va_list list;
    va_start(list, count);
    while (count--)
        first = first * 2 + va_arg(list, int);
    va_end(list);
    return first + aligned[0];
}

static jmp_buf landing;
static void spoil(void) {
    char junk[8192];
    memset(junk, 3, sizeof junk);
    show(junk, 1, 2, 3, 4, 5, 6, 7);
}
static void (*volatile spoiler)(void) = spoil;

static void arrays_after_longjmp(void) {
    char kept[LATE(50)];
    memset(kept, 2, sizeof kept);
    volatile int rounds = 0;
    setjmp(landing);
    char fresh[LATE(500)];
    memset(fresh, 1, sizeof fresh);
    show(fresh, 0, 0, 0, 0, 0, 0, 1);
    if (++rounds < 3)
        longjmp(landing, 1);
    spoiler();
    show(fresh, 0, 0, 0, 0, 0, 0, 1);
    EXPECT(!memchr(fresh, 3, sizeof fresh) && kept[49] == 2);
}

typedef struct { long items[40]; } Bulk;
static long combine(Bulk left, Bulk right) { return left.items[0] * 10 + right.items[39]; }
static inline long through(int seed) {
    Bulk own = {{seed}};
    show(&own.items[1], 0, 0, 0, 0, 0, 0, seed);
    return own.items[0] + own.items[1];
}

// Objects that are alive together never share memory.
static void scopes(void) {
    static Bulk shared;
    EXPECT(combine(({ shared.items[0] = shared.items[39] = 1; shared; }), ({ shared.items[0] = shared.items[39] = 2; shared; })) == 12);
    EXPECT(combine(({ Bulk own = {{3}}; own; }), ({ Bulk own = {{[39] = 4}}; own; })) == 34);
    Bulk outer, *literal;
    {
        Bulk inner = {{1}};
        show(&outer, 0, 0, 0, 0, 0, 0, 9);
        literal = &(Bulk){{2}};
        { Bulk deepest = {{3}}; show(&deepest, 0, 0, 0, 0, 0, 0, 4); }
        EXPECT(through(5) + through(6) == 22);
        show(&inner.items[1], 0, 0, 0, 0, 0, 0, 0);
        show(&literal->items[1], 0, 0, 0, 0, 0, 0, 0);
        EXPECT(inner.items[0] == 1 && literal->items[0] == 2);
    }
    { Bulk later = {{7}}; show(&later, 0, 0, 0, 0, 0, 0, 8); }
    EXPECT(*(char *)&outer == 9);
}

extern int absent(void) __attribute__((weak, const));

static void weak_calls(void) {
    int total = 0;
    for (int i = 0; i < LATE(3); i++)
        if (absent)
            total += absent();
    EXPECT(!total);
}

__attribute__((optimize("wrapv"))) static int wraps_round(int value) { return value + 1 < value; }

int main(void) {
    indices();
    error_numbers();
    exceptions();
    EXPECT(weigh(1, 8, 0, 0, 0, 0, 0, 1, 0, 1) == 256 + 5 + 7);
    arrays_after_longjmp();
    scopes();
    weak_calls();
    EXPECT(wraps_round(LATE(2147483647)));
}
