// A concordance in a hash table, a cache of recent words, or sorted lists: uthash table|lists ROUNDS TEXT
#include "../driver.h"
#include <uthash.h>
#include <utlist.h>

typedef struct Word {
    const char *text;
    uint32_t count;
    struct Word *prev, *next;
    UT_hash_handle hh, recent;
} Word;

static int by_count(const Word *left, const Word *right) {
    return (left->count < right->count) - (left->count > right->count);
}

static void count_words(Pieces words) {
    Word *table = NULL, *cache = NULL, *word, *other;
    for (size_t i = 0; i < words.count; i++) {
        size_t length = strlen(words.items[i]);
        HASH_FIND(hh, table, words.items[i], length, word);
        if (!word) {
            word = calloc(1, sizeof *word);
            word->text = words.items[i];
            HASH_ADD_KEYPTR(hh, table, word->text, length, word);
        }
        word->count++;
        HASH_FIND(recent, cache, word->text, length, other);
        if (other || HASH_CNT(recent, cache) == 500) {
            other = other ? other : cache;
            HASH_DELETE(recent, cache, other);
        }
        HASH_ADD_KEYPTR(recent, cache, word->text, length, word);
    }
    HASH_CLEAR(recent, cache);
    HASH_SORT(table, by_count);
    HASH_ITER(hh, table, word, other) {
        absorb(word->count + word->text[0]);
        HASH_DEL(table, word);
        free(word);
    }
}

static void sort_lists(Pieces words) {
    Word *all = calloc(words.count, sizeof *all), *queue = NULL, *ranked = NULL, *word;
    for (size_t i = 0; i < words.count; i++) {
        word = &all[i];
        word->count = words.items[i][0] * 256U + words.items[i][1];
        if (i % 40)
            DL_APPEND(queue, word);
        else
            LL_INSERT_INORDER(ranked, word, by_count);
    }
    DL_SORT(queue, by_count);
    LL_CONCAT(ranked, queue);
    LL_FOREACH(ranked, word) absorb(word - all);
    free(all);
}

int main(int count, char **arguments) {
    require(count == 4, "uthash table|lists ROUNDS TEXT");
    Pieces words = load_words(arguments[3]);
    for (int round = atoi(arguments[2]); round > 0; round--)
        (strcmp(arguments[1], "table") ? sort_lists : count_words)(words);
    return print_checksum();
}
