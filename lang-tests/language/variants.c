// Functions that hunch splits, copies for constants or gives several dispatches must still mean the same.
#include "expect.h"
#include <string.h>

#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define STEP(value) value ^= value >> 7; value *= 0x9E37; value += round; value ^= value << 3; value -= value / 13; value ^= value >> 11; value *= 5; value += value % 17; value ^= value << 9; value -= value / 29; value |= 1; value *= 3;
#define STIR(value) for (int round = 0; round < 3; round++) { STEP(value) STEP(value) }

static unsigned stirred(unsigned value) { STIR(value); return value; }

// The exit's phi takes values from both halves, and the rest has a stack slot of its own.
static unsigned fetch(const unsigned **next, const unsigned *end, unsigned char salt, double scale) {
    if (!RARELY(*next == end))
        return *(*next)++;
    unsigned history[4] = {1, 2, 3, 4}, value = history[salt & 3] + (unsigned)scale;
    STIR(value);
    if (salt == 9)
        return salt;
    return value;
}

static unsigned calls;
static void tally(unsigned *total, unsigned value, _Bool is_odd) {
    calls++;
    if (RARELY(value > 10)) {
        STIR(value);
        *total += value + is_odd;
    }
}

// Here the head takes the slot's address, so the slot cannot move.
static unsigned shares_slot(unsigned value, unsigned **seen) {
    unsigned local = value;
    *seen = &local;
    if (RARELY(value > 10)) {
        STIR(local);
        return **seen;
    }
    return 0;
}

static int twice(int n) { return 2 * n; }
static int square(int n) { return n * n; }

static int fold(const int *values, int count, int width, int divisor, int (*apply)(int), int depth) {
    static int entries;
    int sum = ++entries;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < width; j++) {
            int value = apply(values[i * width + j]);
            sum += width == 1 ? value % divisor : width == 2 ? value / divisor : value / divisor + value % divisor;
            sum ^= (sum >> width) + (value << width) - (i & j) * width;
        }
    return depth ? sum + fold(values, count, width, divisor, apply, depth - 1) - (entries - 1) : sum;
}

static int interpret(const unsigned char *code) {
    static const void *const labels[] = {&&stop, &&one, &&two, &&one, &&three};
    int value = 1;
    goto *labels[*code++];
one: value += 1; goto *labels[*code++];
two: value *= 2; goto *labels[*code++];
three: value -= 3; goto *labels[*code++];
stop: return value;
}

static int classify(int index) {
    static const long kinds[] = {5, -1, 7, 5, 1L << 40, 0};
    switch (kinds[index]) {
    case 5: return 1;
    case -1: return 2;
    case 1L << 40: return 3;
    case 99: return 4;
    default: return 5;
    }
}

int main(void) {
    unsigned words[] = {4, 5}, total = 0, *seen;
    const unsigned *next = words;
    EXPECT(fetch(&next, words + 2, LATE(0), 1) == 4 && fetch(&next, words + 2, LATE(0), LATE(1.0)) == 5);
    EXPECT(fetch(&next, words + 2, LATE(2), LATE(8.5)) == stirred(11) && fetch(&next, words + 2, LATE(9), 0) == 9);
    tally(&total, LATE(3), LATE(0));
    tally(&total, LATE(30), LATE(1));
    EXPECT(calls == 2 && total == stirred(30) + 1);
    EXPECT(shares_slot(LATE(1), &seen) == 0 && shares_slot(LATE(77), &seen) == stirred(77));

    int values[12] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8}, results[4];
    for (int i = 0; i < 2; i++) {
        results[2 * i] = fold(values, 6, 2, 3, twice, i);
        results[2 * i + 1] = fold(values, 4, 3, 7, square, i);
    }
    EXPECT(!memcmp(results, (int[]){380, 309, 156, 481}, sizeof results));

    EXPECT(interpret(LATE((const unsigned char *)"\1\2\3\2\4")) == 7);
    EXPECT(classify(LATE(0)) == 1 && classify(LATE(1)) == 2 && classify(LATE(2)) == 5 && classify(LATE(3)) == 1);
    EXPECT(classify(LATE(4)) == 3 && classify(LATE(5)) == 5);
    return 0;
}
