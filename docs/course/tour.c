// A small program to explore.
#include <stdio.h>
#include <stdlib.h>

static int is_space(char c) { return c == ' '; }

int count_words(const char *text) {
    if (text == NULL)
        return -1;
    int words = 0;
    for (; *text; text++)
        if (is_space(*text))
            words++;
    return words + 1;
}

static int clamp(int value, int limit) {
    if (value > limit)
        return limit;
    return value;
}

int main(int count, char **arguments) {
    int total = 0;
    for (int i = 1; i < count; i++)
        total += clamp(count_words(arguments[i]), 10);
    printf("%d\n", total);
    return EXIT_SUCCESS;
}
