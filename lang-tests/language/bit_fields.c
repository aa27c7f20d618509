#include "expect.h"
#include <stddef.h>

struct Mixed { char before; int small : 3; unsigned narrow : 31, full : 32; unsigned long wide : 40; long negative : 33; _Bool flag : 1; char after; };
struct __attribute__((packed)) Packed { char a : 3; unsigned long b : 63; int c; };
struct Zero { char a; int : 0; char b; int : 3; };
#pragma pack(push, 2)
struct Pragma { char a; long b; int c : 30, d : 30; };
#pragma pack(pop)
struct Aligned { char a; _Alignas(32) int b; } __attribute__((aligned(64)));
enum Small { LITTLE = 200 } __attribute__((packed));

_Static_assert(sizeof(struct Mixed) == 32 && sizeof(struct Packed) == 13 && sizeof(struct Zero) == 6, "sizes");
_Static_assert(sizeof(struct Pragma) == 18 && _Alignof(struct Aligned) == 64 && offsetof(struct Aligned, b) == 32, "packing");
_Static_assert(sizeof(enum Small) == 1, "a packed enum");

int main(void) {
    struct Mixed m = {1, .after = 2};
    EXPECT((m.small = LATE(5)) == -3 && m.small++ == -3 && m.small == -2);
    EXPECT(m.narrow - 1 < 0 && m.full - 1 > 0); // the first promotes to int, and the second does not
    m.wide = LATE(-1L);
    EXPECT(m.wide == 0xFFFFFFFFFF && m.wide + 1 == 0 && (m.wide << 8) == 0xFFFFFFFF00);
    m.negative = LATE(1L << 32);
    m.flag = LATE(4);
    EXPECT(m.negative == -(1L << 32) && m.flag == 1 && m.before == 1 && m.after == 2);
    struct Packed p = {-1, LATE(0x7EDCBA9876543210), 9};
    p.b ^= 1;
    EXPECT(p.a == -1 && p.b == 0x7EDCBA9876543211 && p.c == 9);
    struct Aligned aligned;
    EXPECT(LATE((size_t)&aligned) % 64 == 0);
}
