// Raw pictures, as prepare_pictures.c writes them: 512 x 512 pixels of RGBA.
#include "../driver.h"

enum { SIDE = 512, PICTURE_BYTES = SIDE * SIDE * 4 };

static inline unsigned char *load_picture(const char *path) {
    size_t length;
    unsigned char *pixels = load_file(path, &length);
    require(length == PICTURE_BYTES, path);
    return pixels;
}
