// A line that ends in a warning's name must draw that warning, and no other line may draw any.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN, BLUE };
struct packet { int head[2], kind; char tail[1]; };
__attribute__((deprecated("use fresh"))) int stale(void);
__attribute__((warn_unused_result)) int must(void);
__attribute__((format(printf, 2, 3))) void note(int level, const char *format, ...);
int take(int), *same(int *), unset(int), flow(enum colour, int), layout(int, int), signs(int, unsigned, unsigned char);
void formats(int, long, const char *, size_t, double), sizes(char *, int[4], struct packet *), constants(int);
int unused(int), *escape(int), ends(int), hides(int);

static int idle(void) { return 0; } // unused-function
int unannounced(void) { return stale(); } // missing-prototypes deprecated-declarations

void formats(int i, long l, const char *s, size_t z, double d) {
    printf("%d %lu %s %zu %5.*f %% %p %hhx %c\n", i, l, s, z, i, d, s, i, i);
    printf("%d\n", l); // format
    printf("%s\n", i); // format
    printf("%d %d\n", i); // format
    printf("%y\n", i); // format
    printf("%d\n", i, i); // format-extra-args
    note(1, "%f", z); // format
    if (scanf("%d %*s %lf %ld", &i, &d, &l) && sscanf(s, "%f", &d)) // format
        note(2, "%2$d %1$s", s, i);
}

int unset(int n) {
    int sum, previous, later, chosen, quiet = quiet;
    for (int i = 0; i < n; i++) {
        sum += i; // maybe-uninitialized
        if (i > 0)
            take(previous);
        previous = i;
    }
    same(&later);
    return chosen + later + sum; // uninitialized
}

int unused(int ignored) { // unused-parameter
    int never; // unused-variable
    int written, read = 0; // unused-but-set-variable
    written = 1;
    read == 1; // unused-value
    (void)read;
    must(); // unused-result
spare: // unused-label
    return ({ read; });
}

int flow(enum colour colour, int n) {
    switch (colour) { // switch
    case RED:
        n++; // implicit-fallthrough
    case GREEN:
        n *= 2;
    }
    switch (n) {
    case 0:
        n++;
        /* fall through */
    case 1:
        n++;
        __attribute__((fallthrough));
    case 2:
        if (n > 3)
            return 1;
        else
            abort();
    case 3:
        assert(0);
    case 4:
        n++;
    default:
        break;
    }
    return n;
}

int layout(int a, int b) {
    if (a) // misleading-indentation
        b++;
        a++;
    if (a = b) // parentheses
        b++;
    if (a) // dangling-else
        if (b)
            a++;
        else
            b++;
    if (a && b || a > 3) // parentheses
        return (a & b) == 1;
    return a & b == 1; // parentheses
}

int signs(int i, unsigned u, unsigned char c) {
    if (c < u || (i & 7) < u || 5 < u || i == 5U)
        return 0;
    return i < u; // sign-compare
}

void sizes(char *text, int items[4], struct packet *packet) {
    int array[4] = {0}, *end = &array[4];
    memset(text, 0, sizeof text); // sizeof-pointer-memaccess
    memset(array, 0, sizeof array);
    take(sizeof items); // sizeof-array-argument
    take(sizeof end / sizeof *end); // sizeof-pointer-div
    take(array[4]); // array-bounds
    take(packet->head[2]); // array-bounds
    take(packet->tail[5] + (0 ? array[9] : 0));
}

void constants(int n) {
    take(n / 0); // div-by-zero
    take(n << 32); // shift-count-overflow
    take(n >> -1); // shift-count-negative
    take(3 << 31); // shift-overflow
    take(-1 << 2); // shift-negative-value
    take(2147483647 + 1); // overflow
    char narrow = 300, bits = 0xFF; // overflow
    take(narrow + bits + (1 << 31) + (sizeof n > 4 ? n << 40 : 0) + (0 && n / 0));
}

int *escape(int n) {
    int array[2] = {n, n};
    return &array[1]; // return-local-addr
}

int hides(int n) {
    for (int n = 0; n < 2; n++) // shadow
        take(n);
    int index = n, uint = n;
    return index + uint;
}

int ends(int n) {
    if (n)
        return 1;
} // return-type
