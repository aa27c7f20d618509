// The little that Linux's lib/ needs of the kernel, whose own headers are replaced by empty ones.
#include <errno.h>
#include <limits.h>
#include "harness.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32, __le32;
typedef int32_t s32;
typedef uint64_t u64;

#define EXPORT_SYMBOL(name)
#define MODULE_AUTHOR(text)
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)
#define WARN_ON_ONCE(condition)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define memzero_explicit(place, size) memset(place, 0, size)
#define ____cacheline_aligned
#define __alias(name) __attribute__((alias(#name)))
#define __attribute_const__
#undef __always_inline
#define __always_inline inline
#define BITS_PER_LONG 64
#define ARRAY_SIZE(array) (sizeof(array) / sizeof *(array))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define swap(a, b) do { __typeof__(a) kept = a; a = b; b = kept; } while (0)

static u32 rol32(u32 word, unsigned shift) { return word << (shift & 31) | word >> (-shift & 31); }
static u32 ror32(u32 word, unsigned shift) { return word >> (shift & 31) | word << (-shift & 31); }
static unsigned long __fls(unsigned long word) { return 63 - __builtin_clzl(word); }
static unsigned long __ffs(unsigned long word) { return __builtin_ctzl(word); }
static void put_unaligned_le32(u32 word, void *place) { memcpy(place, &word, 4); }

static u32 get_unaligned_le32(const void *place) {
    u32 word;
    memcpy(&word, place, 4);
    return word;
}

static u32 words[64];

static void sense(void) {
    for (int i = 0; i < 64; i++)
        words[i] = noise(1, 99999999);
}
