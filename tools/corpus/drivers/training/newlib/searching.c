// Sorts and searches words and numbers.
#include "support.h"
#include <search.h>

static int by_text(const void *left, const void *right) { return strcmp(*(char *const *)left, *(char *const *)right); }
static int by_value(const void *left, const void *right) { return *(const int *)left - *(const int *)right; }

int main(int count, char **arguments) {
    Pieces words = load_words(arguments[1]), sorted = load_words(arguments[1]);
    static int numbers[30000];
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        numbers[i] = (int)pick(1000000);
    qsort(numbers, LENGTH_OF(numbers), sizeof *numbers, by_value);
    qsort(sorted.items, sorted.count, sizeof *sorted.items, by_text);
    void *tree = NULL;
    for (size_t i = 0; i < words.count; i++) {
        absorb((char **)bsearch(&words.items[i], sorted.items, sorted.count, sizeof(char *), by_text) - sorted.items);
        absorb(!tsearch(&words.items[i], &tree, by_text) + !tfind(&words.items[pick(words.count)], &tree, by_text));
        if (i % 5 == 0)
            tdelete(&words.items[pick(words.count)], &tree, by_text);
    }
    return print_checksum();
}
