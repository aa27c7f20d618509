// Sorts with a binary heap.
#include "common.h"

enum { COUNT = 300 };
static int items[COUNT];

static int precedes(int a, int b) { return items[a] < items[b]; }

static void swap(int a, int b) {
    int kept = items[a];
    items[a] = items[b];
    items[b] = kept;
}

static void sift(int parent, int count) {
    for (int child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && precedes(child, child + 1))
            child++;
        if (!precedes(parent, child))
            return;
        swap(parent, child);
    }
}

static void summarize(const char *when) {
    int descents = 0, repeats = 0, largest = -1;
    for (int i = 1; i < COUNT; i++) {
        descents += items[i] < items[i - 1];
        if (items[i] == items[i - 1])
            repeats++;
        if (items[i] > largest)
            largest = items[i];
    }
    if (largest < 0)
        give_up("no items");
    printf("%s: %d descents, %d repeats, largest %d\n", when, descents, repeats, largest);
}

int main(void) {
    for (int i = 0; i < COUNT; i++)
        items[i] = (int)random_below(5000);
    summarize("shuffled");
    for (int i = COUNT / 2; i >= 0; i--)
        sift(i, COUNT);
    summarize("as a heap");
    for (int end = COUNT - 1; end > 0; end--) {
        swap(0, end);
        sift(0, end);
    }
    summarize("sorted");
    return 0;
}
