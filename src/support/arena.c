// Bump allocation, and the vectors that grow inside it.
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20 };

struct ArenaChunk {
    _Alignas(ALIGNMENT) struct ArenaChunk *next;
};

static char *add_chunk(Arena *arena, size_t size, bool is_zeroed) {
    struct ArenaChunk *chunk = size >= SIZE_MAX / 2 ? NULL
                               : is_zeroed          ? calloc(1, sizeof *chunk + size)
                                                    : malloc(sizeof *chunk + size);
    if (!chunk)
        fail_out_of_memory();
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total += size;
    return (char *)(chunk + 1);
}

// Memory is zeroed as it is handed out, since much of a short-lived arena never is.
void *arena_allocate(Arena *arena, size_t size) {
    if (size > LARGEST_CHUNK / 8)
        return add_chunk(arena, size, true);
    size = round_up(size ? size : 1, ALIGNMENT);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        size_t chunk_size = size + MINIMUM(MAXIMUM(arena->total, SMALLEST_CHUNK), LARGEST_CHUNK);
        arena->next = add_chunk(arena, chunk_size, false);
        arena->end = arena->next + chunk_size;
    }
    void *memory = arena->next;
    arena->next += size;
    return memset(memory, 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    char brief[256];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(brief, sizeof brief, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof brief)
        return arena_copy(arena, brief, size);
    char *string = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}

void arena_free(Arena *arena) {
    for (struct ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (Arena){0};
}

void *vector_grow(Arena *arena, const void *items, size_t *capacity, size_t item_size) {
    size_t old_capacity = *capacity;
    *capacity = old_capacity ? old_capacity * 2 : 2;
    void *grown = arena_allocate(arena, *capacity * item_size);
    return old_capacity ? memcpy(grown, items, old_capacity * item_size) : grown;
}
