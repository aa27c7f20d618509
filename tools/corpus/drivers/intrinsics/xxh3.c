// Hashes a file with XXH3, whole and as a stream: xxh3 ROUNDS FILE
#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#include "../driver.h"
#include <xxhash.h>

int main(int count, char **arguments) {
    require(count == 3, "xxh3 ROUNDS FILE");
    size_t length;
    char *bytes = load_file(arguments[2], &length);
    for (int round = atoi(arguments[1]); round > 0; round--) {
        absorb(XXH3_64bits_withSeed(bytes, length, round));
        absorb(XXH3_128bits(bytes + round % 64, length - 64).high64);
        XXH3_state_t state;
        XXH3_64bits_reset(&state);
        for (size_t done = 0, piece; done < length; done += piece) {
            piece = 1 + pick(length - done < 8192 ? length - done : 8192);
            XXH3_64bits_update(&state, bytes + done, piece);
        }
        absorb(XXH3_64bits_digest(&state));
    }
    return print_checksum();
}
