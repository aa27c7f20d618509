// Reads files line by line and carries out their directives.
#include "preprocessor.h"

#include <stdlib.h>
#include <string.h>

static Inclusion *current(Preprocessor *preprocessor) { return &LAST(preprocessor->inclusions); }

static bool is_word(const Token *token, const char *word) {
    return token->kind == TOKEN_IDENTIFIER && token->length == strlen(word) &&
           !memcmp(token->text, word, token->length);
}

Tokens read_rest_of_line(Preprocessor *preprocessor) {
    Tokens tokens = {0};
    for (Token token; (token = lex(&current(preprocessor)->lexer)).kind != TOKEN_END;)
        PUSH(&preprocessor->scratch, tokens, token);
    return tokens;
}

static void end_directive(Preprocessor *preprocessor, const Token *directive) {
    Tokens extra = read_rest_of_line(preprocessor);
    if (extra.count)
        warn_at(preprocessor->front, WARNING_OTHER, extra.items[0].position, "extra tokens after #%.*s",
                (int)directive->length, directive->text);
}

static Token read_macro_name(Preprocessor *preprocessor, const Token *directive) {
    Token name = lex(&current(preprocessor)->lexer);
    if (!name.name)
        error_at(preprocessor->front, name.position, "#%.*s needs a macro name", (int)directive->length,
                 directive->text);
    return name;
}

static bool test_condition(Preprocessor *preprocessor, const Token *directive) {
    if (is_word(directive, "if") || is_word(directive, "elif"))
        return evaluate_condition(preprocessor, directive->position, read_rest_of_line(preprocessor));
    Token name = read_macro_name(preprocessor, directive);
    Inclusion *inclusion = current(preprocessor);
    if (is_word(directive, "ifndef") && !inclusion->has_content)
        inclusion->guard = name.name;
    end_directive(preprocessor, directive);
    return (name.name && name.name->macro) == ends_with(token_text(preprocessor->front, directive), "ifdef");
}

static bool opens_group(const Token *directive) {
    return is_word(directive, "if") || is_word(directive, "ifdef") || is_word(directive, "ifndef");
}

static bool continues_group(const Token *directive) {
    return is_word(directive, "else") || is_word(directive, "elif") || is_word(directive, "elifdef") ||
           is_word(directive, "elifndef") || is_word(directive, "endif");
}

// Returns the name of the directive that ends the group, or TOKEN_END.
static Token skip_group(Lexer *lexer) {
    Token token;
    lexer->is_skipping = true;
    for (size_t depth = 0;;) {
        lexer->in_directive = false;
        do
            token = lex(lexer);
        while (token.kind != TOKEN_END && !(token.kind == '#' && token.starts_line));
        if (token.kind == TOKEN_END)
            break;
        lexer->in_directive = true;
        token = lex(lexer);
        if (!depth && continues_group(&token))
            break;
        depth += opens_group(&token);
        depth -= is_word(&token, "endif");
    }
    lexer->is_skipping = false;
    return token;
}

static void run_conditional(Preprocessor *preprocessor, Token directive) {
    Front *front = preprocessor->front;
    for (; directive.kind != TOKEN_END; directive = skip_group(&current(preprocessor)->lexer)) {
        size_t open_here = preprocessor->conditions.count - current(preprocessor)->outer_conditions;
        if (opens_group(&directive)) {
            PUSH(&front->arena, preprocessor->conditions, ((Condition){.position = directive.position}));
        } else if (!open_here) {
            error_at(front, directive.position, "#%s without #if", token_text(front, &directive));
            return;
        } else if (is_word(&directive, "endif")) {
            preprocessor->conditions.count--;
            end_directive(preprocessor, &directive);
            return;
        } else if (open_here == 1) {
            current(preprocessor)->guard = NULL;
        }
        Condition *condition = &LAST(preprocessor->conditions);
        if (condition->has_else)
            error_at(front, directive.position, "#%s after #else", token_text(front, &directive));
        condition->has_else |= is_word(&directive, "else");
        if (!condition->was_taken && (condition->has_else || test_condition(preprocessor, &directive))) {
            condition->was_taken = true;
            return;
        }
    }
}

static void run_line(Preprocessor *preprocessor, Position position, Tokens operands, bool is_marker) {
    Front *front = preprocessor->front;
    const char *digits = operands.count ? token_text(front, &operands.items[0]) : "";
    unsigned long long line = strtoull(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || line > INT32_MAX ||
        (operands.count > 1 && (operands.items[1].kind != TOKEN_STRING || *operands.items[1].text != '"'))) {
        error_at(front, position, "#line needs a line number, and then perhaps a file name in quotes");
        return;
    }
    Lexer *lexer = &current(preprocessor)->lexer;
    if (operands.count > 1) {
        Source source = *lexer->source;
        Text name = {0};
        read_string(front, &operands.items[1], ENCODING_PLAIN, &name);
        source.name = arena_string(&front->arena, name.data, name.length);
        text_free(&name);
        source.is_system &= !is_marker;
        for (size_t i = 2; i < operands.count; i++)
            source.is_system |= *operands.items[i].text == '3';
        lexer->source = arena_copy(&front->arena, &source, sizeof source);
    }
    lexer->line = (uint32_t)line - 1; // the newline is still to come
}

