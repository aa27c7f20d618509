// Interns words in a hash table and in a hash array mapped trie.
#include "support.h"
#include <hamt.h>
#include <hash.h>

typedef struct Word {
    Hamt_entry entry;
    const char *text;
} Word;

static bool same(const void *left, const void *right) { return !strcmp(left, right); }
static size_t hash_text(const void *text, size_t buckets) { return hash_string(text, buckets); }
static size_t hash_word(const void *word) { return hash_string(((const Word *)word)->text, 4294967291U); }
static bool same_word(const void *left, const void *right) {
    return same(((const Word *)left)->text, ((const Word *)right)->text);
}
static bool visit(Hamt_entry *entry, void *data) { return true; }
static void keep(Hamt_entry *entry) {}

int main(int count, char **arguments) {
    Pieces words = load_words(arguments[1]);
    Word *entries = calloc(words.count, sizeof *entries);
    Hash_table *table = hash_initialize(0, NULL, hash_text, same, NULL);
    Hamt *trie = hamt_create(hash_word, same_word, keep);
    for (size_t i = 0; i < words.count; i++) {
        entries[i].text = words.items[i];
        Hamt_entry *entry = hamt_element(&entries[i]);
        absorb(hamt_insert_x(trie, &entry) + (hash_insert(table, words.items[i]) == words.items[i]));
        Word *earlier = &entries[pick(i + 1)];
        absorb(!hamt_lookup(trie, earlier) + !hash_lookup(table, earlier->text));
        if (i % 8 == 0)
            absorb(hamt_remove_x(trie, &earlier->entry) + !hash_remove(table, earlier->text));
    }
    absorb(hamt_do_while(trie, visit, NULL) + hash_get_max_bucket_length(table));
    hash_free(table);
    return print_checksum();
}
