// What every generated program starts with.
#include <alloca.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef float two_floats __attribute__((vector_size(8)));
typedef float four_floats __attribute__((vector_size(16)));

// Each function has its own checksum, h. The multiplier is odd, so a difference never drops out.
#define NOTE(value) (h = h * 1000003 + (u64)(value))
// A value that the generator knows and the compiler does not.
#define HIDDEN(value) (zero ^ (value))
// Three such arrays overflow the stack, unless their scopes share it. Only an optimizer must see to that.
#ifdef __OPTIMIZE__
#define LARGE 3000000
#else
#define LARGE 3000
#endif

static volatile int zero;
static void *volatile escaped;
static jmp_buf landing;
static void *quick_landing[5];

static void fill_bytes(void *object, size_t size, u64 seed) {
    for (size_t i = 0; i < size; i++)
        ((u8 *)object)[i] = seed + i * 37;
}

static u64 digest_bytes(const void *object, size_t size) {
    u64 h = 0;
    for (size_t i = 0; i < size; i++)
        NOTE(((const u8 *)object)[i]);
    return h;
}

// It takes an argument on the stack, which changes how its caller realigns its frame.
static u64 address_modulo(void *object, u64 alignment, long a, long b, long c, long d, long e) {
    return (u64)object % alignment + a + b + c + d + e;
}

static void overwrite_stack(void) {
    char junk[2048];
    escaped = memset(junk, 9, sizeof junk);
    escaped = NULL;
}

static void jump_back(int value) { longjmp(landing, value); }
static void jump_back_quickly(void) { __builtin_longjmp(quick_landing, 1); }

// No optimizer sees through these.
static void (*volatile fill)(void *, size_t, u64) = fill_bytes;
static u64 (*volatile digest)(const void *, size_t) = digest_bytes;
static u64 (*volatile misalignment)(void *, u64, long, long, long, long, long) = address_modulo;
static void (*volatile scribble)(void) = overwrite_stack;
static void (*volatile leave)(int) = jump_back;
static void (*volatile leave_quickly)(void) = jump_back_quickly;
