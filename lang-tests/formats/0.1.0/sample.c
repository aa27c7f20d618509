// The program from which every file here was made. It prints "111 steps, 24 odd".
int printf(const char *, ...);

struct totals {
    int steps, odd;
};
static const char *const words[] = {"steps", "odd"};
static volatile unsigned start = 27;

static unsigned next(unsigned n) { return n % 2 ? 3 * n + 1 : n / 2; }

static void count(struct totals *totals, unsigned n) {
    totals->steps++;
    switch (n % 8) {
    case 1:
    case 7:
        totals->odd++;
    }
}

int task(struct totals *totals) {
    unsigned n = start;
    _Pragma("loopbound min 0 max 200") while (n != 1) {
        count(totals, n);
        n = next(n);
    }
    return totals->steps;
}

int main(void) {
    struct totals totals = {0, 0};
    if (task(&totals) > 500)
        return 1;
    printf("%d %s, %d %s\n", totals.steps, words[0], totals.odd, words[1]);
}
