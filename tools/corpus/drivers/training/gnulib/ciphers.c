// Encrypts and decrypts a file in records, each under its own key.
#include "support.h"
#include <arcfour.h>
#include <arctwo.h>
#include <rijndael-api-fst.h>

enum { RECORD = 2048 };

int main(int count, char **arguments) {
    size_t length;
    char *bytes = load_file(arguments[1], &length), sealed[RECORD + 16], opened[RECORD + 16], key[65];
    for (size_t at = 0; at + RECORD <= length; at += RECORD) {
        for (int i = 0; i < 64; i++)
            key[i] = "0123456789abcdef"[pick(16)];
        rijndaelKeyInstance forward, backward;
        rijndaelCipherInstance cipher;
        rijndaelMakeKey(&forward, RIJNDAEL_DIR_ENCRYPT, at % 3 ? 128 : 256, key);
        rijndaelMakeKey(&backward, RIJNDAEL_DIR_DECRYPT, at % 3 ? 128 : 256, key);
        rijndaelCipherInit(&cipher, RIJNDAEL_MODE_CBC, key);
        absorb(rijndaelBlockEncrypt(&cipher, &forward, bytes + at, RECORD * 8, sealed));
        absorb(rijndaelBlockDecrypt(&cipher, &backward, sealed, RECORD * 8, opened));
        arcfour_context stream;
        arcfour_setkey(&stream, key, 16);
        arcfour_stream(&stream, opened, sealed, RECORD);
        arctwo_context block;
        arctwo_setkey(&block, 16, key);
        arctwo_encrypt(&block, sealed, opened, RECORD);
        arctwo_decrypt(&block, opened, sealed, RECORD);
        absorb_bytes(sealed, RECORD);
    }
    return print_checksum();
}
