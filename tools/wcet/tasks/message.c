// Cuts a JSON command into tokens, with jsmn.
#define JSMN_STATIC
#include <jsmn.h>
#include "harness.h"

static char text[96];
static jsmntok_t tokens[16];

static void sense(void) {
    snprintf(text, sizeof text, "{\"speed\": %d, \"mode\": \"run\", \"limits\": [%d, %d]}", noise(0, 9999), noise(-99, 0), noise(0, 99));
}

uint32_t task(void) {
    jsmn_parser parser;
    jsmn_init(&parser);
    return jsmn_parse(&parser, text, sizeof text, tokens, 16);
}
