// Macro expansion. A macro is disabled while its replacement is on the stack, and a name met then is painted for good.
#include "preprocessor.h"

#include <string.h>

enum { SCRATCH_KEPT = 1 << 18 };

typedef struct Argument {
    Tokens written, expanded;
    bool is_expanded, ends_with_space; // the latter if a macro that gave nothing left one behind
} Argument;

static void push_tokens(Preprocessor *preprocessor, Tokens tokens, Macro *macro, bool is_sealed) {
    if (preprocessor->replacements.count > DEEPEST_EXPANSION)
        fatal_at(preprocessor->front, preprocessor->use, "macros are nested more than %d deep", DEEPEST_EXPANSION);
    const Token *end = END(tokens);
    PUSH(&preprocessor->front->arena, preprocessor->replacements,
         ((Replacement){tokens.items, end, macro, .is_sealed = is_sealed}));
    if (macro)
        macro->is_active = true;
}

static void push_back(Preprocessor *preprocessor, Token token) {
    if (token.kind != TOKEN_END)
        push_tokens(preprocessor, (Tokens){arena_copy(&preprocessor->scratch, &token, sizeof token), 1, 1}, NULL,
                    false);
}

static void spend(Preprocessor *preprocessor, size_t tokens) {
    if ((preprocessor->expanded_tokens += tokens) > MOST_EXPANDED_TOKENS)
        fatal_at(preprocessor->front, preprocessor->use, "this macro expands to more than %d tokens",
                 MOST_EXPANDED_TOKENS);
}

static void add_token(Preprocessor *preprocessor, Tokens *tokens, Token token) {
    spend(preprocessor, 1);
    PUSH(&preprocessor->scratch, *tokens, token);
}

static Token read_unexpanded(Preprocessor *preprocessor) {
    while (preprocessor->replacements.count) {
        Replacement *top = &LAST(preprocessor->replacements);
        if (top->next != top->end) {
            Token token = *top->next++;
            token.is_painted |= token.name && token.name->macro && token.name->macro->is_active;
            return token;
        }
        if (top->is_sealed)
            return (Token){.text = "", .position = preprocessor->use};
        if (top->macro)
            top->macro->is_active = false;
        preprocessor->owes_space |= top->ends_with_space;
        preprocessor->replacements.count--;
    }
    if (!preprocessor->depth && preprocessor->scratch.total > SCRATCH_KEPT)
        arena_free(&preprocessor->scratch);
    return read_file_token(preprocessor);
}

static Tokens expand_tokens(Preprocessor *preprocessor, Tokens tokens, bool *ends_with_space) {
    Tokens expanded = {0};
    bool owed_space = preprocessor->owes_space;
    preprocessor->owes_space = false;
    if (!preprocessor->depth++ && tokens.count) {
        preprocessor->use = tokens.items[0].position;
        preprocessor->expanded_tokens = 0;
    }
    push_tokens(preprocessor, tokens, NULL, true);
    Token token;
    while ((token = expand_next(preprocessor)).kind != TOKEN_END)
        add_token(preprocessor, &expanded, token);
    *ends_with_space = token.follows_space;
    preprocessor->replacements.count--;
    preprocessor->depth--;
    preprocessor->owes_space = owed_space;
    return expanded;
}

Tokens expand_all(Preprocessor *preprocessor, Tokens tokens) {
    return expand_tokens(preprocessor, tokens, &(bool){false});
}

// Reads from just after the "(". Past `most` arguments, commas belong to the last. Returns their number.
static size_t read_arguments(Preprocessor *preprocessor, const Token *name, Argument *arguments, size_t most) {
    size_t count = 1;
    for (size_t depth = 0;;) {
        Token token = read_unexpanded(preprocessor);
        if (token.kind == TOKEN_END)
            fatal_at(preprocessor->front, name->position, "the arguments of '%s' have no closing ')'",
                     name->name->text);
        if (token.kind == ')' && !depth)
            return count;
        depth += token.kind == '(';
        depth -= token.kind == ')';
        bool separates = token.kind == ',' && !depth;
        if (separates && (count < most || !name->name->macro || !name->name->macro->is_variadic))
            count++;
        else if (count <= most)
            add_token(preprocessor, &arguments[count - 1].written, token);
    }
}

