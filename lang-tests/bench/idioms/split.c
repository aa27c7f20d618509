// A large function that nearly always returns at its first test.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Buffer {
    char *bytes;
    size_t length, capacity, moves;
} Buffer;

void reserve(Buffer *buffer, size_t more) {
    if (__builtin_expect(buffer->length + more <= buffer->capacity, 1))
        return;
    size_t capacity = buffer->capacity ? buffer->capacity : 64;
    while (capacity < buffer->length + more)
        capacity *= 2;
    char *bytes = malloc(capacity);
    if (!bytes) {
        fprintf(stderr, "no room for %zu bytes after %zu moves\n", capacity, buffer->moves);
        exit(1);
    }
    if (buffer->bytes)
        memcpy(bytes, buffer->bytes, buffer->length);
    memset(bytes + buffer->length, 0, capacity - buffer->length);
    free(buffer->bytes);
    if (getenv("TRACE"))
        fprintf(stderr, "%zu of %zu bytes moved to %p\n", buffer->length, capacity, (void *)bytes);
    *buffer = (Buffer){bytes, buffer->length, capacity, buffer->moves + 1};
}

#define PUT(byte) (reserve(buffer, 1), buffer->bytes[buffer->length++] = (char)(byte))
#define WRITER(name, mark) \
    __attribute__((noinline)) void name(Buffer *buffer, unsigned value) { PUT(mark), PUT(value), PUT(value >> 8), PUT(0); }
WRITER(put_first, 1)
WRITER(put_second, 2)
WRITER(put_third, 3)

int main(void) {
    Buffer buffer = {0};
    unsigned total = 0;
    for (unsigned i = 0; i < 4000000; i++) {
        put_first(&buffer, i), put_second(&buffer, total), put_third(&buffer, i);
        total += (unsigned)buffer.bytes[buffer.length / 2];
        buffer.length %= 4096;
    }
    printf("%u\n", total);
}
