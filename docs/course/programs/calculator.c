// Evaluates arithmetic by recursive descent.
#include "common.h"

static const char *next;
static long sum(void);

static int is_digit(char c) { return c >= '0' && c <= '9'; }

static int accept(char wanted) {
    while (*next == ' ')
        next++;
    if (*next != wanted)
        return 0;
    next++;
    return 1;
}

static long factor(void) {
    if (accept('-'))
        return -factor();
    if (accept('(')) {
        long inside = sum();
        if (!accept(')'))
            give_up("expected ')'");
        return inside;
    }
    if (!is_digit(*next))
        give_up("expected a number");
    long value = 0;
    while (is_digit(*next))
        value = 10 * value + (*next++ - '0');
    return value;
}

static long product(void) {
    long value = factor();
    while (accept('*'))
        value = value * factor() % 1000003;
    return value;
}

static long sum(void) {
    for (long value = product();;)
        if (accept('+'))
            value += product();
        else if (accept('-'))
            value -= product();
        else
            return value;
}

int main(void) {
    long total = 0;
    for (int i = 0; i < 80; i++) {
        char text[80];
        unsigned first = random_below(90000), second = random_below(5000);
        if (snprintf(text, sizeof text, "%u + 1234*(%u - 567)*-890 + 4321", first, second) < 0)
            give_up("cannot format");
        next = text;
        total += sum();
        if (*next != '\0')
            give_up("text is left over");
    }
    printf("%ld\n", total);
    return 0;
}