static const char *spell_rest_of_line(Preprocessor *preprocessor) {
    Tokens tokens = read_rest_of_line(preprocessor);
    Text text = {0};
    spell_tokens(&tokens, &text);
    const char *spelling = arena_string(&preprocessor->front->arena, text.data, text.length);
    text_free(&text);
    return spelling;
}

static void run_include(Preprocessor *preprocessor, const Token *directive) {
    Token header;
    bool is_plain = lex_header_name(&current(preprocessor)->lexer, &header);
    Tokens rest = read_rest_of_line(preprocessor);
    Tokens operand = is_plain ? (Tokens){&header, 1, 1} : expand_all(preprocessor, rest);
    include_file(preprocessor, operand.count ? operand.items[0].position : directive->position, operand,
                 is_word(directive, "include_next"), false);
}

static void report_unknown(Front *front, const Token *directive) {
    static const char *const KNOWN[] = {"if",     "ifdef", "ifndef", "elif",  "else",    "endif", "include",
                                        "define", "undef", "line",   "error", "warning", "pragma"};
    Suggestion suggestion = {.wanted = token_text(front, directive)};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        consider_spelling(&suggestion, KNOWN[i]);
    error_at(front, directive->position, "unknown directive '#%s'%s", suggestion.wanted,
             suggestion_text(front, &suggestion));
}

// Returns a pragma for the parser, or TOKEN_END.
static Token run_directive(Preprocessor *preprocessor) {
    Front *front = preprocessor->front;
    Token directive = lex(&current(preprocessor)->lexer), name;
    if (opens_group(&directive) || continues_group(&directive)) {
        run_conditional(preprocessor, directive);
    } else if (is_word(&directive, "define")) {
        if ((name = read_macro_name(preprocessor, &directive)).name)
            define_macro(preprocessor, name);
    } else if (is_word(&directive, "undef")) {
        if ((name = read_macro_name(preprocessor, &directive)).name) {
            name.name->macro = NULL;
            note_definition(front, &name);
        }
    } else if (is_word(&directive, "include") || is_word(&directive, "include_next")) {
        run_include(preprocessor, &directive);
    } else if (is_word(&directive, "pragma")) {
        current(preprocessor)->lexer.is_skipping = true; // a name may be poisoned twice
        Token pragma = {TOKEN_PRAGMA, .text = spell_rest_of_line(preprocessor), .position = directive.position};
        current(preprocessor)->lexer.is_skipping = false;
        pragma.length = (uint32_t)strlen(pragma.text);
        return run_pragma(preprocessor, &pragma) ? pragma : (Token){0};
    } else if (is_word(&directive, "error")) {
        error_at(front, directive.position, "#error %s", spell_rest_of_line(preprocessor));
    } else if (is_word(&directive, "warning")) {
        warn_at(front, WARNING_CPP, directive.position, "#warning %s", spell_rest_of_line(preprocessor));
    } else if (is_word(&directive, "line")) {
        run_line(preprocessor, directive.position, expand_all(preprocessor, read_rest_of_line(preprocessor)), false);
    } else if (directive.kind == TOKEN_NUMBER && !front->job->is_assembly) {
        Tokens operands = {0};
        for (; directive.kind != TOKEN_END; directive = lex(&current(preprocessor)->lexer))
            PUSH(&preprocessor->scratch, operands, directive);
        run_line(preprocessor, operands.items[0].position, operands, true);
    } else if (is_word(&directive, "ident") || is_word(&directive, "sccs")) {
        Tokens operands = expand_all(preprocessor, read_rest_of_line(preprocessor));
        if (operands.count && operands.items->kind == TOKEN_STRING && *operands.items->text == '"')
            PUSH(&front->arena, front->identities, token_text(front, operands.items));
        else
            error_at(front, directive.position, "#%s needs a string", directive.name->text);
    } else if (directive.kind != TOKEN_END && !front->job->is_assembly) {
        report_unknown(front, &directive);
    }
    return (Token){0};
}

static void leave_file(Preprocessor *preprocessor) {
    Inclusion *inclusion = current(preprocessor);
    while (preprocessor->conditions.count > inclusion->outer_conditions)
        error_at(preprocessor->front, POP(preprocessor->conditions).position, "this conditional has no #endif");
    inclusion->file->guard = inclusion->guard;
}

Token read_file_token(Preprocessor *preprocessor) {
    for (;;) {
        size_t level = preprocessor->inclusions.count - 1;
        Inclusion *inclusion = current(preprocessor);
        Token token = lex(&inclusion->lexer);
        if (token.kind == TOKEN_END) {
            leave_file(preprocessor);
            if (!level)
                return token;
            describe_end_of_file(preprocessor->front, inclusion->path);
            preprocessor->inclusions.count--;
            continue;
        }
        if (preprocessor->conditions.count == inclusion->outer_conditions)
            inclusion->guard = NULL;
        if (token.kind != '#' || !token.starts_line) {
            inclusion->has_content = true;
            return token;
        }
        inclusion->lexer.in_directive = true;
        token = run_directive(preprocessor);
        inclusion = &preprocessor->inclusions.items[level]; // an #include may have moved it
        while (inclusion->lexer.in_directive && lex(&inclusion->lexer).kind != TOKEN_END)
            continue;
        inclusion->lexer.in_directive = false;
        inclusion->has_content = true;
        if (token.kind != TOKEN_END)
            return token;
    }
}
