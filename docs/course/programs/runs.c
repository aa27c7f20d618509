// Packs bytes into runs, and unpacks them again.
#include "common.h"

enum { LENGTH = 2000 };
typedef struct Buffer { unsigned char bytes[2 * LENGTH]; int length, position; } Buffer;
static Buffer plain, packed, unpacked;

static void put(Buffer *buffer, int byte) {
    if (buffer->length == 2 * LENGTH)
        give_up("the buffer is full");
    buffer->bytes[buffer->length++] = (unsigned char)byte;
}

static int get(Buffer *buffer) {
    if (buffer->position == buffer->length)
        return -1;
    return buffer->bytes[buffer->position++];
}

static void describe(const char *name, const Buffer *buffer) {
    unsigned checksum = 0, zeros = 0, lines = 0;
    for (int i = 0; i < buffer->length; i++) {
        checksum = checksum * 31 + buffer->bytes[i];
        if (buffer->bytes[i] == 0)
            zeros++;
        else if (buffer->bytes[i] == '\n')
            lines++;
    }
    printf("%s: %d bytes, %u zeros, %u lines, checksum %08x\n", name, buffer->length, zeros, lines, checksum);
}

int main(void) {
    for (int i = 0, byte = 'a'; i < LENGTH; i++) {
        if (random_below(7) == 0)
            byte = (int)random_below(128);
        put(&plain, byte);
    }
    for (int byte = get(&plain), following; byte >= 0; byte = following) {
        int count = 1;
        while ((following = get(&plain)) == byte && count != 255)
            count++;
        put(&packed, count);
        put(&packed, byte);
    }
    for (int count; (count = get(&packed)) >= 0;)
        for (int byte = get(&packed); count > 0; count--)
            put(&unpacked, byte);
    if (unpacked.length != plain.length)
        give_up("the length changed");
    describe("plain", &plain);
    describe("packed", &packed);
    describe("unpacked", &unpacked);
    return 0;
}