static Token make_token(Preprocessor *preprocessor, const Token *like, int kind, Text *text) {
    Token token = {(uint16_t)kind, like->follows_space, .length = (uint32_t)text->length, .position = like->position};
    token.text = arena_string(&preprocessor->front->arena, text->data, text->length);
    text_free(text);
    if (token.length > LONGEST_MADE_TOKEN)
        fatal_at(preprocessor->front, preprocessor->use, "this macro makes a token of more than %d bytes",
                 LONGEST_MADE_TOKEN);
    spend(preprocessor, token.length / 16);
    return token;
}

static void add_escaped(Text *text, const char *bytes, size_t length, bool escapes) {
    for (size_t i = 0; i < length; i++) {
        if (escapes && (bytes[i] == '"' || bytes[i] == '\\' || bytes[i] == '\n'))
            text_add(text, "\\");
        text_append(text, bytes[i] == '\n' ? "n" : &bytes[i], 1);
    }
}

static Token stringize(Preprocessor *preprocessor, const Token *like, const Tokens *tokens) {
    Text text = {0};
    text_add(&text, "\"");
    for (size_t i = 0; i < tokens->count && text.length <= LONGEST_MADE_TOKEN; i++) {
        const Token *token = &tokens->items[i];
        text_add(&text, i && token->follows_space ? " " : "");
        add_escaped(&text, token->text, token->length,
                    token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER || *token->text == '"');
    }
    size_t backslashes = 0;
    while (text.data[text.length - 1 - backslashes] == '\\')
        backslashes++;
    text.length -= backslashes % 2; // a lone one would swallow the quote
    text_add(&text, "\"");
    return make_token(preprocessor, like, TOKEN_STRING, &text);
}

// Returns false, with `left` unchanged, if the two make no single token.
static bool paste(Preprocessor *preprocessor, Token *left, const Token *right) {
    if (left->kind == TOKEN_PLACEMARKER) {
        bool follows_space = left->follows_space;
        *left = *right;
        left->follows_space = follows_space;
        return true;
    }
    if (right->kind == TOKEN_PLACEMARKER)
        return true;
    Text text = {0};
    text_append(&text, left->text, left->length);
    text_append(&text, right->text, right->length);
    Token joined = make_token(preprocessor, left, TOKEN_OTHER, &text);
    SourceText input = {joined.text, .length = joined.length};
    Lexer lexer = start_lexer(preprocessor->front, &input, left->position.source);
    Token token = starts_with(joined.text, "/*") ? (Token){0} : lex(&lexer);
    if (token.length != joined.length) {
        if (!preprocessor->front->job->is_assembly)
            error_at(preprocessor->front, left->position, "pasting gives '%s', which is not one token", joined.text);
        return false;
    }
    joined.kind = token.kind;
    joined.name = token.name;
    *left = joined;
    return true;
}

typedef struct Substitution {
    Preprocessor *preprocessor;
    const Macro *macro;
    Argument *arguments;
    Position position;
    bool omits_variadic;
    Tokens result;
    bool *ends_with_space;
} Substitution;

static Tokens expanded_argument(Substitution *state, size_t index) {
    Argument *argument = &state->arguments[index];
    if (!argument->is_expanded) {
        bool names_macro = false;
        for (size_t i = 0; i < argument->written.count; i++)
            names_macro |= argument->written.items[i].name && argument->written.items[i].name->macro;
        argument->expanded = names_macro
                                 ? expand_tokens(state->preprocessor, argument->written, &argument->ends_with_space)
                                 : argument->written;
        argument->is_expanded = true;
    }
    return argument->expanded;
}

static Tokens substitute(Substitution state, const Token *body, size_t count);

