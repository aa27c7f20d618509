// Finds distances in a maze by breadth-first search.
#include "common.h"

enum { SIDE = 24, CELLS = SIDE * SIDE, UNSEEN = -1 };
static char walls[CELLS];
static int distances[CELLS], queue[CELLS], queued;

static int cell_at(int x, int y) {
    if (x < 0 || y < 0 || x == SIDE || y == SIDE)
        return -1;
    return y * SIDE + x;
}

static void visit(int cell, int distance) {
    if (cell < 0 || walls[cell] == '#' || distances[cell] != UNSEEN)
        return;
    if (queued == CELLS)
        give_up("the queue is full");
    distances[cell] = distance;
    queue[queued++] = cell;
}

static void search(int start) {
    for (int cell = 0; cell < CELLS; cell++)
        distances[cell] = UNSEEN;
    queued = 0;
    walls[start] = ' ';
    visit(start, 0);
    for (int done = 0; done < queued; done++) {
        int x = queue[done] % SIDE, y = queue[done] / SIDE, distance = distances[queue[done]] + 1;
        visit(cell_at(x - 1, y), distance);
        visit(cell_at(x + 1, y), distance);
        visit(cell_at(x, y - 1), distance);
        visit(cell_at(x, y + 1), distance);
    }
    printf("%d cells, the farthest at %d\n", queued, distances[queue[queued - 1]]);
}

int main(void) {
    for (int cell = 0; cell < CELLS; cell++)
        walls[cell] = random_below(6) == 0 ? '#' : ' ';
    search(CELLS / 2 + SIDE / 2);
    search(SIDE + 5);
    return 0;
}
