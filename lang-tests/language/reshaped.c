// Code that hunch unrolls, inlines into itself, takes out of memory or stores at once must still mean the same.
#include "expect.h"
#include <stdint.h>

#define APART __attribute__((noinline))

APART int neighbours(const int *cell, int width) {
    int sum = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            if (x || y)
                sum += cell[y * width + x] * (x + 2);
    return sum;
}

// Values outlive the loop by two exits.
APART int first_above(const int *values, int limit, int *last) {
    int i, seen = -1;
    for (i = 0; i < 5; i++)
        if ((seen = values[i]) > limit)
            break;
    *last = seen;
    return i;
}

// One loop's exit is the next one's header, and phis swap their values.
APART unsigned two_in_a_row(unsigned a, unsigned b) {
    int i = 0, j = 0;
    do {
        unsigned old = a;
        a = b, b = old;
    } while (++i < 3);
    do
        a = a * 10 + b + i;
    while (++j < 2);
    return a;
}

APART unsigned wrapping(unsigned value) {
    for (unsigned char i = 250; i < 254; i += 2)
        value = value * 7 + i;
    for (int i = 3; i > 0; i--)
        value ^= value << i;
    return value;
}

// Two ways back, a switch, and a way out of both loops.
APART int tangled(const char *text) {
    int score = 0;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            switch (text[2 * i + j]) {
            case 'a': score += j + 1; continue;
            case 'b': score *= 3 + i; break;
            case 'x': return 100 * i + 10 * j + score;
            }
    return -score;
}

typedef struct { double x, y, z; } Vector;
static Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector times(Vector a, double factor) { return (Vector){a.x * factor, a.y * factor, a.z * factor}; }
APART void bounce(Vector *way, const Vector *normal) { *way = minus(*way, times(*normal, 2)); }

// A copy keeps the bytes that the members which are used here do not cover, and every pattern of their bits.
typedef struct { char tag; union { float real; _Bool truth; uint32_t bits; } as; short spare[3]; } Cell;
APART float through_real(Cell *to, const Cell *from) { Cell cell = *from, twin = cell; twin.tag++; *to = twin; return twin.tag == 9 ? twin.as.real : 0; }
APART int through_truth(Cell *to, const Cell *from) { Cell cell = *from; *to = cell; return cell.tag == 9 && cell.as.truth; }

typedef struct __attribute__((packed)) { char first; Vector vector; } Packed;
APART void swap_axes(Packed *packed) { Vector old = packed->vector, new = {old.y, old.x, old.z}; packed->vector = new; }

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }

static unsigned trail;
static void visit(unsigned node) {
    if (node > 9)
        return;
    visit(2 * node);
    trail = trail * 10 + node;
    visit(2 * node + 1);
}

APART void put_big(uint8_t *out, uint64_t value) {
    for (int i = 0; i < 8; i++)
        out[i] = (uint8_t)(value >> (56 - 8 * i));
}
APART void put_little(char *out, int value) { out[4] = value >> 24; out[3] = value >> 16 & 0xFF; out[2] = value >> 8; out[1] = value; }
// The upper bytes come from the sign, not from `value`.
APART void put_mixed(uint8_t *out, short value) { out[0] = value; out[1] = value >> 8; out[2] = value >> 16; out[3] = value >> 24; }
APART void put_reading(uint8_t *out, unsigned value, const uint8_t *in) { out[0] = value; if (*in != 0x34) __builtin_trap(); out[1] = value >> 8; }

// The selected value is the start of an inner loop.
APART long furthest(const long *reach, const char *text, int count) {
    long sum = 0;
    for (int i = 1; i < count; i++) {
        long x = reach[i - 1] < reach[i] ? reach[i] : reach[i - 1] + 1;
        while (text[x] == 'a')
            x++;
        sum += x;
    }
    return sum;
}
APART unsigned char least(unsigned a, unsigned b) { return a + 1 < b + 1 ? a + 1 : b + 1; }

APART int is_lower(const char *text) { return *text >= 'a' && *text <= 'z'; }
// The second load sees another value.
APART int changes_between(char *text, char *other) { return *text >= 'a' && (*other = '~', *text <= 'z'); }

typedef struct { int kind; float weight; long payload; } Tagged;
APART Tagged tagged(int kind, float weight) { return (Tagged){kind, weight, -kind}; }