// __VA_OPT__(tokens). Returns how many tokens of the body it took, or 0.
static size_t substitute_optional(Substitution *state, const Token *body, size_t count, Tokens *piece) {
    if (!starts_optional(state->macro, body, count))
        return 0;
    for (size_t end = 2, depth = 0; end < count; end++) {
        depth += body[end].kind == '(';
        if (body[end].kind != ')' || depth--)
            continue;
        bool is_wanted = expanded_argument(state, state->macro->parameters.count - 1).count;
        *piece = substitute(*state, body + 2, is_wanted ? end - 2 : 0);
        return end + 1;
    }
    return 0;
}

// Each passes its space on to the next token. Returns whether one is left over at the end.
static bool remove_placemarkers(Tokens *tokens) {
    size_t kept = 0;
    bool owes_space = false;
    for (size_t i = 0; i < tokens->count; i++) {
        Token token = tokens->items[i];
        token.follows_space |= owes_space;
        owes_space = token.kind == TOKEN_PLACEMARKER && token.follows_space;
        if (token.kind != TOKEN_PLACEMARKER)
            tokens->items[kept++] = token;
    }
    tokens->count = kept;
    return owes_space;
}

static Tokens substitute(Substitution state, const Token *body, size_t count) {
    Preprocessor *preprocessor = state.preprocessor;
    state.result = (Tokens){NEW_ARRAY(&preprocessor->scratch, Token, count), .capacity = count};
    for (size_t i = 0, taken; i < count; i += taken) {
        bool pastes = body[i].kind == TOKEN_PASTE && state.result.count && i + 1 < count;
        i += pastes;
        Token own = body[i];
        own.position = state.position;
        Tokens piece = {&own, 1, 1};
        bool leaves_space = false;
        taken = 1;
        if (own.kind == '#' && state.macro->is_function && i + 1 < count && body[i + 1].kind == TOKEN_PARAMETER) {
            own = stringize(preprocessor, &own, &state.arguments[body[i + taken++].length].written);
        } else if (own.kind == '#' && starts_optional(state.macro, body + i + 1, count - i - 1)) {
            Tokens optional = {0};
            taken += substitute_optional(&state, body + i + 1, count - i - 1, &optional);
            own = stringize(preprocessor, &own, &optional);
        } else if (own.kind == TOKEN_PARAMETER) {
            bool is_operand = pastes || (i + 1 < count && body[i + 1].kind == TOKEN_PASTE);
            piece = is_operand ? state.arguments[own.length].written : expanded_argument(&state, own.length);
            leaves_space = !is_operand && state.arguments[own.length].ends_with_space;
            if (pastes && body[i - 2].kind == ',' && state.macro->is_variadic &&
                own.length + 1 == state.macro->parameters.count) {
                state.result.count -= state.omits_variadic; // GNU: ", ## __VA_ARGS__" drops its comma
                own.follows_space = piece.count && piece.items[0].follows_space;
                pastes = false;
            }
        } else {
            size_t optional = substitute_optional(&state, body + i, count - i, &piece);
            taken = MAXIMUM(optional, 1);
        }
        Token first = piece.count ? piece.items[0] : (Token){.kind = TOKEN_PLACEMARKER};
        first.follows_space = own.follows_space;
        if (!pastes || !paste(preprocessor, &LAST(state.result), &first))
            add_token(preprocessor, &state.result, first);
        for (size_t j = 1; j < piece.count; j++)
            add_token(preprocessor, &state.result, piece.items[j]);
        if (leaves_space)
            add_token(preprocessor, &state.result, (Token){TOKEN_PLACEMARKER, .follows_space = true});
    }
    *state.ends_with_space = remove_placemarkers(&state.result);
    return state.result;
}

