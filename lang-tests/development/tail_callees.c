// The other half of tail_calls.c.
#define KEPT __attribute__((noinline, used))

volatile int sink, last;

KEPT int leaf(int value) {
    last = value;
    return sink;
}

KEPT int far(int value) { return leaf(value * 3); }

KEPT __attribute__((cold)) void complain(void) { last = -1; }

// The other file has a `near` too.
KEPT static int near(int value) { return leaf(value * 5); }

KEPT int other_near(int value) { return near(value * 7); }
