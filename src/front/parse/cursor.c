// The parser's view of the token stream, its nesting limit, and its recovery from errors.
#include "parser.h"

#include <string.h>

void register_keywords(Front *front) {
    static const struct {
        const char *spelling;
        int keyword;
    } SPELLINGS[] = {
#define X(name, spelling) {spelling, KEYWORD_##name},
        KEYWORDS(X)
#undef X
            {"__signed", KEYWORD_SIGNED},
        {"__signed__", KEYWORD_SIGNED},
        {"__const", KEYWORD_CONST},
        {"__const__", KEYWORD_CONST},
        {"__volatile", KEYWORD_VOLATILE},
        {"__volatile__", KEYWORD_VOLATILE},
        {"__restrict__", KEYWORD_RESTRICT},
        {"__inline__", KEYWORD_INLINE},
        {"__typeof", KEYWORD_TYPEOF},
        {"__attribute", KEYWORD_ATTRIBUTE},
        {"__asm", KEYWORD_ASM},
        {"__alignof", KEYWORD_ALIGNOF},
        {"__alignof__", KEYWORD_ALIGNOF},
        {"__thread", KEYWORD_THREAD_LOCAL},
        {"__complex__", KEYWORD_COMPLEX},
        {"__complex", KEYWORD_COMPLEX},
        {"__real", KEYWORD_REAL},
        {"__imag", KEYWORD_IMAGINARY},
        {"__FUNCTION__", KEYWORD_FUNCTION_NAME},
        {"__PRETTY_FUNCTION__", KEYWORD_FUNCTION_NAME},
        {"asm", KEYWORD_ASM},
        {"typeof", KEYWORD_TYPEOF},
        {"inline", KEYWORD_INLINE},
        {"restrict", KEYWORD_RESTRICT}};
    bool is_gnu = !front->options->is_strict && !front->options->no_gnu_keywords,
         is_c99 = front->options->standard >= 1999;
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        int keyword = SPELLINGS[i].keyword;
        bool is_on =
            *SPELLINGS[i].spelling == '_' || (keyword == KEYWORD_ASM || keyword == KEYWORD_TYPEOF ? is_gnu
                                              : keyword == KEYWORD_INLINE                         ? is_gnu || is_c99
                                                                          : keyword != KEYWORD_RESTRICT || is_c99);
        if (is_on)
            intern(front, SPELLINGS[i].spelling, strlen(SPELLINGS[i].spelling))->keyword = keyword;
    }
}

static void report_stray(Front *front, const Token *token) {
    unsigned char first = (unsigned char)*token->text;
    if (first == '"' || first == '\'')
        error_at(front, token->position, "missing closing %c", first);
    else if (first < ' ' || (first > '~' && token->length == 1))
        error_at(front, token->position, "stray byte 0x%02X in the program", first);
    else
        error_at(front, token->position, "stray '%s' in the program", token_text(front, token));
}

static Token read_from_preprocessor(Parser *parser) {
    for (;;) {
        Token token = next_token(parser->front);
        if (token.name && token.name->keyword)
            token.kind = (uint16_t)token.name->keyword;
        // With a short wchar_t, L"" differs from u"" only in its spelling, which no longer matters.
        if (parser->front->options->short_wchar && (token.kind == TOKEN_STRING || token.kind == TOKEN_CHARACTER) &&
            *token.text == 'L')
            token.text = arena_format(parser->arena, "u%.*s", (int)token.length - 1, token.text + 1);
        if (token.kind == TOKEN_PRAGMA)
            handle_pragma(parser, &token);
        else if (token.kind == TOKEN_OTHER || token.kind == '#' || token.kind == TOKEN_PASTE)
            report_stray(parser->front, &token);
        else
            return token;
    }
}

// Two left brackets in a row can only start attributes, so they are one token here.
static Token read_token(Parser *parser) {
    if (parser->replay)
        return parser->replay < parser->replay_end ? *parser->replay++
                                                   : (Token){TOKEN_END, .position = parser->previous_end};
    Token token = parser->has_after_bracket ? parser->after_bracket : read_from_preprocessor(parser);
    parser->has_after_bracket =
        token.kind == '[' && (parser->after_bracket = read_from_preprocessor(parser)).kind != '[';
    if (token.kind == '[' && !parser->has_after_bracket)
        return (Token){KEYWORD_ATTRIBUTE, .length = 2, .text = "[[", .position = token.position};
    return token;
}

