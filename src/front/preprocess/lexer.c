// Translation phases 1 to 3: bytes to preprocessing tokens.
#include "front/token.h"

#include <string.h>

static const struct {
    const char *spelling;
    int kind;
} PUNCTUATORS[] = {
#define X(name, spelling) {spelling, TOKEN_##name},
    LONG_PUNCTUATORS(X)
#undef X
        {"%:%:", TOKEN_PASTE},
    {"%:", '#'},
    {"<:", '['},
    {":>", ']'},
    {"<%", '{'},
    {"%>", '}'}};
enum { DIGRAPH_COUNT = 6 }; // they come last

Name *intern(Front *front, const char *text, size_t length) {
    void **place = map_place(&front->arena, &front->names, text, length);
    if (!*place) {
        Name *name = *place = NEW(&front->arena, Name);
        name->text = arena_string(&front->arena, text, length);
        PUSH(&front->arena, front->all_names, name);
    }
    return *place;
}

static size_t newline_length(const char *next, const char *end) {
    return next == end ? 0 : *next == '\r' ? 1U + (next + 1 < end && next[1] == '\n') : *next == '\n';
}

SourceText *prepare_text(Front *front, const char *bytes, size_t length) {
    static const char TRIGRAPHS[] = "=(/)'<!>-", MEANINGS[] = "#[\\]^{|}~";
    SourceText *result = NEW(&front->arena, SourceText);
    char *text = arena_allocate(&front->arena, length + 2), *output = text;
    const char *next = bytes, *end = bytes + length;
    if (length >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3))
        next += 3;
    if (length && end[-1] == '\x1A') // the end-of-file mark of DOS editors
        end--;
    // Most files have only a few of the bytes that these phases change.
    bool is_plain = length && !memchr(next, '\r', length - (size_t)(next - bytes)) &&
                    !((front->options->is_strict || front->options->has_trigraphs) && memmem(bytes, length, "??", 2));
    while (next < end) {
        if (is_plain && *next != '\\') {
            const char *stop = memchr(next, '\\', (size_t)(end - next));
            size_t run = (size_t)((stop ? stop : end) - next);
            output = mempcpy(output, next, run);
            next += run;
            continue;
        }
        if (*next == '\r') {
            next += newline_length(next, end);
            *output++ = '\n';
            continue;
        }
        char character = *next++;
        if (character == '?' && (front->options->is_strict || front->options->has_trigraphs) && end - next >= 2 &&
            *next == '?' && next[1] && strchr(TRIGRAPHS, next[1])) {
            character = MEANINGS[strchr(TRIGRAPHS, next[1]) - TRIGRAPHS];
            next += 2;
        }
        if (character == '\\') {
            const char *after = next;
            while (after < end && (*after == ' ' || *after == '\t'))
                after++;
            if (newline_length(after, end)) {
                next = after + newline_length(after, end);
                PUSH(&front->arena, result->splices, (size_t)(output - text));
                continue;
            }
        }
        *output++ = character;
    }
    result->text = text;
    result->length = (size_t)(output - text);
    return result;
}

Lexer start_lexer(Front *front, const SourceText *input, const Source *source) {
    return (Lexer){front, input, input->text, input->text, source, .line = 1, .at_line_start = true};
}

static Position current_position(Lexer *lexer) {
    const SourceText *input = lexer->input;
    for (; lexer->splices_passed < input->splices.count &&
           input->text + input->splices.items[lexer->splices_passed] <= lexer->next;
         lexer->splices_passed++) {
        lexer->line++;
        lexer->line_start = input->text + input->splices.items[lexer->splices_passed];
    }
    return (Position){lexer->source, lexer->line, (uint32_t)(lexer->next - lexer->line_start) + 1, NULL};
}

static void pass_newline(Lexer *lexer) {
    lexer->line = current_position(lexer).line + 1;
    lexer->line_start = ++lexer->next;
}

static bool at_end(const Lexer *lexer) { return lexer->next >= lexer->input->text + lexer->input->length; }

