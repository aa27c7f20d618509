// kernel_compressors NAME ROUNDS FILE: packs and unpacks the file with LZO, or unpacks it as xz or bzip2.
#include "../driver.h"

#include <limits.h>
#include <stdbool.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32, __le32;
typedef uint64_t u64;
typedef struct __attribute__((packed)) { u16 value; } Loose16;
typedef struct __attribute__((packed)) { u32 value; } Loose32;

#undef __BIG_ENDIAN
#undef __always_inline
#define __always_inline inline __attribute__((always_inline))
#define __KERNEL__
#define CONFIG_X86_64
#define CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS
#define STATIC static
#define INIT
#define noinline __attribute__((noinline))
#define fallthrough __attribute__((fallthrough))
#define likely(test) __builtin_expect(!!(test), 1)
#define unlikely(test) __builtin_expect(!!(test), 0)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define min_t(Type, a, b) min((Type)(a), (Type)(b))
#define BUILD_BUG_ON(test)
#define EXPORT_SYMBOL_GPL(name)
#define get_unaligned(place) (*(place))
#define put_unaligned(value, place) (*(place) = (value))
#define get_unaligned_le16(place) (((const Loose16 *)(place))->value)
#define get_unaligned_le32(place) (((const Loose32 *)(place))->value)
#define put_unaligned_le32(number, place) (((Loose32 *)(place))->value = (number))
#define le32_to_cpup(place) get_unaligned_le32(place)
#define kmalloc(size, kind) malloc(size)
#define vmalloc malloc
#define large_malloc malloc
#define kfree free
#define vfree free
#define large_free free

enum { ROOM = 1 << 22 };
static u8 unpacked[ROOM];

#ifdef WANTS_LZO
#include <lzo/lzo1x_compress.c>
#include <lzo/lzo1x_decompress_safe.c>

static size_t unpack(u8 *bytes, size_t length) {
    static u8 packed[ROOM], memory[LZO1X_1_MEM_COMPRESS];
    size_t packed_length = ROOM, room = ROOM;
    require(!lzo1x_1_compress(bytes, length, packed, &packed_length, memory), "packing");
    require(!lzo1x_decompress_safe(packed, packed_length, unpacked, &room) && room == length, "unpacking");
    return room;
}
#elif defined WANTS_XZ
#define XZ_PREBOOT
#define XZ_INTERNAL_CRC32 1
#define memeq(a, b, size) (!memcmp(a, b, size))
#define memzero(place, size) memset(place, 0, size)
#define get_le32(place) get_unaligned_le32(place)
#include <xz/xz_crc32.c>
#include <xz/xz_dec_lzma2.c>
#include <xz/xz_dec_stream.c>

static size_t unpack(u8 *bytes, size_t length) {
    struct xz_buf buffers = {.in = bytes, .in_size = length, .out = unpacked, .out_size = ROOM};
    xz_crc32_init();
    struct xz_dec *decoder = xz_dec_init(XZ_DYNALLOC, 1 << 26);
    require(decoder && xz_dec_run(decoder, &buffers) == XZ_STREAM_END, "unpacking");
    xz_dec_end(decoder);
    return buffers.out_pos;
}
#else
#include <decompress_bunzip2.c>

static void complain(char *message) { require(0, message); }

static size_t unpack(u8 *bytes, size_t length) {
    require(!bunzip2(bytes, (long)length, NULL, NULL, unpacked, NULL, complain), "unpacking");
    return length;
}
#endif

int main(int count, char **arguments) {
    size_t length;
    require(count == 4, "three arguments");
    u8 *bytes = load_file(arguments[3], &length);
    for (int round = atoi(arguments[2]); round > 0; round--)
        absorb_bytes(unpacked, unpack(bytes, length));
    return print_checksum();
}
