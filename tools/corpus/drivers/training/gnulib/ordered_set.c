// Keeps a sliding window of words in a red-black tree.
#include "support.h"
#include <gl_rbtree_oset.h>

static int compare(const void *left, const void *right) { return strcmp(left, right); }

int main(int count, char **arguments) {
    Pieces words = load_words(arguments[1]);
    gl_oset_t set = gl_oset_nx_create_empty(GL_RBTREE_OSET, compare, NULL);
    for (size_t i = 0; i < words.count; i++) {
        absorb(gl_oset_nx_add(set, words.items[i]) + gl_oset_search(set, words.items[pick(words.count)]));
        if (i >= 3000)
            absorb(gl_oset_remove(set, words.items[i - 3000]));
    }
    gl_oset_iterator_t iterator = gl_oset_iterator(set);
    for (const void *word; gl_oset_iterator_next(&iterator, &word);)
        absorb_string(word);
    gl_oset_free(set);
    return print_checksum();
}
