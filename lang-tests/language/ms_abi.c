// Calls and definitions with the Microsoft convention. The `abi` generator sets them against GCC's.
#include "expect.h"

#define MS __attribute__((ms_abi))
typedef struct { float x, y; } Small;
typedef struct { char text[3]; } Odd;
typedef struct { long words[5]; } Large;

// Where each argument lies is written out here.
__attribute__((naked)) MS static long by_hand(long a, double b, long c, float d, long e) {
    __asm__("cvttsd2si %xmm1, %rax; addq %rcx, %rax; addq %r8, %rax; cvttss2si %xmm3, %rcx; addq %rcx, %rax; addq 40(%rsp), %rax; ret");
}

__attribute__((noinline)) static void spoil(void) { __asm__ volatile("xorl %%esi, %%esi; xorl %%edi, %%edi; xorps %%xmm6, %%xmm6; xorps %%xmm15, %%xmm15" ::: "rsi", "rdi", "xmm6", "xmm15"); }
MS void spoiler(void) { spoil(); }

static long kept_across_call(void) {
    long kept;
    __asm__ volatile("movq %%rsp, %%rbx; andq $-16, %%rsp; subq $160, %%rsp; movl $1, %%esi; movl $2, %%edi; movq %%rdi, %%xmm6; movq %%rdi, %%xmm15;"
                     "call *%%rax; movq %%rbx, %%rsp; paddq %%xmm15, %%xmm6; movq %%xmm6, %%rax; addq %%rsi, %%rax; addq %%rdi, %%rax"
                     : "=a"(kept) : "0"(spoiler) : "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm6", "xmm15", "memory");
    return kept;
}

MS static Large grow(Large large, Odd odd, Small small, float f, signed char c, long double e) {
    large.words[4] += odd.text[2] + small.y + f + c + e;
    return large;
}
MS Small flip(Small s) { return (Small){s.y, s.x}; }
MS __int128 widen(_Bool b, __int128 n) { return n << 64 | b; }
MS __attribute__((const)) long double half(long double x) { return x / 2; }
MS static int factorial(int n) { return n ? n * factorial(n - 1) : 1; }

MS static double total(int count, ...) {
    __builtin_ms_va_list list, again;
    __builtin_ms_va_start(list, count);
    __builtin_ms_va_copy(again, list);
    double sum = __builtin_va_arg(again, double);
    while (count--)
        sum += __builtin_va_arg(list, double);
    sum += __builtin_va_arg(list, int);
    __builtin_ms_va_end(list);
    return sum;
}

// A word of padding takes a register, but no room on the stack.
typedef struct { int : 16; } Padding;
MS long after_padding(Padding a, long b, long c, long d, Padding e, long f) { return b + f; }
MS long unnamed_padding(long a, long b, long c, long d, ...) {
    __builtin_ms_va_list list;
    __builtin_ms_va_start(list, d);
    __builtin_va_arg(list, Padding);
    return __builtin_va_arg(list, long);
}

int main(void) {
    Padding padding;
    MS long (*volatile plain)(long, long, long, long, long) = (void *)after_padding;
    EXPECT(plain(0, 20, 0, 0, 300) == 320 && after_padding(padding, 20, 0, 0, padding, 300) == 320);
    EXPECT(LATE(unnamed_padding)(1, 2, 3, 4, 77L, 88L) == 77 && unnamed_padding(1, 2, 3, 4, padding, 77L) == 77);
    EXPECT(by_hand(1, 20, 300, 4000, 50000) == 54321 && kept_across_call() == 7);
    Large large = {{1, 2, 3, 4, 5}};
    EXPECT(grow(large, (Odd){{1, 2, 3}}, (Small){1, 20}, 300, -1, 4000).words[4] == 4327 && large.words[4] == 5);
    Small(MS * pointers[])(Small) = {flip};
    EXPECT(LATE(pointers[0])((Small){1, 2}).x == 2 && widen(1, 3) == ((__int128)3 << 64 | 1));
    EXPECT(half(3) + half(5) == 4 && factorial(5) == 120 && total(4, 1.0, 2.0f, 3.0, 4.0, 100) == 111);
    EXPECT(!__builtin_types_compatible_p(__typeof__(spoiler), void(void)));
}
