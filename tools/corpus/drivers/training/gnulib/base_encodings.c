// Encodes a file in base 64 and base 32, and decodes it again.
#include "support.h"
#include <base32.h>
#include <base64.h>

int main(int count, char **arguments) {
    size_t length;
    char *bytes = load_file(arguments[1], &length), *encoded, *decoded;
    for (size_t piece; length; bytes += piece, length -= piece) {
        piece = 1 + pick(length < 3000 ? length : 3000);
        idx_t size = base64_encode_alloc(bytes, piece, &encoded);
        require(base64_decode_alloc(encoded, size, &decoded, &size), "base 64");
        size = base32_encode_alloc(decoded, size, &encoded);
        require(base32_decode_alloc(encoded, size, &decoded, &size), "base 32");
        absorb_bytes(decoded, size);
    }
    return print_checksum();
}
