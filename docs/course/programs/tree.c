// Fills a binary search tree, and asks it about ranges.
#include "common.h"

typedef struct Node { struct Node *left, *right; int key; } Node;
static Node *root;

static int compare(int a, int b) { return (a > b) - (a < b); }

static Node **place_of(int key) {
    Node **place = &root;
    while (*place != NULL && compare(key, (*place)->key) != 0)
        place = compare(key, (*place)->key) < 0 ? &(*place)->left : &(*place)->right;
    return place;
}

static int add(int key) {
    Node **place = place_of(key);
    if (*place != NULL)
        return -1;
    if ((*place = calloc(1, sizeof **place)) == NULL)
        give_up("out of memory");
    (*place)->key = key;
    return 0;
}

static void describe(int low, int high) {
    int present = 0, longest_gap = 0;
    for (int key = low, gap = 0; key < high; key++) {
        if (*place_of(key) != NULL)
            present++, gap = 0;
        else if (++gap > longest_gap)
            longest_gap = gap;
    }
    if (present == 0)
        give_up("the range is empty");
    printf("%d to %d: %d keys, longest gap %d\n", low, high, present, longest_gap);
}

int main(void) {
    int repeats = 0;
    for (int i = 0; i < 400; i++)
        if (add((int)random_below(1500)) < 0)
            repeats++;
    describe(0, 40);
    describe(700, 740);
    describe(1460, 1500);
    printf("%d repeats\n", repeats);
    return 0;
}
