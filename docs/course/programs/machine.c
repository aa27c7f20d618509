// Runs a stack machine that follows Collatz sequences.
#include "common.h"

enum { PUSH, COPY, ADD, MULTIPLY, HALVE, PARITY, JUMP, JUMP_IF_ZERO, STOP };
static const int CODE[] = {COPY, PUSH, -1, ADD, JUMP_IF_ZERO, 19, COPY, PARITY, JUMP_IF_ZERO, 16,
                           PUSH, 3, MULTIPLY, PUSH, 1, ADD, HALVE, JUMP, 0, STOP};
static long stack[8];
static int depth;

static void push(long value) {
    if (depth == 8)
        give_up("the stack is full");
    stack[depth++] = value;
}

static long pop(void) {
    if (depth == 0)
        give_up("the stack is empty");
    return stack[--depth];
}

static int run(long start) {
    push(start);
    for (int at = 0, steps = 0;; steps++) {
        long top;
        switch (CODE[at++]) {
        case PUSH: push(CODE[at++]); break;
        case COPY: top = pop(); push(top); push(top); break;
        case ADD: top = pop(); push(top + pop()); break;
        case MULTIPLY: top = pop(); push(top * pop()); break;
        case HALVE: push(pop() / 2); break;
        case PARITY: push(pop() % 2); break;
        case JUMP: at = CODE[at]; break;
        case JUMP_IF_ZERO: at = pop() == 0 ? CODE[at] : at + 1; break;
        default: return pop() == 1 ? steps : -1;
        }
    }
}

int main(void) {
    int longest = 0;
    for (int i = 0; i < 16; i++) {
        int steps = run(1 + random_below(200));
        if (steps < 0)
            give_up("the sequence did not reach 1");
        if (steps > longest)
            longest = steps;
    }
    printf("%d steps at most\n", longest);
    return 0;
}
