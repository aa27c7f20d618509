// Expands gzip and zlib files as a stream: zlib_inflate ROUNDS FILE...
#include <inflate.c>
#include <zutil.c>

#include <adler32.c>
#include <crc32.c>

#include "../driver.h"

int main(int count, char **arguments) {
    static unsigned char output[16384];
    for (int i = 2; i < count; i++) {
        size_t length;
        unsigned char *bytes = load_file(arguments[i], &length);
        for (int round = atoi(arguments[1]); round > 0; round--) {
            z_stream stream = {.next_in = bytes, .avail_in = length};
            int status = inflateInit2(&stream, 32 + 15);
            while (status == Z_OK) {
                stream.next_out = output;
                stream.avail_out = sizeof output;
                status = inflate(&stream, Z_NO_FLUSH);
                absorb_bytes(output, sizeof output - stream.avail_out);
            }
            require(status == Z_STREAM_END && inflateEnd(&stream) == Z_OK, arguments[i]);
        }
    }
    return print_checksum();
}
