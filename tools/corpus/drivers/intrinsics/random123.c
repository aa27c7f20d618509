// Draws random numbers from the generators that are built on AES-NI: random123 KEYS
#include "../driver.h"
#include <Random123/aes.h>
#include <Random123/ars.h>

enum { DRAWS = 256 };

int main(int count, char **arguments) {
    require(count == 2, "random123 KEYS");
    static aesni4x32_ctr_t drawn[2][DRAWS];
    for (uint32_t seed = atoi(arguments[1]); seed > 0; seed--) {
        aesni4x32_ctr_t key = {{seed, 1, 2, 3}};
        aesni4x32_key_t expanded = aesni4x32keyinit(key);
        for (uint32_t i = 0; i < DRAWS; i++)
            drawn[0][i] = aesni4x32(((aesni4x32_ctr_t){{i, seed}}), expanded);
        for (uint32_t i = 0; i < DRAWS; i++)
            drawn[1][i] = ars4x32(drawn[0][i], key);
        absorb_bytes(drawn[1], sizeof drawn[1]);
    }
    return print_checksum();
}
