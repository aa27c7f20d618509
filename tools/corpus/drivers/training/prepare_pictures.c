// Writes a PNG picture in the other formats that the drivers read: prepare_pictures PNG STEM
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "pictures.h"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

static const char *named(const char *stem, const char *extension) {
    static char path[4096];
    snprintf(path, sizeof path, "%s.%s", stem, extension);
    return path;
}

int main(int count, char **arguments) {
    require(count == 3, "prepare_pictures PNG STEM");
    int width, height, channels;
    const char *stem = arguments[2];
    const unsigned char *tile = stbi_load(arguments[1], &width, &height, &channels, 4);
    require(tile && width <= SIDE && height <= SIDE, arguments[1]);
    static unsigned char pixels[PICTURE_BYTES];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            memcpy(pixels + 4 * (y * SIDE + x), tile + 4 * (y % height * width + x % width), 4);
    FILE *raw = fopen(named(stem, "rgba"), "wb");
    require(raw && fwrite(pixels, PICTURE_BYTES, 1, raw) == 1 && fclose(raw) == 0, "raw");
    require(stbi_write_jpg(named(stem, "jpg"), SIDE, SIDE, 4, pixels, 85), "JPEG");
    require(stbi_write_jpg(named(stem, "fine.jpg"), SIDE, SIDE, 4, pixels, 96), "JPEG");
    require(stbi_write_bmp(named(stem, "bmp"), SIDE, SIDE, 4, pixels), "BMP");
    require(stbi_write_tga(named(stem, "tga"), SIDE, SIDE, 4, pixels), "TGA");
}