static void skip_block_comment(Lexer *lexer, Position start) {
    for (lexer->next += 2; lexer->next[0] != '*' || lexer->next[1] != '/';) {
        if (at_end(lexer))
            fatal_at(lexer->front, start, "unterminated comment");
        if (*lexer->next == '\n')
            pass_newline(lexer);
        else
            lexer->next += 1 + strcspn(lexer->next + 1, "*\n");
    }
    lexer->next += 2;
}

static void skip_comment(Lexer *lexer) {
    Front *front = lexer->front;
    Position start = current_position(lexer);
    const char *text = lexer->next;
    if (text[1] == '*')
        skip_block_comment(lexer, start);
    while (text[1] == '/' && *lexer->next != '\n' && !at_end(lexer))
        lexer->next++;
    if (front->warnings.is_on[WARNING_FALLTHROUGH] && !start.source->is_system) {
        const char *comment = arena_string(&front->arena, text, (size_t)(lexer->next - text));
        if (front->any_comment_excuses || (strcasestr(comment, "fall") && strcasestr(comment, "thr")))
            front->fallthrough_comment = current_position(lexer);
    }
    if (front->options->keeps_comments && front->job->output == FRONT_PREPROCESSED && !lexer->in_directive &&
        !lexer->is_skipping && !lexer->source->is_muted)
        PUSH(&front->arena, front->asides,
             ((Aside){start, arena_string(&front->arena, text, (size_t)(lexer->next - text))}));
}

static bool is_strict_before(const FrontOptions *options, int year) {
    return options->is_strict && options->standard < year;
}

// C89 has no // comments. As in GCC, they count all the same wherever // can be nothing else.
static bool starts_comment(const Lexer *lexer) {
    const char *next = lexer->next;
    if (next[1] != '/')
        return next[1] == '*';
    bool may_be_division = next[2] == '*' || lexer->in_directive || lexer->is_skipping;
    return !(may_be_division && is_strict_before(lexer->front->options, 1999) && !lexer->source->is_system);
}

static bool skip_space(Lexer *lexer) {
    for (const char *start = lexer->next;;) {
        char character = *lexer->next;
        if (character == ' ' || character == '\t' || character == '\f' || character == '\v') {
            lexer->next++;
        } else if (character == '\n' && !lexer->in_directive) {
            pass_newline(lexer);
            lexer->at_line_start = true;
        } else if (character == '/' && starts_comment(lexer)) {
            skip_comment(lexer);
        } else {
            return lexer->next != start;
        }
    }
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static size_t count_hexadecimal(const char *text, size_t most) {
    size_t count = 0;
    while (count < most && text[count] && strchr("0123456789abcdefABCDEF", text[count]))
        count++;
    return count;
}

static bool is_word_byte(char character) {
    return ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') || character == '_' || is_digit(character);
}

// The bytes of one character of an identifier, or 0. Of Unicode, spaces and punctuation are kept out.
static size_t identifier_character(const char *text, bool has_dollars) {
    unsigned char first = (unsigned char)*text;
    if (first < 0x80 && first != '\\')
        return is_word_byte(*text) || (first == '$' && has_dollars);
    if (first == '\\') {
        size_t digits = text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
        return digits && count_hexadecimal(text + 2, digits) == digits ? digits + 2 : 0;
    }
    size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC2 ? 2 : 0;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return starts_with(text, "\xC2\xA0") || starts_with(text, "\xE2\x80") ? 0 : length;
}

// A name spelled with \u is the same as one spelled in UTF-8.
static Name *intern_identifier(Front *front, const Token *token) {
    if (!memchr(token->text, '\\', token->length))
        return intern(front, token->text, token->length);
    Token quoted = *token;
    quoted.text = arena_format(&front->arena, "\"%.*s\"", (int)token->length, token->text);
    quoted.length += 2;
    Text decoded = {0};
    read_string(front, &quoted, ENCODING_UTF8, &decoded);
    Name *name = intern(front, decoded.data, decoded.length);
    text_free(&decoded);
    return name;
}

static const char *scan_number(const char *next, bool has_dollars, const FrontOptions *options) {
    bool is_c23 = options->standard > 2017;
    const char *exponents = is_strict_before(options, 1999) ? "eE" : "eEpP";
    for (size_t length;; next += length) {
        bool separates_digits = is_c23 && *next == '\'' && identifier_character(next + 1, false);
        if (!(length = *next == '.' || separates_digits ? 1 : identifier_character(next, has_dollars)))
            break;
        if (strchr(exponents, *next) && (next[1] == '+' || next[1] == '-'))
            length = 2;
    }
    return next;
}

// The end of the literal, or NULL if the line ends first.
static const char *scan_literal(const char *next) {
    char quote = *next++;
    for (; *next != quote; next += *next == '\\' && next[1] && next[1] != '\n' ? 2 : 1)
        if (*next == '\n' || !*next)
            return NULL;
    return next + 1;
}

static const char *scan_token(const char *start, bool has_dollars, const FrontOptions *options, uint16_t *kind) {
    bool is_c23 = options->standard > 2017;
    const char *next = start,
               *quote = start + (*start == 'u' && (starts_with(start, "u8\"") || (is_c23 && starts_with(start, "u8'")))
                                     ? 2
                                     : *start == 'L' || (*start | 0x20) == 'u');
    if ((*quote == '"' || *quote == '\'') && scan_literal(quote)) {
        *kind = *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
        return scan_literal(quote);
    }
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        *kind = TOKEN_NUMBER;
        return scan_number(start, has_dollars, options);
    }
    while (is_word_byte(*next))
        next++;
    for (size_t length; (length = identifier_character(next, has_dollars));)
        next += length;
    *kind = next != start                                           ? TOKEN_IDENTIFIER
            : *start && strchr("[](){}.&*+-~!/%<>^|?:;=,#", *start) ? (uint16_t)*start
                                                                    : TOKEN_OTHER;
    if (*kind == TOKEN_IDENTIFIER)
        return next;
    bool may_be_long = start[1] && strchr(".<>+-=&|#:%", start[1]);
    size_t count = COUNT_OF(PUNCTUATORS) - (is_strict_before(options, 1994) ? DIGRAPH_COUNT : 0);
    for (size_t i = 0; may_be_long && i < count; i++) {
        if (*start == *PUNCTUATORS[i].spelling && starts_with(start, PUNCTUATORS[i].spelling)) {
            *kind = (uint16_t)PUNCTUATORS[i].kind;
            return start + strlen(PUNCTUATORS[i].spelling);
        }
    }
    for (next = start + 1; *start & 0x80 && (*next & 0xC0) == 0x80;)
        next++;
    return next;
}

