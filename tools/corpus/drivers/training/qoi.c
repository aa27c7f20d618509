// Encodes raw pictures, or decodes them: qoi encode|decode ROUNDS FILE...
#define QOI_IMPLEMENTATION
#include "pictures.h"
#include <qoi.h>

int main(int count, char **arguments) {
    for (int i = 3; i < count; i++) {
        qoi_desc description = {SIDE, SIDE, 4, QOI_SRGB};
        int length, decodes = !strcmp(arguments[1], "decode");
        void *pixels = load_picture(arguments[i]), *encoded = qoi_encode(pixels, &description, &length);
        for (int round = atoi(arguments[2]); round > 0; round--) {
            void *output =
                decodes ? qoi_decode(encoded, length, &description, 4) : qoi_encode(pixels, &description, &length);
            require(output != NULL, arguments[i]);
            absorb_bytes(output, decodes ? PICTURE_BYTES : length);
            free(output);
        }
    }
    return print_checksum();
}
