// Digests a file, and each of its lines.
#include "support.h"
#include <crc.h>
#include <md2.h>
#include <md4.h>
#include <sha1.h>
#include <sha256.h>
#include <sm3.h>

static void digest(const char *bytes, size_t length) {
    static void *(*const functions[])(const char *, size_t, void *) = {md4_buffer, sha1_buffer, sha256_buffer,
                                                                       sm3_buffer};
    uint64_t sum[8];
    for (size_t i = 0; i < LENGTH_OF(functions); i++)
        absorb_bytes(functions[i](bytes, length, sum), 16);
    absorb(crc32(bytes, length));
    absorb_bytes(md2_buffer(bytes, length / 16, sum), 16);
}

int main(int count, char **arguments) {
    size_t length;
    char *bytes = load_file(arguments[1], &length);
    digest(bytes, length);
    Pieces lines = load_lines(arguments[1]);
    for (size_t i = 0; i < lines.count; i += 20)
        digest(lines.items[i], strlen(lines.items[i]));
    return print_checksum();
}
