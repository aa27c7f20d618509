#include "expect.h"
#include <emmintrin.h>
#include <error.h>
#include <limits.h>
#include <linux/swab.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/socket.h>

static int order;
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }
extern int missing(void) __attribute__((weak));
extern int missing_data __attribute__((weak));
__attribute__((weak)) int replaceable(void) { return 1; }
int original(void) { return 7; }
int other_name(void) __attribute__((alias("original")));
size_t length_of(const char *) __asm__("strlen");
static int in_table __attribute__((section("own_table"), used)) = 5;
extern int __start_own_table[];
__attribute__((section("own_code"), aligned(64))) int placed(void) { return 3; }
static const char shared_text[] __attribute__((section("own_constants"))) = "text";
const char *const shared_pointer __attribute__((section("own_constants"))) = shared_text;
int größe$ = 4;

static _Thread_local int own = 1;
static int counter;
static void *count(void *unused) {
    own++;
    for (int i = 0; i < 1000; i++)
        __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
    return unused;
}

int main(void) {
    EXPECT(order == 12 && !missing && !&missing_data && replaceable() == 1 && other_name() == 7 && length_of(LATE("abc")) == 3);
    EXPECT(__start_own_table[0] == 5 && placed() == 3 && LATE((size_t)placed) % 64 == 0 && größe$ == 4 && sizeof(struct epoll_event) == 12);

    error(0, 0, "%s", "its inline version needs a builtin that hunch lacks");
    EXPECT(error_message_count == 1);

    pthread_t thread;
    pthread_create(&thread, NULL, count, NULL);
    count(NULL);
    pthread_join(thread, NULL);
    int expected = 2000;
    EXPECT(own == 2 && __atomic_compare_exchange_n(&counter, &expected, 5, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    EXPECT(__sync_val_compare_and_swap(&counter, 5, 6) == 5 && __sync_add_and_fetch(&counter, 1) == 7 && __atomic_load_n(&counter, __ATOMIC_ACQUIRE) == 7);
    __sync_synchronize();

    EXPECT(__builtin_clz(LATE(1U)) == 31 && __builtin_ctzll(LATE(1ULL << 40)) == 40 && __builtin_popcountl(LATE(-1UL)) == 64 && __builtin_clrsb(LATE(-1)) == 31);
    EXPECT(__builtin_bswap16(LATE(0x1234)) == 0x3412 && __builtin_bswap64(1) == 1ULL << 56 && __builtin_ffs(LATE(8)) == 4 && __builtin_parity(LATE(7)));
    long product;
    unsigned char small;
    EXPECT(__builtin_mul_overflow(LATE(LONG_MAX), 2, &product) && product == -2 && __builtin_sub_overflow(LATE(0), 1, &small) && !__builtin_add_overflow(-1, 2U, &small));
    EXPECT(__builtin_types_compatible_p(typeof(order), const int) && __builtin_choose_expr(sizeof(long) == 8, 1, (void)0) && __builtin_constant_p(3) && __builtin_expect(LATE(2), 0) == 2);
    __builtin_prefetch(&product, 0, 3);
    __asm__ volatile("" : "+r"(product) : : "memory");
    EXPECT(product == -2 && !strcmp(__func__, "main"));

    short lanes[8];
    __m128i sum = _mm_add_epi16(_mm_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8), _mm_set1_epi16(LATE(10)));
    _mm_storeu_si128((__m128i *)lanes, _mm_srli_si128(_mm_slli_epi16(sum, 1), 2));
    EXPECT(lanes[0] == 24 && lanes[7] == 0 && _mm_movemask_epi8(_mm_cmpgt_epi16(sum, _mm_set1_epi16(17))) == 0xC000 && _mm_extract_epi16(sum, 2) == 13);
}
