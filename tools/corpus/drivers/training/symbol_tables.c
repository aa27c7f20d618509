// Keeps symbols in an open hash table, and their addresses in a splay tree.
#include "../driver.h"
#include <hashtab.h>
#include <objalloc.h>
#include <splay-tree.h>

int main(int count, char **arguments) {
    Pieces words = load_words(arguments[1]);
    struct objalloc *memory = objalloc_create();
    htab_t table = htab_create(7, htab_hash_string, htab_eq_string, NULL);
    splay_tree addresses = splay_tree_new(splay_tree_compare_ints, NULL, NULL);
    for (size_t i = 0; i < words.count; i++) {
        void **slot = htab_find_slot(table, words.items[i], INSERT);
        if (!*slot) {
            *slot = strcpy(objalloc_alloc(memory, strlen(words.items[i]) + 1), words.items[i]);
            splay_tree_insert(addresses, pick(100000), i);
        }
        absorb(!htab_find(table, words.items[pick(words.count)]));
        splay_tree_node below = splay_tree_predecessor(addresses, i * 7 % 100000);
        if (below && i % 40 == 0) {
            htab_remove_elt(table, words.items[below->value]);
            splay_tree_remove(addresses, below->key);
        }
    }
    splay_tree_delete(addresses);
    htab_delete(table);
    return print_checksum();
}