// Returns false if the name of a function-like macro is not followed by "(".
static bool expand_macro(Preprocessor *preprocessor, const Token *name, Macro *macro) {
    Front *front = preprocessor->front;
    size_t wanted = macro->parameters.count;
    bool ends_with_space;
    Substitution state = {preprocessor, macro, .position = name->position, .ends_with_space = &ends_with_space};
    if (macro->is_function) {
        Token next = read_unexpanded(preprocessor);
        if (next.kind != '(') {
            push_back(preprocessor, next);
            return false;
        }
        state.arguments = NEW_ARRAY(&preprocessor->scratch, Argument, wanted + 1);
        size_t count = read_arguments(preprocessor, name, state.arguments, MAXIMUM(wanted, 1));
        count -= count == 1 && !state.arguments[0].written.count && wanted <= macro->is_variadic;
        state.omits_variadic = count < wanted;
        if (count > wanted || count + macro->is_variadic < wanted) {
            error_at(front, name->position, "macro '%s' takes %zu argument%s, but is given %zu", macro->name->text,
                     wanted - macro->is_variadic, wanted - macro->is_variadic == 1 ? "" : "s", count);
            note_at(macro->position, "it is defined here");
        }
    }
    state.position.expansion =
        arena_copy(&front->arena, &(Expansion){macro, name->position.expansion}, sizeof(Expansion));
    spend(preprocessor, 1);
    Tokens replacement = substitute(state, macro->body.items, macro->body.count);
    for (size_t i = 0; i < replacement.count; i++)
        replacement.items[i].is_from_macro = true;
    if (replacement.count)
        replacement.items[0].follows_space = false;
    push_tokens(preprocessor, replacement, macro, false);
    LAST(preprocessor->replacements).ends_with_space = ends_with_space;
    preprocessor->owes_space = name->follows_space;
    return true;
}

static Tokens read_operand(Preprocessor *preprocessor, const Token *name) {
    Argument operand = {0};
    if (read_unexpanded(preprocessor).kind != '(')
        fatal_at(preprocessor->front, name->position, "'%s' needs an operand in parentheses", name->name->text);
    read_arguments(preprocessor, name, &operand, 1);
    Tokens *tokens = &operand.written;
    return tokens->count && tokens->items[0].kind == '<' ? *tokens : expand_all(preprocessor, *tokens);
}

static Token number_token(Preprocessor *preprocessor, const Token *like, size_t value) {
    Text text = {0};
    text_format(&text, "%zu", value);
    return make_token(preprocessor, like, TOKEN_NUMBER, &text);
}

static Token string_token(Preprocessor *preprocessor, const Token *like, const char *string) {
    Text text = {0};
    text_add(&text, "\"");
    add_escaped(&text, string, strlen(string), true);
    text_add(&text, "\"");
    return make_token(preprocessor, like, TOKEN_STRING, &text);
}

static Token path_token(Preprocessor *preprocessor, const Token *like, const char *path) {
    const Strings *maps = &preprocessor->front->options->macro_prefix_maps;
    return string_token(preprocessor, like, path_with_prefix_mapped(&preprocessor->scratch, path, maps));
}

static Token pragma_token(Preprocessor *preprocessor, const Token *name) {
    Tokens operand = read_operand(preprocessor, name);
    if (operand.count != 1 || operand.items[0].kind != TOKEN_STRING)
        fatal_at(preprocessor->front, name->position, "_Pragma takes one string literal");
    Text text = {0};
    const char *end = operand.items[0].text + operand.items[0].length - 1;
    for (const char *next = strchr(operand.items[0].text, '"') + 1; next < end; next++) {
        next += *next == '\\' && (next[1] == '"' || next[1] == '\\');
        text_append(&text, next, 1);
    }
    Token pragma = make_token(preprocessor, name, TOKEN_PRAGMA, &text);
    pragma.kind = run_pragma(preprocessor, &pragma) ? TOKEN_PRAGMA : TOKEN_PLACEMARKER;
    return pragma;
}

