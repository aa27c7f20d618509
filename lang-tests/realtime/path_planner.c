// A robot's next step on an occupancy grid, by a breadth-first wave from its goal.
#include "harness.h"

enum { SIDE = 6, CELLS = SIDE * SIDE, FAR = 255 };
static uint8_t occupancy[CELLS], distances[CELLS], queue[CELLS], ranges[4];
static int head, tail, robot_x, robot_y, goal;

static int cell(int x, int y) { return y * SIDE + x; }

static int column_of(int index) { return index % SIDE; }

static int row_of(int index) { return index / SIDE; }

static bool is_inside(int x, int y) { return x >= 0 && x < SIDE && y >= 0 && y < SIDE; }

static bool is_open(int x, int y) { return is_inside(x, y) && occupancy[cell(x, y)] < 160; }

static void believe(int x, int y, int change) {
    if (!is_inside(x, y))
        return;
    int value = occupancy[cell(x, y)] + change;
    occupancy[cell(x, y)] = (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
}

static void cast(int sensor, int dx, int dy) {
    int range = ranges[sensor];
#pragma loopbound min 0 max 4
    for (int i = 1; i < range; i++)
        believe(robot_x + i * dx, robot_y + i * dy, -40);
    believe(robot_x + range * dx, robot_y + range * dy, 70);
}

static void enqueue(int index, int distance) {
    distances[index] = (uint8_t)distance;
    queue[tail++] = (uint8_t)index;
}

static int dequeue(void) { return queue[head++]; }

static int distance_at(int x, int y) { return is_inside(x, y) ? distances[cell(x, y)] : FAR; }

static void visit(int x, int y, int distance) {
    if (is_open(x, y) && distance_at(x, y) == FAR) {
#pragma marker discovery
        enqueue(cell(x, y), distance);
    }
}

static void spread(void) {
    memset(distances, FAR, CELLS);
    head = tail = 0;
#pragma marker wave
    enqueue(goal, 0);
#pragma loopbound min 1 max 36
    while (head < tail) {
        int index = dequeue(), x = column_of(index), y = row_of(index), next = distances[index] + 1;
        visit(x + 1, y, next);
        visit(x - 1, y, next);
        visit(x, y + 1, next);
        visit(x, y - 1, next);
    }
#pragma flowrestriction 1 * discovery <= 35 * wave
}

static bool try_step(int dx, int dy) {
    if (distance_at(robot_x + dx, robot_y + dy) >= distance_at(robot_x, robot_y))
        return false;
    robot_x += dx;
    robot_y += dy;
    return true;
}

static void sense(void) {
    goal = noise(0, CELLS - 1);
    for (int i = 0; i < 4; i++)
        ranges[i] = (uint8_t)noise(1, 5);
}

uint32_t task(void) {
    cast(0, 1, 0);
    cast(1, 0, 1);
    cast(2, -1, 0);
    cast(3, 0, -1);
    spread();
    bool moved = try_step(1, 0) || try_step(0, 1) || try_step(-1, 0) || try_step(0, -1);
    return (uint32_t)(cell(robot_x, robot_y) * 2 + moved);
}
