// Counts keys in a hash table with chains.
#include "common.h"

typedef struct Entry { struct Entry *next; unsigned key, count; } Entry;
static Entry *buckets[61];

static unsigned hash(unsigned key) { return (key * 2654435761u >> 7) % 61; }

static Entry *find(unsigned key) {
    for (Entry *entry = buckets[hash(key)]; entry != NULL; entry = entry->next)
        if (entry->key == key)
            return entry;
    return NULL;
}

static Entry *insert(unsigned key) {
    Entry *entry = malloc(sizeof *entry);
    if (entry == NULL)
        give_up("out of memory");
    *entry = (Entry){buckets[hash(key)], key, 0};
    return buckets[hash(key)] = entry;
}

static void describe(const char *name, unsigned low, unsigned high) {
    unsigned present = 0, most = 0;
    for (unsigned key = low; key < high; key++) {
        const Entry *entry = find(key);
        if (entry == NULL)
            continue;
        present++;
        if (entry->count > most)
            most = entry->count;
    }
    if (present == 0)
        give_up("the table is empty");
    printf("%s: %u keys, at most %u times\n", name, present, most);
}

int main(void) {
    for (int i = 0; i < 1500; i++) {
        unsigned key = random_below(300);
        Entry *entry = find(key);
        if (entry == NULL)
            entry = insert(key);
        entry->count++;
    }
    describe("low", 0, 20);
    describe("middle", 140, 160);
    describe("high", 280, 300);
    return 0;
}
