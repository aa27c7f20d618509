// The values of number, character and string tokens.
#include "front/token.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static unsigned digit_value(char digit) {
    return isdigit((unsigned char)digit)    ? (unsigned)(digit - '0')
           : isxdigit((unsigned char)digit) ? (unsigned)((digit | 0x20) - 'a' + 10)
                                            : 16;
}

static NumberLiteral read_real(Front *front, const Token *token, const char *text, bool is_hexadecimal) {
    static const struct {
        const char *suffix;
        IrType type;
    } SUFFIXES[] = {{"", IR_F64},    {"f", IR_F32},     {"l", IR_F80},    {"f32", IR_F32},
                    {"f64", IR_F64}, {"f32x", IR_F64},  {"f64x", IR_F80}, {"w", IR_F80},
                    {"f16", IR_F16}, {"f128", IR_F128}, {"q", IR_F128}};
    char *suffix;
    NumberLiteral literal = {IR_F64, .value.real = strtod(text, &suffix)};
    size_t choice = 0;
    while (choice < COUNT_OF(SUFFIXES) && strcasecmp(suffix, SUFFIXES[choice].suffix) != 0)
        choice++;
    if (choice == COUNT_OF(SUFFIXES))
        error_at(front, token->position, "invalid suffix '%s' on a floating constant", suffix);
    else if (is_hexadecimal && !strpbrk(text, "pP"))
        error_at(front, token->position, "a hexadecimal floating constant needs an exponent");
    else if ((literal.type = SUFFIXES[choice].type) == IR_F128)
        literal.value = ir_read_quad(text, NULL);
    else if (literal.type != IR_F64) // an f16 is rounded later
        literal.value.real = literal.type != IR_F80 ? strtof(text, NULL) : strtold(text, NULL);
    if (!*suffix && front->options->single_precision_constants)
        literal = (NumberLiteral){IR_F32, .value.real = strtof(text, NULL)};
    literal.suffix = choice < COUNT_OF(SUFFIXES) ? SUFFIXES[choice].suffix : "";
    if (isinf(literal.value.real))
        warn_at(front, WARNING_OTHER, token->position, "floating constant is too large for its type");
    return literal;
}

static NumberLiteral read_plain_number(Front *front, const Token *token, const char *text) {
    unsigned base = *text != '0' ? 10 : (text[1] | 0x20) == 'x' ? 16 : (text[1] | 0x20) == 'b' ? 2 : 8;
    if (base != 2 && strpbrk(text, base == 16 ? ".pP" : ".eE"))
        return read_real(front, token, text, base == 16);

    const char *digits = text + (base == 2 || base == 16 ? 2 : 0), *next = digits;
    Uint128 value = 0;
    for (; digit_value(*next) < base; next++)
        value = value > UINT64_MAX ? value : value * base + digit_value(*next);
    const char *suffix = next;
    bool is_unsigned = (*next | 0x20) == 'u';
    next += is_unsigned;
    int longs = (*next | 0x20) != 'l' ? 0 : next[1] == *next ? 2 : 1;
    next += longs;
    if (!is_unsigned && (is_unsigned = (*next | 0x20) == 'u'))
        next++;
    if (isdigit((unsigned char)*suffix))
        error_at(front, token->position, "invalid digit '%c' in %s constant", *suffix,
                 base == 8 ? "an octal" : "a binary");
    else if (*next || suffix == digits)
        error_at(front, token->position, "invalid suffix '%s' on an integer constant",
                 suffix == digits ? text + 1 : suffix);
    else if (value > UINT64_MAX)
        error_at(front, token->position, "integer constant is too large for any type");

    NumberLiteral literal = {.is_long_long = longs == 2, .value.integer = (uint64_t)value};
    for (literal.type = longs ? IR_I64 : IR_I32; literal.type < IR_I128; literal.type++)
        if ((ir_is_signed(literal.type) ? !is_unsigned : is_unsigned || base != 10) &&
            ir_wrap(literal.type, literal.value.integer) == literal.value.integer)
            return literal;
    warn_at(front, WARNING_OTHER, token->position, "integer constant is too large for 'long long'");
    return literal; // __int128, as in GCC
}

NumberLiteral read_number(Front *front, const Token *token) {
    char buffer[64], *text = token->length < sizeof buffer ? buffer : arena_allocate(&front->arena, token->length + 1);
    size_t length = 0;
    bool is_imaginary = false;
    for (const char *next = token->text; next < token->text + token->length; next++) {
        if (!is_imaginary && ((*next | 0x20) == 'i' || (*next | 0x20) == 'j'))
            is_imaginary = true;
        else if (*next != '\'') // C23's digit separator
            text[length++] = *next;
    }
    text[length] = '\0';
    NumberLiteral literal = read_plain_number(front, token, text);
    literal.is_imaginary = is_imaginary;
    return literal;
}

Encoding literal_encoding(const Token *token) {
    switch (*token->text) {
    case 'L':
        return ENCODING_WIDE;
    case 'U':
        return ENCODING_UTF32;
    case 'u':
        return token->text[1] == '8' ? ENCODING_UTF8 : ENCODING_UTF16;
    default:
        return ENCODING_PLAIN;
    }
}