static Token expand_special(Preprocessor *preprocessor, const Token *name, SpecialMacro special) {
    switch (special) {
    case SPECIAL_FILE:
        return path_token(preprocessor, name, name->position.source->name);
    case SPECIAL_FILE_NAME:
        return string_token(preprocessor, name, path_base_name(name->position.source->name));
    case SPECIAL_BASE_FILE:
        return path_token(preprocessor, name, preprocessor->inclusions.items[0].path);
    case SPECIAL_LINE:
        return number_token(preprocessor, name, name->position.line);
    case SPECIAL_COUNTER:
        return number_token(preprocessor, name, preprocessor->counter++);
    case SPECIAL_INCLUDE_LEVEL:
        return number_token(preprocessor, name, preprocessor->inclusions.count - 1);
    case SPECIAL_PRAGMA:
        return preprocessor->depth > 1 ? *name : pragma_token(preprocessor, name); // not in arguments
    default:
        break;
    }
    Tokens operand = read_operand(preprocessor, name);
    const char *word = operand.count && LAST(operand).name ? LAST(operand).name->text : "";
    if (special >= SPECIAL_HAS_ATTRIBUTE && special <= SPECIAL_HAS_CPP_ATTRIBUTE) {
        bool is_gnu = operand.count > 1 ? operand.items[0].name && is_among(operand.items[0].name->text, "gnu __gnu__")
                                        : special != SPECIAL_HAS_C_ATTRIBUTE;
        uint32_t date = operand.count == 1 ? standard_attribute_date(word) : 0;
        return number_token(preprocessor, name, date ? date : is_gnu && is_known_attribute(word));
    }
    bool answer = special == SPECIAL_HAS_BUILTIN
                      ? is_known_builtin(word)
                      : include_file(preprocessor, name->position, operand, special == SPECIAL_HAS_INCLUDE_NEXT, true);
    return number_token(preprocessor, name, answer);
}

static Token expand_defined(Preprocessor *preprocessor, const Token *keyword) {
    Token name = read_unexpanded(preprocessor);
    bool has_parentheses = name.kind == '(';
    if (has_parentheses)
        name = read_unexpanded(preprocessor);
    if (!name.name || (has_parentheses && read_unexpanded(preprocessor).kind != ')'))
        error_at(preprocessor->front, keyword->position, "'defined' takes one macro name");
    return number_token(preprocessor, keyword, name.name && name.name->macro);
}

bool is_within_macro(const Preprocessor *preprocessor) {
    const Replacement *outermost = preprocessor->replacements.items; // perhaps only a token that was pushed back
    return preprocessor->replacements.count > 1 || (preprocessor->replacements.count && outermost->macro);
}

Token expand_next(Preprocessor *preprocessor) {
    for (;;) {
        Token token = read_unexpanded(preprocessor);
        token.follows_space |= preprocessor->owes_space;
        preprocessor->owes_space = false;
        if (token.starts_line && !token.is_from_macro && !preprocessor->depth && !preprocessor->in_condition)
            preprocessor->line_start = token.position;
        if (preprocessor->in_condition && token.name && !strcmp(token.name->text, "defined"))
            return expand_defined(preprocessor, &token);
        Macro *macro = token.name && !token.is_painted ? token.name->macro : NULL;
        if (!macro)
            return token;
        if (!preprocessor->depth && !is_within_macro(preprocessor)) {
            preprocessor->use = token.position;
            preprocessor->expanded_tokens = 0;
        }
        if (macro->reads_clock)
            warn_at(preprocessor->front, WARNING_DATE_TIME, token.position, "'%s' makes the build irreproducible",
                    macro->name->text);
        preprocessor->depth++;
        if (macro->special)
            token = expand_special(preprocessor, &token, (SpecialMacro)macro->special);
        else if (expand_macro(preprocessor, &token, macro))
            token.kind = TOKEN_PLACEMARKER;
        preprocessor->depth--;
        if (token.kind != TOKEN_PLACEMARKER)
            return token;
    }
}

Token next_token(Front *front) {
    for (;;) {
        Token token = expand_next(front->preprocessor);
        if (token.kind == TOKEN_END || !token.position.source->is_muted)
            return token;
    }
}
