// -finput-charset and -fexec-charset. In between, all text is UTF-8.
#include "front/token.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

// Returns how many bytes could be converted.
static size_t recode(const char *from, const char *to, const char *bytes, size_t length, Text *output) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        fail_usage("there is no conversion from the character set '%s' to '%s'", from, to);
    char *next = (char *)bytes, buffer[4096];
    for (bool has_more = true; has_more;) {
        char *end = buffer;
        size_t room = sizeof buffer;
        has_more = iconv(converter, &next, &length, &end, &room) == (size_t)-1 && errno == E2BIG;
        text_append(output, buffer, (size_t)(end - buffer));
    }
    iconv_close(converter);
    return (size_t)(next - bytes);
}

const char *decode_source(Front *front, const char *path, const char *bytes, size_t *length) {
    Text text = {0};
    bool is_whole = recode(front->options->input_charset, "UTF-8", bytes, *length, &text) == *length;
    const char *decoded = arena_string(&front->arena, text.length ? text.data : "", *length = text.length);
    text_free(&text);
    if (is_whole)
        return decoded;
    uint32_t line = 1;
    for (size_t i = 0; i < *length; i++)
        line += decoded[i] == '\n';
    fatal_at(front, (Position){&(Source){.name = path}, .line = line}, "this line is not in %s",
             front->options->input_charset);
}

void encode_for_execution(Front *front, Position position, Text *units, size_t start) {
    size_t length = units->length - start;
    const char *character = arena_string(&front->arena, units->data + start, length);
    units->length = start;
    if (recode("UTF-8", front->options->execution_charset, character, length, units) != length)
        error_at(front, position, "'%s' has no code in %s", character, front->options->execution_charset);
}

// The C library, and what hunch knows of its functions, take that for granted.
bool extends_ascii(const char *charset) {
    static const char SAMPLE[] = "az09%\n";
    Text text = {0};
    recode("UTF-8", charset, SAMPLE, strlen(SAMPLE), &text);
    bool is_same = text.length == strlen(SAMPLE) && !memcmp(text.data, SAMPLE, text.length);
    text_free(&text);
    return is_same;
}