unsigned encoding_width(Encoding encoding) {
    return encoding <= ENCODING_UTF8 ? 1 : encoding == ENCODING_UTF16 ? 2 : 4;
}

static void add_unit(Text *units, unsigned width, uint32_t unit) { text_append(units, &unit, width); }

// Encoded by hand: the C library's conversions depend on the locale.
static void add_code_point(Text *units, unsigned width, uint32_t code) {
    if (width == 2 && code > 0xFFFF) {
        add_unit(units, width, 0xD800 + ((code - 0x10000) >> 10));
        add_unit(units, width, 0xDC00 + (code & 0x3FF));
    } else if (width > 1 || code < 0x80) {
        add_unit(units, width, code);
    } else {
        int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        add_unit(units, width, 0xFF80U >> more | code >> 6 * more);
        while (more--)
            add_unit(units, width, 0x80 | (code >> 6 * more & 0x3F));
    }
}

static const char *read_multibyte(Front *front, const Token *token, const char *next, unsigned width, Text *units) {
    uint32_t code = (unsigned char)*next++;
    int more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
    bool is_valid = code >= 0xC2;
    for (code &= 0x3FU >> more; is_valid && more-- && (is_valid = (*next & 0xC0) == 0x80);)
        code = code << 6 | (*next++ & 0x3F);
    if (!is_valid)
        error_at(front, token->position,
                 "this literal must be written in UTF-8, or its character set named by -finput-charset=");
    add_code_point(units, width, code);
    return next;
}

static const char *read_escape(Front *front, const Token *token, const char *next, unsigned width, Text *units) {
    static const char LETTERS[] = "abfnrtveE\\'\"?", VALUES[] = "\a\b\f\n\r\t\v\033\033\\'\"?";
    char letter = *next;
    if (letter != 'x' && (letter | 0x20) != 'u' && digit_value(letter) >= 8) {
        const char *known = strchr(LETTERS, letter);
        if (!known)
            warn_at(front, WARNING_OTHER, token->position, "unknown escape sequence '\\%c'", letter);
        add_unit(units, width, (unsigned char)(known ? VALUES[known - LETTERS] : letter));
        return next + 1;
    }
    unsigned base = isdigit((unsigned char)letter) ? 8 : 16;
    size_t most = base == 8 ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : SIZE_MAX, count = 0;
    uint64_t value = 0;
    for (next += base == 16; count < most && digit_value(*next) < base; count++, next++)
        value = value > UINT32_MAX ? value : value * base + digit_value(*next);
    if ((letter | 0x20) == 'u') {
        if (count < most || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF) ||
            (value < 0xA0 && value != '$' && value != '@' && value != '`'))
            error_at(front, token->position, "invalid universal character name");
        add_code_point(units, width, (uint32_t)value);
        return next;
    }
    if (!count)
        error_at(front, token->position, "'\\x' must be followed by hexadecimal digits");
    if (value >> 8 * width)
        warn_at(front, WARNING_CONSTRAINT, token->position, "escape sequence is out of range");
    add_unit(units, width, (uint32_t)value);
    return next;
}

void read_string(Front *front, const Token *token, Encoding encoding, Text *units) {
    unsigned width = encoding_width(encoding);
    for (const char *next = strpbrk(token->text, "\"'") + 1, *end = token->text + token->length - 1; next < end;) {
        size_t start = units->length;
        bool is_recoded = encoding == ENCODING_PLAIN && front->options->execution_charset &&
                          (*next & 0x80 || (*next == '\\' && (next[1] | 0x20) == 'u'));
        if (*next == '\\')
            next = read_escape(front, token, next + 1, width, units);
        else if ((width > 1 || is_recoded) && *next & 0x80)
            next = read_multibyte(front, token, next, width, units);
        else
            add_unit(units, width, (unsigned char)*next++);
        if (is_recoded)
            encode_for_execution(front, token->position, units, start);
    }
}

NumberLiteral read_character(Front *front, const Token *token) {
    Encoding encoding = literal_encoding(token);
    size_t width = encoding_width(encoding);
    NumberLiteral literal = {.type = encoding == ENCODING_UTF16   ? IR_U16
                                     : encoding == ENCODING_UTF32 ? IR_U32
                                     : encoding == ENCODING_UTF8  ? IR_U8
                                                                  : IR_I32};
    Text units = {0};
    read_string(front, token, encoding, &units);
    size_t count = units.length / width;
    const unsigned char *bytes = (const unsigned char *)units.data;
    if (count && encoding != ENCODING_PLAIN)
        literal.value = ir_number_from_bytes(literal.type, bytes + units.length - width);
    else if (count == 1)
        literal.value = ir_number_from_bytes(front->options->char_is_unsigned ? IR_U8 : IR_I8, bytes);
    for (size_t i = 0; width == 1 && count > 1 && i < count; i++)
        literal.value.integer = ir_wrap(IR_I32, literal.value.integer * 256 + bytes[i]);
    text_free(&units);
    if (!count)
        error_at(front, token->position, "empty character constant");
    if (count > 1)
        warn_at(front, WARNING_MULTICHAR, token->position, "character constant holds more than one character");
    return literal;
}