APART void sink(int *values, int count) {
    for (int i = 0; i + 1 < count; i++)
        if (values[i] > values[i + 1]) {
            int larger = values[i];
            values[i] = values[i + 1];
            values[i + 1] = larger;
        }
}

typedef struct { char before; unsigned first : 3, second : 9; char after; } Fenced;
APART void set_second(Fenced *fenced) { fenced->second = 0x1FF; }
typedef struct { unsigned first : 3, second : 9, third : 12; } Flags;
APART void set_flags(Flags *flags, unsigned value) { flags->first = value; flags->second = flags->third; }

int main(void) {
    int grid[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, last;
    EXPECT(neighbours(grid + 4, LATE(3)) == 86);
    EXPECT(first_above(grid, LATE(2), &last) == 2 && last == 3 && first_above(grid, LATE(7), &last) == 5 && last == 5);
    EXPECT(two_in_a_row(LATE(1u), LATE(2u)) == 244);
    EXPECT(wrapping(LATE(1u)) == 243865);
    EXPECT(tangled(LATE("aabb")) == -48 && tangled(LATE("abax")) == 114 && tangled(LATE("x")) == 0);

    Vector way = {1, 2, 3};
    bounce(&way, &(Vector){0, 1, 4});
    EXPECT(way.x == 1 && way.y == 0 && way.z == -5);
    Cell signalling = {1, {.bits = 0x7FA00002}, {4, 5, 6}}, copy = {0};
    through_real(&copy, LATE(&signalling));
    EXPECT(copy.tag == 2 && copy.as.bits == 0x7FA00002 && copy.spare[0] == 4 && copy.spare[2] == 6);
    EXPECT(!through_truth(&copy, LATE(&signalling)) && copy.tag == 1 && copy.as.bits == 0x7FA00002);
    Packed packed = {1, {2, 3, 4}};
    swap_axes(LATE(&packed));
    EXPECT(packed.first == 1 && packed.vector.x == 3 && packed.vector.y == 2 && packed.vector.z == 4);

    visit(LATE(1));
    EXPECT(fibonacci(LATE(20)) == 6765 && fibonacci(LATE(1)) == 1 && ackermann(LATE(2), LATE(3)) == 9 && trail == 849251637);

    uint8_t bytes[9] = {0};
    put_big(bytes + 1, LATE(0x0102030405060708u));
    EXPECT(!memcmp(bytes, "\0\1\2\3\4\5\6\7\10", 9));
    put_little((char *)bytes, LATE(-0x01020304));
    EXPECT(!memcmp(bytes, "\0\xFC\xFC\xFD\xFE\5", 6));
    put_mixed(bytes, LATE((short)0x8001));
    EXPECT(!memcmp(bytes, "\1\x80\xFF\xFF\xFE", 5));
    put_reading(bytes, LATE(0x1234u), bytes);
    EXPECT(bytes[1] == 0x12);

    EXPECT(furthest((long[]){0, 2, 1, 0}, LATE("baaab"), LATE(4)) == 12 && least(LATE(~0u), LATE(4u)) == 0 && least(LATE(9u), LATE(4u)) == 5);

    char letter[] = "m";
    EXPECT(is_lower(LATE("a")) && is_lower(LATE("z")) && !is_lower(LATE("`")) && !is_lower(LATE("{")) && !is_lower(LATE("\xE1")));
    EXPECT(!changes_between(letter, LATE(letter + 0)));
    Tagged made = tagged(LATE(-3), LATE(0.5f));
    EXPECT(made.kind == -3 && made.weight == 0.5f && made.payload == 3);
    int row[] = {3, 1, 4, 2};
    sink(row, LATE(4));
    EXPECT(!memcmp(row, (int[]){1, 3, 2, 4}, sizeof row));
    Fenced fenced = {1, 2, 3, 4};
    Flags flags = {0, 0, 0xABC};
    set_second(&fenced);
    set_flags(&flags, LATE(13));
    EXPECT(fenced.before == 1 && fenced.first == 2 && fenced.second == 0x1FF && fenced.after == 4);
    EXPECT(flags.first == 5 && flags.second == 0xBC && flags.third == 0xABC);
    return 0;
}
