#include "expect.h"
#include <wchar.h>

struct Point { int x, y; };
struct Shape { char name[4]; struct Point corners[2]; union { int i; double d; char c; }; unsigned a : 3, : 2, b : 9; };
struct Flexible { int count; short items[]; };
int target[4];

// Each case is checked as a static and as an automatic object.
#define BOTH(declaration, ...) do { { static declaration; EXPECT(__VA_ARGS__); } { declaration; EXPECT(__VA_ARGS__); } } while (0)
#define LIST(...) {__VA_ARGS__}

static struct Flexible flexible = {3, {7, 8, 9}};
static const int twelve = 12;
static int from_const = twelve + 1, *literal = (int[]){1, 2, 3} + 1;
static struct Point copied = (struct Point){4, 5};
static long address_as_number = (long)&target[2];

static void dirty_stack(void) { volatile char junk[512]; for (int i = 0; i < 512; i++) junk[i] = -1; }

static void check(void) {
    BOTH(struct Shape s = LIST("ab", 1, 2, 3, 4, 5, 6, 300), s.name[3] == 0 && s.corners[1].y == 4 && s.i == 5 && s.a == 6 && s.b == 300);
    BOTH(struct Shape s = LIST(.corners[0].y = 1, 2, 3, .name = "abcd"), s.corners[1].x == 2 && s.corners[1].y == 3 && s.name[3] == 'd' && !s.corners[0].x);
    BOTH(struct Shape s = LIST(.corners = {{1, 2}, {3, 4}}, .corners[1] = {9}), s.corners[0].y == 2 && s.corners[1].x == 9 && s.corners[1].y == 0);
    BOTH(struct Shape s = LIST(.corners = {{1, 2}}, .corners[0].x = 7), s.corners[0].x == 7 && s.corners[0].y == 2);
    BOTH(struct Shape s = LIST(.i = -1, .c = 1), s.i == 1);
    BOTH(struct Shape s = LIST(.name = "xyz", .name[1] = '-'), !strcmp(s.name, "x-z"));
    BOTH(struct Shape s = LIST(.name = "xyz", .name = "a"), s.name[1] == 0 && s.name[2] == 0);
    BOTH(struct Shape s = LIST(.b = 511, .a = 7, .b = 2), s.a == 7 && s.b == 2);
    BOTH(int a[] = LIST([5] = 1, 2, [1] = 3), sizeof a == 28 && a[6] == 2 && a[1] == 3 && a[2] == 0);
    BOTH(int a[][2] = LIST(1, 2, 3), sizeof a == 16 && a[1][0] == 3 && a[1][1] == 0);
    BOTH(struct Point a[4] = LIST([0 ... 2].y = 5, [1] = {1}), a[0].y == 5 && a[1].y == 0 && a[2].y == 5 && a[3].y == 0);
    BOTH(int *p[3] = LIST(target, target + 1, [0] = 0, [2] = &target[3]), !p[0] && p[1] == target + 1 && p[2] == target + 3);
    BOTH(char t[][3] = LIST("ab", {"c"}, 'd', 'e'), sizeof t == 9 && t[1][0] == 'c' && t[2][1] == 'e');
    BOTH(char t[] = LIST("abc"), sizeof t == 4);
    BOTH(const char *t[] = LIST("abc" + 1, "d"), *t[0] == 'b');
    BOTH(wchar_t w[] = L"aé", sizeof w == 12 && w[1] == 0xE9);
    BOTH(int scalar = LIST(3), scalar == 3);
    BOTH(_Bool truth[] = LIST(0.5, 256, 0), truth[0] == 1 && truth[1] == 1 && truth[2] == 0);
    BOTH(const short many[20] = LIST(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18), many[LATE(17)] == 18 && many[LATE(19)] == 0);
    BOTH(const char zero_inside[] = "a\0b", zero_inside[LATE(2)] == 'b');
}

int main(void) {
    dirty_stack();
    check();
    EXPECT(flexible.items[2] == 9 && from_const == 13 && *literal == 2 && copied.y == 5 && address_as_number == (long)(target + 2));
    int calls = 0, range[4] = {[0 ... 3] = ++calls};
    EXPECT(calls == 1 && range[0] == 1 && range[3] == 1);
    struct Point p = {1, 2}, pair[] = {p, 3, 4};
    p = (struct Point){p.y, p.x};
    EXPECT(p.x == 2 && p.y == 1 && pair[0].y == 2 && pair[1].y == 4);
    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){i};
        EXPECT(fresh[0] == i && fresh[1]++ == 0);
    }
}
