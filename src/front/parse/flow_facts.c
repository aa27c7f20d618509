// The pragmas that state flow facts: loopbound, recursion, marker and flowrestriction.
#include "parser.h"

#include <string.h>

static Tokens lex_fact(Parser *parser, const Token *pragma) {
    SourceText input = {pragma->text, .length = strlen(pragma->text)};
    Lexer lexer = start_lexer(parser->front, &input, pragma->position.source);
    Tokens tokens = {0};
    for (Token token; (token = lex(&lexer)).kind != TOKEN_END;) {
        token.position = pragma->position;
        token.kind = token.name && token.name->keyword ? (uint16_t)token.name->keyword : token.kind;
        PUSH(parser->arena, tokens, token);
    }
    return tokens;
}

static bool accept_word(Parser *parser, const char *word) {
    return at(parser, TOKEN_IDENTIFIER) && !strcmp(parser->token.name->text, word) && accept(parser, TOKEN_IDENTIFIER);
}

static bool accept_count(Parser *parser, const char *word, uint64_t *count) {
    if (!accept_word(parser, word) || at(parser, TOKEN_END))
        return false;
    Int128 value = parse_integer_constant(parser);
    *count = (uint64_t)value;
    return value >= 0 && value < UINT64_MAX;
}

// loopbound: "loopbound" "min" constant "max" constant
// recursion: "recursion" "depth" constant
static Statement *parse_counts(Parser *parser) {
    Statement *counts = NEW(parser->arena, Statement);
    bool is_read = accept_word(parser, "loopbound")
                       ? accept_count(parser, "min", &counts->minimum) && accept_count(parser, "max", &counts->maximum)
                       : accept_word(parser, "recursion") && accept_count(parser, "depth", &counts->maximum);
    return is_read && at(parser, TOKEN_END) ? counts : NULL;
}

// The counts are constant expressions, so the parser reads the pragma's tokens in place of the file's for a moment.
static bool read_counts(Parser *parser, const Token *pragma, Statement *fact) {
    Tokens tokens = lex_fact(parser, pragma);
    const Parser outer = *parser;
    parser->replay = tokens.items;
    parser->replay_end = END(tokens);
    parser->has_ahead = false;
    parser->token = (Token){.position = pragma->position};
    advance(parser);
    const Statement *counts = parse_or_recover(parser, parse_counts);
    parser->replay = outer.replay;
    parser->replay_end = outer.replay_end;
    parser->token = outer.token;
    parser->ahead = outer.ahead;
    parser->has_ahead = outer.has_ahead;
    parser->previous_end = outer.previous_end;
    parser->brace_depth = outer.brace_depth;
    parser->parenthesis_depth = outer.parenthesis_depth;
    fact->minimum = counts ? counts->minimum : 0;
    fact->maximum = counts ? counts->maximum : 0;
    return counts;
}

void read_loop_bound(Parser *parser, const Token *pragma, Statement *loop) {
    if (!read_counts(parser, pragma, loop) || loop->minimum > loop->maximum)
        error_at(parser->front, pragma->position,
                 "expected 'loopbound min N max M', with whole numbers and N at most M");
    loop->loop_number = ++parser->bounded_loops;
}

static bool is_at_loop(const Parser *parser) {
    return at(parser, KEYWORD_FOR) || at(parser, KEYWORD_WHILE) || at(parser, KEYWORD_DO);
}

static void take_loop_bound(Parser *parser, const Token *pragma, Statement *loop) {
    if (!is_at_loop(parser))
        error_at(parser->front, pragma->position, "a loopbound must stand just before its loop");
    else if (loop->loop_number)
        error_at(parser->front, pragma->position, "this loop has a loopbound already");
    read_loop_bound(parser, pragma, loop);
}

// A depth travels as a restriction that has a maximum.
static Statement *read_fact(Parser *parser, const Token *pragma) {
    Strings words = split_string(parser->arena, pragma->text, " \t");
    Statement *fact = new_statement(parser, STATEMENT_FACT, pragma->position);
    fact->fact = strcmp(words.items[0], "marker") ? FACT_RESTRICTION : FACT_MARKER;
    if (!strcmp(words.items[0], "recursion") && (!read_counts(parser, pragma, fact) || !fact->maximum))
        error_at(parser->front, pragma->position, "expected 'recursion depth N', with N at least 1");
    if (words.count < 2 || (fact->fact == FACT_MARKER && words.count > 2))
        error_at(parser->front, pragma->position, "expected 'marker NAME' or 'flowrestriction A*X <= B*Y'");
    const char *rest = strstr(pragma->text, words.items[0]) + strlen(words.items[0]);
    fact->text = fact->fact == FACT_MARKER ? LAST(words) : rest + strspn(rest, " \t");
    return fact;
}

Statement *take_flow_facts(Parser *parser, Statement *statement) {
    Statement *facts = NULL, **tail = &facts;
    for (size_t i = 0; i < parser->flow_facts.count; i++) {
        const Token *pragma = &parser->flow_facts.items[i];
        if (starts_with(pragma->text + strspn(pragma->text, " \t"), "loopbound"))
            take_loop_bound(parser, pragma, statement);
        else
            tail = &(*tail = read_fact(parser, pragma))->next;
    }
    parser->flow_facts.count = 0;
    Tokens filed = take_filed_facts(parser);
    for (size_t i = 0; i < filed.count; i++) {
        Statement *fact = *tail = read_fact(parser, &filed.items[i]);
        fact->position = parser->token.position; // its names belong to this file
        fact->minimum = FACT_OVERRIDES;
        tail = &fact->next;
    }
    if (is_at_loop(parser))
        note_loop_start(parser, statement);
    else if (at(parser, '}') && parser->brace_depth == 1)
        apply_filed_loop_bounds(parser);
    return facts;
}
