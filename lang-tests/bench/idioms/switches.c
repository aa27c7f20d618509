// An interpreter, whose next instruction is easier to predict from the present one.
#include <stdio.h>

static unsigned long run(const unsigned char *code, long rounds) {
    unsigned long a = 1, b = 2;
    for (const unsigned char *next = code;;) {
        switch (*next++) {
        case 0: a += b; break;
        case 1: b ^= a; break;
        case 2: a <<= 1; break;
        case 3: b >>= 1; break;
        case 4: a -= 7; break;
        case 5: b += 3; break;
        case 6: a *= 5; break;
        case 7: b = ~b; break;
        case 8: a ^= *next++; break;
        case 9: b |= 16; break;
        case 10: a = -a; break;
        case 11: b -= a; break;
        case 12: if (!--rounds) return a + b; next = code; break;
        default: __builtin_unreachable();
        }
    }
}

int main(int count, char **arguments) {
    unsigned char code[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 77, 9, 10, 11, 0, 6, 1, 5, 12};
    code[count] += !arguments;
    printf("%lu\n", run(code, 3000000));
}
