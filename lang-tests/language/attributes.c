// Attributes in brackets, and the less common builtins.
#include "expect.h"

#if __has_c_attribute(nodiscard) != (__GNUC__ < 14 ? 202003 : 202311) || !__has_c_attribute(gnu::packed) || __has_c_attribute(packed) || \
    __has_c_attribute(other::packed)
#error __has_c_attribute
#endif

struct [[gnu::packed]] Tight { char c; int n [[maybe_unused]]; };
enum [[deprecated("old")]] Kind { FIRST [[maybe_unused]] = 1 };
[[gnu::aligned(64)]] static char aligned [[maybe_unused]] [3];
static int started;
[[__gnu__::__constructor__]] static void start(void) { started = 1; }

[[nodiscard, gnu::noinline]] static int kind(int c, [[maybe_unused]] int spare) {
    switch (c) {
    case 1:
        c++;
        [[fallthrough]];
    default:
        return c;
    }
}

__attribute__((noinline)) static int has_frames(void) {
    __builtin_unwind_init();
    return (char *)__builtin_dwarf_cfa() > (char *)__builtin_frame_address(0);
}

int main(void) {
    int nested[2][2] = {[1][1] = 4}, index[] = {1};
    EXPECT(sizeof(struct Tight) == 5 && (size_t)aligned % 64 == 0 && started && kind(1, 0) == 2 && nested[index[0]][index[0]] == 4);
    EXPECT(__builtin_bswap128(LATE((unsigned __int128)0x0102)) == (unsigned __int128)0x0201 << 112);
    EXPECT(__builtin_popcountimax(LATE(-1)) == 64);
    EXPECT(__builtin_powi(LATE(2.0), LATE(-2)) == 0.25 && __builtin_scalbnf(LATE(1.f), 3) == 8 && __builtin_toupper(LATE('a')) == 'A');
    char *block = __builtin_alloca_with_align(LATE(10), 512);
    __builtin_prefetch(block, 1, 0);
    __builtin___clear_cache(block, block + 10);
    EXPECT((size_t)block % 64 == 0 && has_frames());
}
