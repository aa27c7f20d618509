// GNU C's vector types.
#include "expect.h"

#include <stdarg.h>

#define VECTOR(Type, size) Type __attribute__((vector_size(size)))
typedef VECTOR(int, 16) Ints;
typedef VECTOR(float, 16) Floats;
typedef VECTOR(double, 32) Doubles;
typedef VECTOR(short, 8) Shorts;
typedef VECTOR(unsigned char, 4) Bytes;

// Each operator does to the lanes what it does to scalars.
#define AGREES(operator, answer) \
    do { \
        __auto_type result = x operator y; \
        for (int i = 0; i < count; i++) \
            EXPECT(result[i] == (__typeof__(result[0]))(answer (x[i] operator y[i]))); \
    } while (0)
#define CHECK(Type, size, more) \
    do { \
        VECTOR(Type, size) x, y; \
        int count = sizeof x / sizeof x[0]; \
        for (int i = 0; i < count; i++) \
            x[i] = (Type)(LATE(i * 7 % 11) - 3), y[i] = (Type)(LATE(i) % 4 + 1); \
        AGREES(+, +); AGREES(-, +); AGREES(*, +); AGREES(/, +); \
        AGREES(==, -); AGREES(!=, -); AGREES(<, -); AGREES(<=, -); AGREES(>, -); AGREES(>=, -); \
        more; \
    } while (0)
#define BITS AGREES(%, +); AGREES(&, +); AGREES(|, +); AGREES(^, +); AGREES(>>, +)

static void operators(void) {
    CHECK(signed char, 16, BITS);
    CHECK(unsigned char, 8, BITS);
    CHECK(unsigned short, 16, BITS; AGREES(<<, +));
    CHECK(int, 32, BITS);
    CHECK(unsigned, 16, BITS);
    CHECK(long, 16, BITS);
    CHECK(float, 16, );
    CHECK(double, 16, );
}

static const Ints TABLE[] = {{1, 2, 3, 4}, {5}};
static struct { char tag; Floats values; } record = {1, {0.5f, 1.5f}};

__attribute__((noinline)) static Doubles scaled(Bytes bytes, Shorts shorts, Floats floats, Doubles doubles) {
    return doubles * (bytes[3] + shorts[2] + floats[1]);
}

static int last_lanes(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, Ints)[3];
    va_end(list);
    return total;
}

int main(void) {
    operators();
    Ints v = TABLE[LATE(0)], w = 10 - v;
    EXPECT(w[0] == 9 && (-v)[1] == -2 && (~v)[2] == -4 && (v << 2)[3] == 16 && TABLE[1][1] == 0 && record.values[1] == 1.5f);
    v[LATE(2)] += 5;
    v *= w;
    v++;
    EXPECT(v[2] == 57 && v[0] == 10 && sizeof v == 16 && _Alignof(Ints) == 16 && _Alignof(Shorts) == 8);
    Ints picked = __builtin_shuffle(v, w, (Ints){LATE(7), 0, 9, 4}), reversed = __builtin_shuffle(w, (Ints){3, 2, 1, 0});
    VECTOR(int, 8) two = __builtin_shufflevector(v, w, 5, 2);
    EXPECT(picked[0] == 6 && picked[1] == 10 && picked[2] == 17 && picked[3] == 9 && reversed[0] == 6 && two[0] == 8 && two[1] == 57);
    Floats halves = __builtin_convertvector(w, Floats) / 2;
    EXPECT(halves[0] == 4.5f && __builtin_convertvector(halves, Ints)[0] == 4 && ((Ints)halves)[1] == 0x40800000);
    EXPECT((long)(Shorts){1, 2, 0, 0} == 0x20001 && ((Bytes)LATE(0x04030201))[2] == 3);
    EXPECT(scaled((Bytes){0, 0, 0, 1}, (Shorts){0, 0, 2}, halves, (Doubles){1, 2, 3, 4})[3] == 28);
    EXPECT(last_lanes(9, w, w, w, w, w, w, w, w, reversed) == 57);
}
