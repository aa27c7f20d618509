// Tokenizes JSON documents: jsmn ROUNDS FILE...
#define JSMN_PARENT_LINKS
#include "../driver.h"
#include <jsmn.h>

int main(int count, char **arguments) {
    static jsmntok_t tokens[100000];
    for (int i = 2; i < count; i++) {
        size_t length;
        char *text = load_file(arguments[i], &length);
        for (int round = atoi(arguments[1]); round > 0; round--) {
            jsmn_parser parser;
            jsmn_init(&parser);
            int found = jsmn_parse(&parser, text, length, tokens, LENGTH_OF(tokens));
            require(found > 0, arguments[i]);
            for (int token = 0; token < found; token++)
                absorb(tokens[token].type + tokens[token].end + tokens[token].size);
        }
    }
    return print_checksum();
}
