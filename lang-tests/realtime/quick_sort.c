// Ranks radar tracks by threat with a recursive quicksort, which a flow restriction bounds.
#include "harness.h"

typedef struct {
    int16_t range, closing, bearing;
    uint16_t threat;
} Track;
enum { TRACKS = 16 };
static Track tracks[TRACKS];

static int size_of(int x) { return x < 0 ? -x : x; }

static int at_least(int x, int floor) { return x < floor ? floor : x; }

static int time_to_reach(const Track *t) { return t->range / at_least(t->closing, 1); }

static int score(int x, int full) { return at_least(full - size_of(x), 0) * 100 / full; }

static void assess(Track *t) {
    t->threat = (uint16_t)(4 * score(time_to_reach(t), 300) + 2 * score(t->bearing, 90) + score(t->range, 20000));
}

static int key(int i) { return tracks[i].threat; }

static bool precedes(int a, int b) { return key(a) > key(b); }

static void swap(int a, int b) {
    Track kept = tracks[a];
    tracks[a] = tracks[b];
    tracks[b] = kept;
}

static void arrange(int a, int b) {
    if (precedes(b, a))
        swap(a, b);
}

static void choose_pivot(int low, int high) {
    int middle = (low + high) / 2;
    arrange(low, middle);
    arrange(low, high);
    arrange(high, middle);
}

static int partition(int low, int high) {
    int split = low;
#pragma loopbound min 1 max 15
    for (int i = low; i < high; i++) {
#pragma marker comparison
        if (precedes(i, high))
            swap(i, split++);
    }
    swap(split, high);
    return split;
}

static void sort(int low, int high) {
    if (low >= high)
        return;
#pragma marker division
    choose_pivot(low, high);
    int split = partition(low, high);
    sort(low, split - 1);
    sort(split + 1, high);
}

static bool is_twin(int a, int b) {
    return size_of(tracks[a].range - tracks[b].range) < 300 && size_of(tracks[a].bearing - tracks[b].bearing) < 4;
}

static uint32_t report(int rank) {
    return is_twin(rank, rank + 1) ? 0 : (uint32_t)(key(rank) + time_to_reach(&tracks[rank]));
}

static void sense(void) {
    for (int i = 0; i < TRACKS; i++)
        tracks[i] = (Track){(int16_t)noise(100, 25000), (int16_t)noise(-300, 600), (int16_t)noise(-180, 180), 0};
}

uint32_t task(void) {
    for (int i = 0; i < TRACKS; i++)
        assess(&tracks[i]);
#pragma marker start
    sort(0, TRACKS - 1);
#pragma flowrestriction 1 * sort <= 31 * start
#pragma flowrestriction 1 * division <= 15 * start
#pragma flowrestriction 1 * comparison <= 120 * start
    return report(0) * 9 + report(1) * 3 + report(2);
}
