// A program for the simulated ARM processor: a sieve, a sort, a CRC, a product of matrices, and some work on strings.
enum { ROUNDS = 6, PRIMES = 8192, ITEMS = 600, SIDE = 16, WRITE_STRING = 4, EXIT = 0x18, NORMAL_END = 0x20026 };

static unsigned state = 1, sum, items[ITEMS], stack[1024];
static volatile unsigned char composite[PRIMES];
static int left[SIDE][SIDE], right[SIDE][SIDE];
static char text[ITEMS];

static unsigned next(void) { return (state = state * 1664525 + 1013904223) >> 8; }

static void ask_host(unsigned operation, const void *argument) {
    register unsigned r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("svc 0x123456" : "+r"(r0) : "r"(r1) : "memory");
}

static void sieve(void) {
    for (int i = 0; i < PRIMES; i++)
        composite[i] = 0;
    for (int i = 2; i < PRIMES; i++)
        for (int multiple = 2 * i; !composite[i] && multiple < PRIMES; multiple += i, sum++)
            composite[multiple] = 1;
}

static void sort(unsigned *first, unsigned *last) {
    if (last - first < 2)
        return;
    unsigned *low = first, pivot = last[-1];
    for (unsigned *item = first; item < last; item++) {
        if (*item <= pivot) {
            unsigned held = *low;
            *low++ = *item;
            *item = held;
        }
    }
    sort(first, low - 1);
    sort(low, last);
}

static void multiply(void) {
    for (int i = 0; i < SIDE * SIDE; i++) {
        left[i / SIDE][i % SIDE] = (int)(next() & 255);
        right[i % SIDE][i / SIDE] = (int)(next() & 255) - 128;
    }
    for (int i = 0; i < SIDE * SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            sum += (unsigned)(left[i / SIDE][k] * right[k][i % SIDE]);
}

static void scan(void) {
    for (int i = 0; i < ITEMS - 1; i++)
        text[i] = (char)(next() & 7 ? 'a' + (next() & 15) : ' ');
    for (const char *letter = text; *letter; letter++) {
        sum ^= (unsigned char)(*letter == ' ' ? '_' : *letter - 'a' + 'A');
        for (int bit = 0; bit < 8; bit++)
            sum = sum >> 1 ^ (sum & 1 ? 0xEDB88320 : 0);
    }
}

__attribute__((used)) static void work(void) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < ITEMS; i++)
            items[i] = next();
        sieve();
        sort(items, items + ITEMS);
        multiply();
        scan();
        sum += items[ITEMS / 2];
    }
    for (int i = 0; i < 8; i++)
        text[i] = "0123456789abcdef"[sum >> 4 * i & 15];
    text[8] = '\n';
    text[9] = 0;
    ask_host(WRITE_STRING, text);
    ask_host(EXIT, (const void *)NORMAL_END);
}

void _start(void);
void _start(void) { __asm__ volatile("mov sp, %0; bl work" : : "r"(stack + 1024)); }
