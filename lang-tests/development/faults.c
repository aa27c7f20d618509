#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int table[8];
struct pair { int items[4], after; };
static int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}
__attribute__((no_sanitize("undefined"))) static int unchecked(int x) { return x << 1; }
__attribute__((no_sanitize_address)) static int peek(volatile int *p) { return *p & 0; }
// Enters scopes again, and past their declarations, and leaves them in every way. None of it is a fault.
static int scopes(int count) {
    int total = 0, *volatile pointer;
    for (int i = 0;; i++) {
        switch (i) {
            int passed;
        default:
            *(pointer = &passed) = 0;
            total += passed;
        }
        if (i)
            goto inside;
        {
            char odd[13];
        inside:
            total += (int)strlen(strcpy(odd, ""));
            if (i < count)
                continue;
        }
        int last[3] = {0};
        pointer = last;
        return total + pointer[2];
    }
}
static int overlay(void) {
    char wide[400], *volatile pointer = wide;
    return *(char *)memset(pointer, 0, sizeof wide);
}
int main(int argc, char **argv) {
    volatile int zero = argc - 2, most = INT_MAX;
    int local[8] = {0}, *volatile heap = calloc(8, sizeof(int)), *volatile stack = local, *volatile global = table;
    struct pair pair = {{0}, 0};
    const char *fault = argv[1];
    int result = sum(9, 1, 2, 3, 4, 5, 6, 7, 8, 9) + (unchecked(most) & 0) + peek(heap + 8);
    if (!strcmp(fault, "heap"))
        result += heap[8 + zero];
    if (!strcmp(fault, "stack"))
        result += stack[8 + zero];
    if (!strcmp(fault, "global"))
        result += global[8 + zero];
    if (!strcmp(fault, "add"))
        result += most + 1 + zero;
    if (!strcmp(fault, "shift"))
        result += 1 << (32 + zero);
    if (!strcmp(fault, "base"))
        result += most << (1 + zero);
    if (!strcmp(fault, "divide"))
        result /= zero;
    if (!strcmp(fault, "bounds"))
        result += pair.items[4 + zero];
    if (!strcmp(fault, "align"))
        result += *(int *)((char *)heap + 1);
    if (!strcmp(fault, "null"))
        result += ((struct pair *)(long)zero)->after;
    if (!strcmp(fault, "unreachable"))
        __builtin_unreachable();
    result += scopes(3) + overlay();
    for (;;) {
        int inner = 0;
        stack = &inner;
        break;
    }
    if (!strcmp(fault, "scope"))
        result += stack[zero];
    free(heap);
    if (!strcmp(fault, "freed"))
        result += heap[zero];
    printf("%d\n", result);
    return 0;
}
