// Hashes passphrases by the method that -DMETHOD names: xcrypt SETTING COUNT WORDS
#include "method.h"
#include <crypt-port.h>
#include <util-base64.c>
#include <util-gensalt-sha.c>
#include <util-xstrcpy.c>

#include "../driver.h"

int main(int count, char **arguments) {
    require(count == 4, "xcrypt SETTING COUNT WORDS");
    static _Alignas(16) unsigned char scratch[ALG_SPECIFIC_SIZE];
    Pieces words = load_words(arguments[3]);
    for (int i = atoi(arguments[2]); i > 0; i--) {
        char phrase[64], hash[CRYPT_OUTPUT_SIZE] = "*";
        int length = snprintf(phrase, sizeof phrase, "%.40s%d", words.items[pick(words.count)], i % 100);
        METHOD(phrase, length, arguments[1], strlen(arguments[1]), (uint8_t *)hash, sizeof hash, scratch,
               sizeof scratch);
        require(hash[0] != '*', arguments[1]);
        absorb_string(hash);
    }
    return print_checksum();
}
