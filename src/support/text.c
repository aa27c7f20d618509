// Growing text, and small string helpers.
#include "support/support.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static void reserve(Text *text, size_t more) {
    if (text->length + more < text->capacity)
        return;
    text->capacity = (text->length + more) * 2 + 64;
    char *data = realloc(text->data, text->capacity);
    if (!data)
        fail_out_of_memory();
    text->data = data;
}

void text_append(Text *text, const void *bytes, size_t length) {
    reserve(text, length);
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) { text_append(text, string, strlen(string)); }

void text_format(Text *text, const char *format, ...) {
    for (size_t length = 64;;) {
        reserve(text, length);
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->length += length;
            return;
        }
    }
}

void text_add_quoted(Text *text, const void *bytes, size_t length) {
    text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        char escape[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)), (char)('0' + (byte & 7))};
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            text_append(text, escape, sizeof escape);
        else
            text_append(text, &byte, 1);
    }
    text_add(text, "\"");
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

bool starts_with(const char *string, const char *prefix) {
    for (; *prefix && *prefix == *string; string++)
        prefix++;
    return !*prefix;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcmp(string + length - suffix_length, suffix);
}

bool is_among(const char *word, const char *list) {
    for (const char *next = list; *next; next += *next == ' ') {
        const char *rest = word;
        for (; *next == *rest && *next && *next != ' ' && *next != '*'; rest++)
            next++;
        if (rest != word && (*next == '*' || (!*rest && (!*next || *next == ' '))))
            return true;
        while (*next && *next != ' ')
            next++;
    }
    return false;
}

const char *last_among(const Strings *words, const char *list) {
    for (size_t i = words->count; i-- > 0;)
        if (is_among(words->items[i], list))
            return words->items[i];
    return "";
}

Strings split_string(Arena *arena, const char *string, const char *separators) {
    Strings pieces = {0};
    while (*(string += strspn(string, separators))) {
        size_t length = strcspn(string, separators);
        PUSH(arena, pieces, arena_string(arena, string, length));
        string += length;
    }
    return pieces;
}

Strings split_words(Arena *arena, const char *command) {
    Strings words = {0};
    char *output = arena_allocate(arena, strlen(command) + 1);
    while (*(command += strspn(command, " \t\r\n\f\v"))) {
        PUSH(arena, words, output);
        for (char quote = 0; *command && (quote || !isspace((unsigned char)*command)); command++) {
            if (*command == '\\' && command[1])
                *output++ = *++command;
            else if (*command == quote)
                quote = 0;
            else if (!quote && (*command == '"' || *command == '\''))
                quote = *command;
            else
                *output++ = *command;
        }
        *output++ = '\0';
    }
    return words;
}

char *valid_utf8(Arena *arena, const char *string) {
    static const char REPLACEMENT[] = "\xEF\xBF\xBD";
    size_t left = strlen(string), room = left * 3;
    char *result = arena_allocate(arena, room + 1), *output = result, *input = (char *)string;
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    while (iconv(converter, &input, &left, &output, &room) == (size_t)-1 && errno != EBADF) {
        output = stpcpy(output, REPLACEMENT);
        room -= strlen(REPLACEMENT);
        input++;
        left--;
    }
    iconv_close(converter);
    return result;
}
