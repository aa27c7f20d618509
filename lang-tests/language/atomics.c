// _Atomic objects and the __atomic builtins, under threads that race for them.
#include "expect.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 20000 };
typedef struct { short low, high; } Pair;

static atomic_long hits;
static _Atomic double total;
static _Atomic(Pair) pair;
static int *_Atomic cursor;
static _Atomic unsigned product = 1;
static atomic_flag gate = ATOMIC_FLAG_INIT;
static int guarded, message, numbers[2 * ROUNDS];
static atomic_bool is_sent;

static void *race(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        hits++;
        hits += 3;
        atomic_fetch_sub_explicit(&hits, 2, memory_order_relaxed);
        total += 0.5;
        product *= 3;
        ++*cursor++;
        Pair seen = pair;
        while (!atomic_compare_exchange_weak(&pair, &seen, ((Pair){seen.low + 1, seen.high - 1})))
            continue;
        while (atomic_flag_test_and_set_explicit(&gate, memory_order_acquire))
            sched_yield();
        guarded++;
        atomic_flag_clear_explicit(&gate, memory_order_release);
    }
    return unused;
}

static void *send(void *unused) {
    message = 42;
    atomic_store_explicit(&is_sent, 1, memory_order_release);
    return unused;
}

static void threads(void) {
    pthread_t other;
    cursor = numbers;
    pthread_create(&other, NULL, race, NULL);
    race(NULL);
    pthread_join(other, NULL);
    unsigned power = 1;
    for (int i = 0; i < 2 * ROUNDS; i++, power *= 3)
        EXPECT(numbers[i] == 1);
    Pair last = atomic_load(&pair);
    EXPECT(hits == 4 * ROUNDS && total == ROUNDS && product == power && guarded == 2 * ROUNDS);
    EXPECT(last.low == (short)(2 * ROUNDS) && last.high == (short)(-2 * ROUNDS) && cursor == numbers + 2 * ROUNDS);

    // The loop must load each time, and the message must be read after it.
    pthread_create(&other, NULL, send, NULL);
    while (!is_sent)
        continue;
    EXPECT(message == 42);
    pthread_join(other, NULL);
}

// Other sizes go through libatomic.
static void large_values(void) {
    typedef struct { long parts[3]; } Triple;
    _Atomic Triple triple = (Triple){{1, 2, 3}};
    Triple seen = triple, wanted = {{4, 5, 6}};
    EXPECT(seen.parts[2] == 3 && atomic_compare_exchange_strong(&triple, &seen, wanted) && atomic_exchange(&triple, seen).parts[0] == 4);
    triple = wanted;
    _Atomic __int128 wide = (__int128)1 << 100;
    _Atomic long double real = 1;
    _Atomic _Complex long double both = 2;
    EXPECT(atomic_load(&triple).parts[1] == 5 && ++wide >> 99 == 2 && (real *= 3) == 3 && (both *= 2i) == 4i && both == 4i);
    EXPECT(!atomic_is_lock_free(&triple));
}

static int twice(_Atomic int value) { return value += value; }

static void values(void) {
    _Atomic int n = INT_MAX;
    EXPECT(n++ == INT_MAX && n == INT_MIN && (n = 6) == 6 && (n -= 8) == -2 && (n &= 7) == 6 && (n |= 9) == 15);
    EXPECT((n ^= 5) == 10 && (n <<= 2) == 40 && (n /= 3) == 13 && (n += 0.9) == 13 && n-- == 13 && twice(n) == 24);
    _Atomic unsigned char byte = 250;
    _Atomic _Bool truth = 0;
    _Atomic float real = 1.5f;
    EXPECT((byte += 10) == 4 && (truth += 2) == 1 && truth++ == 1 && truth == 1 && real++ == 1.5f && real == 2.5f);
    EXPECT(atomic_exchange(&real, 4) == 2.5f && real == 4 && HAS_TYPE(n, int) && HAS_TYPE(&n, _Atomic int *));
    EXPECT(_Alignof(_Atomic Pair) == 4 && _Alignof(_Atomic struct { char c[3]; }) == 1 && atomic_is_lock_free(&hits));
    EXPECT(__atomic_always_lock_free(8, 0) && !__atomic_always_lock_free(3, 0) && !__atomic_always_lock_free(4, (void *)2));

    double shared = 1, seen = 5, wanted = 2;
    EXPECT(!__atomic_compare_exchange(&shared, &seen, &wanted, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE) && seen == 1);
    EXPECT(__atomic_compare_exchange(&shared, &seen, &wanted, 0, LATE(__ATOMIC_ACQ_REL), __ATOMIC_RELAXED) && shared == 2);
    unsigned sized[2] = {-1U, 0};
    EXPECT(__atomic_fetch_add_4((void *)sized, 2, __ATOMIC_RELAXED) == -1U && __sync_add_and_fetch_4(sized, 2) == 3);
    EXPECT(__atomic_load_1(sized, __ATOMIC_ACQUIRE) == 3 && !sized[1]);
    atomic_thread_fence(memory_order_seq_cst);
    EXPECT(kill_dependency(n) == 12 && __builtin_thread_pointer() == (void *)pthread_self());
}

int main(void) {
    values();
    large_values();
    threads();
}
