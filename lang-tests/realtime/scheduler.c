// An earliest-deadline scheduler's tick, with a binary heap of ready jobs and a sleep list.
#include "harness.h"

typedef struct {
    uint32_t deadline;
    uint8_t owner, work;
} Job;
static Job heap[16];
static int heap_size;
static uint32_t now, misses, wakes[6];
static uint8_t events, trace[32], trace_head;

static bool is_before(uint32_t a, uint32_t b) { return (int32_t)(a - b) < 0; }

static bool outranks(int a, int b) { return is_before(heap[a].deadline, heap[b].deadline); }

static int parent(int i) { return (i - 1) / 2; }

static int child(int i, int side) { return 2 * i + 1 + side; }

static void swap(int a, int b) {
    Job kept = heap[a];
    heap[a] = heap[b];
    heap[b] = kept;
}

static void note(int kind, int owner) { trace[trace_head++ & 31] = (uint8_t)(kind << 4 | owner); }

static void sift_up(int i) {
#pragma loopbound min 0 max 4
    while (i > 0 && outranks(i, parent(i))) {
        swap(i, parent(i));
        i = parent(i);
    }
}

static int better_child(int i) {
    return child(i, 1) < heap_size && outranks(child(i, 1), child(i, 0)) ? child(i, 1) : child(i, 0);
}

static void sift_down(int i) {
#pragma loopbound min 0 max 4
    while (child(i, 0) < heap_size) {
        int next = better_child(i);
        if (!outranks(next, i))
            break;
        swap(i, next);
        i = next;
    }
}

static void release(int owner, uint32_t within, int work) {
    if (heap_size == 16) {
        note(3, owner);
        return;
    }
    heap[heap_size] = (Job){now + within, (uint8_t)owner, (uint8_t)work};
    sift_up(heap_size++);
    note(0, owner);
}

static void retire(int kind) {
    note(kind, heap[0].owner);
    swap(0, --heap_size);
    sift_down(0);
}

static void periodic(int owner, uint32_t period, int work) {
    if (is_before(now, wakes[owner]))
        return;
    wakes[owner] = now + period;
    release(owner, period, work);
}

static bool has_event(int bit) { return events >> bit & 1; }

static void drop_late(void) {
    for (int i = 0; i < 3 && heap_size && is_before(heap[0].deadline, now); i++) {
        misses++;
        retire(2);
    }
}

static void run_first(void) {
    if (heap_size && !--heap[0].work)
        retire(1);
}

static void sense(void) { events = (uint8_t)noise(0, 15); }

uint32_t task(void) {
    now++;
    periodic(0, 2, 1);
    periodic(1, 5, 1);
    periodic(2, 7, 2);
    periodic(3, 10, 1);
    periodic(4, 20, 3);
    periodic(5, 50, 4);
    if (has_event(0))
        release(6, 3, 1);
    if (has_event(1))
        release(7, 12, 2);
    if (has_event(2) && has_event(3))
        release(8, 30, 1);
    drop_late();
    run_first();
    run_first();
    return misses * 256 + trace[(trace_head - 1) & 31];
}
