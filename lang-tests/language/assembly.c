// Extended asm.
#include "expect.h"

#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned long high_product(unsigned long a, unsigned long b) {
    unsigned long low, high;
    asm("mulq %[b]" : "=a"(low), "=d"(high) : "%0"(a), [b] "rm"(b) : "cc");
    return high;
}

static long system_call(long number, long first, long fourth) {
    register long r10 asm("r10") = fourth;
    long result;
    asm volatile("syscall" : "=a"(result) : "a"(number), "D"(first), "r"(r10) : "rcx", "r11", "memory");
    return result;
}

static int sign(int value) {
    asm goto("test %0, %0; js %l[negative]; jz %l2" : : "r"(value) : "cc" : negative, zero);
    return 1;
negative:
    return -1;
zero:
    return 0;
}

static int decremented(int value) {
    asm goto("dec %0; jz %l[gone]" : "+r"(value) : : "cc" : gone);
    return value;
gone:
    return value - 100;
}

static inline int count_up(int limit) {
    int count = 0;
    asm("again%=: inc %0; cmp %1, %0; jl again%=" : "+&r"(count) : "r"(limit) : "cc");
    return count;
}

static int shared;

static void operands(void) {
    EXPECT(high_product(LATE(1ul << 63), 6) == 3 && system_call(SYS_getpid, 0, 0) == getpid());
    unsigned short word = 0x1234;
    asm("xchg %h0, %b0" : "+Q"(word));
    unsigned rotated = LATE(0x80000001);
    asm("rol %1, %0" : "+r"(rotated) : "I"(4));
    long address;
    asm("lea %c1(%q2), %0" : "=r"(address) : "i"(3 * 4), "r"(LATE(30L)));
    EXPECT(word == 0x3412 && rotated == 0x18 && address == 42);

    _Bool carries;
    unsigned sum = LATE(-1u);
    asm("add %2, %0" : "+r"(sum), "=@ccc"(carries) : "ri"(2));
    EXPECT(carries && sum == 1);

    double root;
    long double stacked = LATE(-9.L);
    asm("sqrtsd %1, %0" : "=x"(root) : "xm"(LATE(16.0)));
    asm("fabs; fsqrt" : "+t"(stacked));
    EXPECT(root == 4 && stacked == 3);

    struct { unsigned field : 5; short halves[2]; } record = {0};
    struct { short low, high; } pair;
    asm("mov $9, %0" : "=r"(record.field));
    asm("movw $7, %0" : "=m"(record.halves[1]));
    asm("movl $0x20001, %0" : "=r"(pair));
    EXPECT(record.field == 9 && record.halves[1] == 7 && pair.low == 1 && pair.high == 2);

    register long pinned asm("r12") = LATE(5);
    asm("add $2, %%r12" : "+r"(pinned));
    EXPECT(pinned == 7);
}

static void memory(void) {
    shared = 1;
    for (int i = 0; i < 3; i++)
        asm volatile("lock incl %0" : "+m"(shared));
    EXPECT(shared == 4);
    char bytes[8] = "abcdefg", *to = bytes;
    size_t count = LATE(3);
    asm volatile("rep stosb" : "+D"(to), "+c"(count) : "a"('x') : "memory");
    EXPECT(!strcmp(bytes, "xxxdefg") && to == bytes + 3 && !count);
    int local = 5, seen;
    asm("movl (%1), %0" : "=r"(seen) : "r"(&local), "m"(local));
    local = 6;
    asm("addl (%1), %0" : "+r"(seen) : "r"(&local), "m"(*(const int(*)[]) & local));
    EXPECT(seen == 11);
}

int main(void) {
    operands();
    memory();
    EXPECT(sign(LATE(-4)) == -1 && sign(LATE(0)) == 0 && sign(7) == 1 && decremented(5) == 4 && decremented(LATE(1)) == -100);
    EXPECT(count_up(LATE(3)) + count_up(4) == 7);
    unsigned a, b, c, d;
    EXPECT(__get_cpuid(1, &a, &b, &c, &d) && (d & bit_SSE2));
}
