#include <stdio.h>
#include <stdlib.h>
typedef unsigned long word;
enum color { RED, GREEN = 5, BLUE };
typedef struct node { struct node *next; int value; unsigned flag : 3; int sign : 5; union { float f; word w; } u; enum color c; } Node;
static int table[4] = {1, 2, 3, 4};
Node global = {0, 7, 5, -3, {1.5f}, BLUE};
int (*callback)(int, const char *);
static int show(int n, const char *text) {
    static int calls;
    calls++;
    return printf("%d %s\n", n, text);
}
static inline int inner(int *p) {
    return *p + 1;
}
static inline int middle(int *p) {
    int r = inner(p);
    return r * 2;
}
Node make(Node seed, double scale, char tag) {
    Node copy = seed;
    for (int i = 0; i < 3; i++) {
        int twice = i * 2;
        copy.value += twice + table[i];
    }
    {
        char i = tag;
        copy.u.f *= scale + i;
    }
    return copy;
}
int main(int argc, char **argv) {
    callback = show;
    Node n = make(global, 2.5, 'x');
    callback(n.value, "hi");
    return middle(argc > 1 ? NULL : &n.value) == 0;
}
