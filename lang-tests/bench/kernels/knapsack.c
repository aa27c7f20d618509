// The 0/1 knapsack, by dynamic programming.
#include "kernel.h"

static void offer(int capacity, int *after, const int *before, int weight, int worth) {
    for (int room = 0; room < weight; room++)
        after[room] = before[room];
    for (int room = weight; room < capacity; room++) {
        int with = before[room - weight] + worth;
        after[room] = with > before[room] ? with : before[room];
    }
}

int main(void) {
    int capacity = at_run_time(4000);
    int *rows[2] = {calloc((size_t)capacity, sizeof(int)), calloc((size_t)capacity, sizeof(int))};
    for (int item = 0; item < 50000; item++) {
        int weight = 1 + (int)(next_random() % 300);
        offer(capacity, rows[~item & 1], rows[item & 1], weight, (int)(next_random() % 1000));
    }
    printf("%d\n", rows[0][capacity - 1]);
}