Token lex(Lexer *lexer) {
    Token token = {.follows_space = skip_space(lexer)};
    token.starts_line = lexer->at_line_start;
    token.position = current_position(lexer);
    token.text = lexer->next;
    if (at_end(lexer) || *lexer->next == '\n')
        return token;
    lexer->at_line_start = false;
    // In assembly, the $ of an immediate operand is no part of the macro's name that follows it.
    bool has_dollars = !lexer->front->job->is_assembly && !lexer->front->options->no_dollars;
    lexer->next = scan_token(token.text, has_dollars, lexer->front->options, &token.kind);
    token.length = (uint32_t)(lexer->next - token.text);
    if (token.kind == TOKEN_IDENTIFIER && !lexer->is_skipping)
        token.name = intern_identifier(lexer->front, &token);
    if (token.name && token.name->is_poisoned)
        error_at(lexer->front, token.position, "'%s' is poisoned by #pragma GCC poison", token.name->text);
    return token;
}

bool lex_header_name(Lexer *lexer, Token *token) {
    skip_space(lexer);
    size_t length = strcspn(lexer->next, ">\n");
    if (*lexer->next != '<' || lexer->next[length] != '>')
        return false;
    *token =
        (Token){TOKEN_OTHER, .length = (uint32_t)length + 1, .text = lexer->next, .position = current_position(lexer)};
    lexer->next += token->length;
    return true;
}

const char *token_kind_spelling(Front *front, int kind) {
    static const char *const SPELLINGS[] = {
#define X(name, spelling) spelling,
        LONG_PUNCTUATORS(X) KEYWORDS(X)
#undef X
    };
    return kind >= TOKEN_ELLIPSIS ? SPELLINGS[kind - TOKEN_ELLIPSIS] : arena_format(&front->arena, "%c", kind);
}

const char *token_text(Front *front, const Token *token) {
    return arena_string(&front->arena, token->text, token->length);
}
