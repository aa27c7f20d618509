// Each call in main reaches `leaf` by tail calls. The rest is in tail_callees.c.
#define KEPT __attribute__((noinline, used))

extern volatile int sink;
int leaf(int value), far(int value), other_near(int value);
int absent(int value) __attribute__((weak));
__attribute__((cold)) void complain(void);
int (*volatile hook)(int) = far;

KEPT static int near(int value) { return leaf(value + 1); }

KEPT int across(int value) { return far(value + 2); }

// A switch's jump is no tail call.
KEPT static int chooses(int value) {
    switch (value) {
    case 0:
        return sink + 3;
    case 1:
        return sink * 5;
    case 2:
        return sink ^ 7;
    case 3:
        return leaf(sink);
    case 4:
        return sink - 11;
    case 5:
        return sink << 2;
    default:
        return 0;
    }
}

KEPT __attribute__((cold)) static int rarely(int value) { return leaf(value + 4); }

// Its tail call is in a cold part.
KEPT int parted(int value) {
    if (sink == 0) {
        complain();
        return leaf(value + 5);
    }
    return value;
}

KEPT static int left(int value) { return leaf(value + 6); }

KEPT static int right(int value) { return leaf(value + 7); }

// Nothing says which of the two it called.
KEPT static int either(int value) { return sink ? left(value) : right(value); }

// It goes through `far`, so the direct call would be a wrong frame.
KEPT static int hooked(int value) {
    if (sink)
        return near(value);
    return hook(value);
}

int unused(int value) { return absent ? absent(value) : far(value); }

int main(void) {
    sink = near(sink);
    sink = across(sink);
    sink = chooses(sink + 3);
    sink = rarely(sink);
    sink = parted(sink);
    sink = other_near(sink);
    sink = either(sink);
    sink = hooked(sink);
    sink = far(sink);
    return sink;
}
