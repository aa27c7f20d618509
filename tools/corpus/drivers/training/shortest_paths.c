// Dijkstra's algorithm over a grid, on a Fibonacci heap.
#include "../driver.h"
#include <fibheap.h>

enum { SIDE = 200, CELLS = SIDE * SIDE };

int main(void) {
    static fibnode_t nodes[CELLS];
    static long distances[CELLS];
    fibheap_t heap = fibheap_new();
    distances[0] = 1;
    fibheap_insert(heap, 1, distances);
    while (!fibheap_empty(heap)) {
        long cell = (long *)fibheap_extract_min(heap) - distances;
        const long steps[] = {1, SIDE, CELLS - 1, CELLS - SIDE};
        absorb(distances[cell]);
        for (size_t i = 0; i < LENGTH_OF(steps); i++) {
            long next = (cell + steps[i]) % CELLS, distance = distances[cell] + 1 + pick(50);
            if (!distances[next])
                nodes[next] = fibheap_insert(heap, distances[next] = distance, &distances[next]);
            else if (distance < distances[next])
                fibheap_replace_key(heap, nodes[next], distances[next] = distance);
        }
    }
    return print_checksum();
}
