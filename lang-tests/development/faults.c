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
    free(heap);
    if (!strcmp(fault, "freed"))
        result += heap[zero];
    printf("%d\n", result);
    return 0;
}
