// Open-addressed hash maps.
#include "support/support.h"

#include <string.h>

struct MapEntry {
    const void *key;
    uint32_t length, hash;
    void *value;
};

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *next = bytes;
    uint64_t hash = length, word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    for (word = 0; length; length--)
        word = word << 8 | *next++;
    Random mixer = {hash ^ word << 7};
    return random_next(&mixer);
}

static struct MapEntry *probe(const Map *map, const void *key, size_t length, uint32_t hash) {
    for (size_t index = hash;; index++) {
        struct MapEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->length == length && !memcmp(entry->key, key, length)))
            return entry;
    }
}

void *map_find(const Map *map, const void *key, size_t length) {
    return map->count ? probe(map, key, length, (uint32_t)hash_bytes(key, length))->value : NULL;
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->entries = NEW_ARRAY(arena, struct MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key, old.entries[i].length, old.entries[i].hash) = old.entries[i];
}

void **map_place(Arena *arena, Map *map, const void *key, size_t length) {
    if (map->count * 3 >= map->capacity * 2)
        grow(arena, map);
    uint32_t hash = (uint32_t)hash_bytes(key, length);
    struct MapEntry *entry = probe(map, key, length, hash);
    if (!entry->key) {
        *entry = (struct MapEntry){arena_copy(arena, key, length), (uint32_t)length, hash, NULL};
        map->count++;
    }
    return &entry->value;
}

void *map_get(const Map *map, const char *key) { return map_find(map, key, strlen(key)); }

void map_put(Arena *arena, Map *map, const char *key, void *value) { *map_place(arena, map, key, strlen(key)) = value; }
