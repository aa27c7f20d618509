#include "expect.h"
#include <stdarg.h>

struct Twelve { int a, b, c; };
struct Mixed { double d; long l; };
struct Floats { float x, y, z; };
struct Large { long v[5]; };
struct Extended { long double e; };
struct Empty {};

static struct Twelve twelve(int n) { return (struct Twelve){n, n + 1, n + 2}; }
static struct Large scaled(struct Large large, long by) { for (int i = 0; i < 5; i++) large.v[i] *= by; return large; }
static struct Extended half(struct Empty empty, struct Extended x) { (void)empty; x.e /= 2; return x; }

static long double total(const char *kinds, ...) {
    va_list list, copy;
    va_start(copy, kinds);
    va_copy(list, copy);
    long double sum = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'i') sum += va_arg(list, int);
        if (*kinds == 'd') sum += va_arg(list, double);
        if (*kinds == 'e') sum += va_arg(list, long double);
        if (*kinds == 'w') sum += va_arg(list, __int128);
        if (*kinds == 't') sum += va_arg(list, struct Twelve).c;
        if (*kinds == 'f') sum += va_arg(list, struct Floats).z;
        if (*kinds == 'l') sum += va_arg(list, struct Large).v[4];
        if (*kinds == 'm') { struct Mixed m = va_arg(list, struct Mixed); sum += m.d * m.l; }
    }
    va_end(list);
    va_end(copy);
    return sum;
}

static const char *format(long a, long b, long c, long d, long e, long f, long g, const char *text, ...) {
    static char buffer[100];
    va_list list;
    va_start(list, text);
    vsnprintf(buffer, sizeof buffer, text, list);
    va_end(list);
    return buffer + (a + b + c + d + e + f + g);
}

struct __attribute__((aligned(32))) Wide { int v; };
__attribute__((noinline)) int unwrap(char before, struct Wide wide) { return before + wide.v; }

inline int c99_inline(void) { return 1; }
extern int c99_inline(void);

int main(void) {
    struct { struct Twelve value; int guard; } fenced = {.guard = 99};
    fenced.value = twelve(LATE(1));
    EXPECT(fenced.value.c == 3 && fenced.guard == 99);
    struct Large large = {{1, 2, 3, 4, 5}};
    EXPECT(scaled(large, 2).v[4] == 10 && large.v[4] == 5 && (large = scaled(large, 3)).v[0] == 3);
    EXPECT(half((struct Empty){}, (struct Extended){3}).e == 1.5L);
    EXPECT(unwrap(1, (struct Wide){2}) == 3);
    struct Mixed m = {1.5, 4};
    struct Floats f = {0, 0, 0.5F};
    EXPECT(total("tttimmfffffdewl", twelve(0), twelve(1), twelve(2), 1, m, m, f, f, f, f, f, 0.25, 2.0L, (__int128)3, large) == 44.75L);
    EXPECT(!strcmp(format(0, 0, 0, 0, 0, 0, 0, "%d %.1f %s %.0Lf", 1, 2.0, "x", 4.0L), "1 2.0 x 4"));
    int (*pointer)(void) = LATE(&c99_inline);
    EXPECT((***pointer)() == 1 && pointer == c99_inline);
}