void advance(Parser *parser) {
    const Token *left = &parser->token;
    parser->brace_depth += (left->kind == '{') - (left->kind == '}');
    parser->parenthesis_depth += (left->kind == '(') - (left->kind == ')');
    parser->previous_end = left->position;
    parser->previous_end.column += left->position.expansion ? 0 : left->length;
    parser->tokens_read++;
    if (parser->function && parser->front->options->keeps_words)
        log_token(parser->unit, left);
    parser->token = parser->has_ahead ? parser->ahead : read_token(parser);
    parser->has_ahead = false;
    if (parser->function && parser->front->options->describes_source &&
        parser->token.position.source != parser->previous_end.source)
        note_change_of_source(parser);
    parser->front->earlier_warnings = parser->token_warnings;
    parser->token_warnings = parser->front->latest_warnings;
}

const Token *peek(Parser *parser) {
    if (!parser->has_ahead)
        parser->ahead = read_token(parser);
    parser->has_ahead = true;
    return &parser->ahead;
}

bool accept(Parser *parser, int kind) {
    if (!at(parser, kind))
        return false;
    advance(parser);
    return true;
}

void reject_token(Parser *parser, const char *wanted) {
    if (at(parser, TOKEN_END))
        fatal_at(parser->front, parser->previous_end, "expected %s at the end of the file", wanted);

    reject(parser->front, parser->token.position, "expected %s before '%.*s'", wanted,
           (int)MINIMUM(parser->token.length, 40), parser->token.text);
}

void expect(Parser *parser, int kind) {
    if (accept(parser, kind))
        return;
    // A semicolon that is missing at the end of a line is reported there, and parsing goes on as if it stood there.
    if (kind == ';' && (parser->token.position.line != parser->previous_end.line || at(parser, '}')))
        error_at(parser->front, parser->previous_end, "expected ';'");
    else
        reject_token(parser, arena_format(parser->arena, "'%s'", token_kind_spelling(parser->front, kind)));
}

Name *expect_identifier(Parser *parser) {
    Name *name = parser->token.name;
    if (!accept(parser, TOKEN_IDENTIFIER))
        reject_token(parser, "a name");
    return name;
}

void enter_nesting(Parser *parser) {
    if (++parser->at.nesting > DEEPEST_NESTING)
        fatal_at(parser->front, parser->token.position, "nested more than %d levels deep", DEEPEST_NESTING);
}

static void skip_to_boundary(Parser *parser, long braces, long parentheses, bool is_for_loop) {
    while (!at(parser, TOKEN_END) && !(at(parser, '}') && parser->brace_depth <= braces && parser->function)) {
        bool closes = at(parser, '}') && parser->brace_depth <= braces + 1;
        bool ends = at(parser, ';') && parser->brace_depth <= braces &&
                    !(is_for_loop && parser->parenthesis_depth > parentheses);
        advance(parser);
        bool goes_on = at(parser, ';') || at(parser, ',') || at(parser, ')') || at(parser, KEYWORD_ELSE);
        if ((ends && !at(parser, KEYWORD_ELSE)) || (closes && !goes_on))
            return;
    }
}

Statement *parse_or_recover(Parser *parser, Statement *(*parse)(Parser *)) {
    const Surroundings surroundings = parser->at;
    const long braces = parser->brace_depth, parentheses = parser->parenthesis_depth;
    const bool is_for_loop = at(parser, KEYWORD_FOR);
    FunctionBody *const function = parser->function;
    jmp_buf recovery, *const outer = parser->front->recovery;
    parser->front->recovery = &recovery;
    if (!setjmp(recovery)) {
        Statement *statement = parse(parser);
        parser->front->recovery = outer;
        return statement;
    }
    parser->front->recovery = outer;
    while (parser->at.scope_depth > surroundings.scope_depth)
        leave_scope(parser);
    parser->at = surroundings;
    parser->function = function;
    parser->pending_sizes = NULL;
    skip_to_boundary(parser, braces, parentheses, is_for_loop);
    return NULL;
}
