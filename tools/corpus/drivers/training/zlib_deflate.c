// Compresses files as a stream: zlib_deflate LEVEL ROUNDS FILE...
#include <deflate.c>
#include <trees.c>
#include <zutil.c>

#include <adler32.c>
#undef N
#include <crc32.c>

#include "../driver.h"

int main(int count, char **arguments) {
    static unsigned char output[16384];
    for (int i = 3; i < count; i++) {
        size_t length;
        unsigned char *bytes = load_file(arguments[i], &length);
        for (int round = atoi(arguments[2]); round > 0; round--) {
            z_stream stream = {.next_in = bytes, .avail_in = length};
            int status = deflateInit2(&stream, atoi(arguments[1]), Z_DEFLATED, i % 2 ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
            while (status == Z_OK) {
                stream.next_out = output;
                stream.avail_out = sizeof output;
                status = deflate(&stream, Z_FINISH);
                absorb_bytes(output, sizeof output - stream.avail_out);
            }
            require(status == Z_STREAM_END && deflateEnd(&stream) == Z_OK, arguments[i]);
        }
    }
    return print_checksum();
}
