// Runs one scan of a programmable controller's byte code, through a table of handlers.
#include "harness.h"

static int32_t stack[16], variables[16];
static uint8_t code[64];
static unsigned top, counter;

static void push(int32_t value) { stack[++top & 15] = value; }

static int32_t pop(void) { return stack[top-- & 15]; }

static unsigned fetch(void) { return code[counter++ & 63]; }

static int32_t *variable(void) { return &variables[fetch() & 15]; }

static int32_t narrow(int32_t value) { return value > 32767 ? 32767 : value < -32767 ? -32767 : value; }

static void do_constant(void) { push((int32_t)fetch() - 128); }

static void do_load(void) { push(*variable()); }

static void do_store(void) { *variable() = pop(); }

static void do_add(void) {
    int32_t b = pop();
    push(narrow(pop() + b));
}

static void do_subtract(void) {
    int32_t b = pop();
    push(narrow(pop() - b));
}

static void do_scale(void) {
    int32_t b = pop();
    push(narrow(pop() * b / 256));
}

static void do_divide(void) {
    int32_t b = pop(), a = pop();
    push(b ? a / b : narrow(a * 32767));
}

static void do_less(void) {
    int32_t b = pop();
    push(pop() < b);
}

static void do_select(void) {
    int32_t test = pop(), b = pop(), a = pop();
    push(test ? a : b);
}

static void do_skip(void) {
    unsigned distance = fetch() & 7;
    if (!pop())
        counter += distance;
}

static void do_timer(void) {
    int32_t *elapsed = variable(), preset = pop();
    *elapsed = pop() ? narrow(*elapsed + 1) : 0;
    push(*elapsed >= preset);
}

static void do_edge(void) {
    int32_t *before = variable(), level = pop();
    push(level && !*before);
    *before = level;
}
static void (*const HANDLERS[12])(void) = {do_constant, do_load, do_store,  do_add,  do_subtract, do_scale,
                                           do_divide,   do_less, do_select, do_skip, do_timer,    do_edge};

static void execute(void) { HANDLERS[fetch() % 12](); }

static void sense(void) {
    for (int i = 0; i < 64; i++)
        code[i] = (uint8_t)noise(0, 255);
    for (int i = 0; i < 4; i++)
        variables[i] = noise(-2000, 2000);
}

uint32_t task(void) {
    counter = 0;
    for (int step = 0; step < 40; step++)
        execute();
    return (uint32_t)(pop() + variables[15]);
}
