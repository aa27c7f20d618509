// #define: reads and checks a macro's definition.
#include "preprocessor.h"

#include <string.h>

void spell_tokens(const Tokens *tokens, Text *output) {
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        if (i && token->follows_space)
            text_add(output, " ");
        text_append(output, token->text, token->kind == TOKEN_PARAMETER ? strlen(token->text) : token->length);
    }
}

// parameters: "(" [identifier {"," identifier} ["..."] | {identifier ","} "..."] ")"
// Returns the position after them, or 0.
static size_t read_parameters(Front *front, Macro *macro, const Tokens *line) {
    size_t next = 1;
    while (next < line->count && !(next == 1 && line->items[next].kind == ')')) {
        const Token *token = &line->items[next];
        Name *name = token->kind == TOKEN_ELLIPSIS ? intern(front, "__VA_ARGS__", strlen("__VA_ARGS__")) : token->name;
        if (!name || name->parameter) {
            error_at(front, token->position, name ? "duplicate macro parameter" : "expected a parameter name");
            return 0;
        }
        PUSH(&front->arena, macro->parameters, name);
        name->parameter = (uint32_t)macro->parameters.count;
        next += token->name != NULL;
        macro->is_variadic = next < line->count && line->items[next].kind == TOKEN_ELLIPSIS;
        next += macro->is_variadic;
        if (macro->is_variadic || next == line->count || line->items[next].kind != ',')
            break;
        next++;
    }
    if (next < line->count && line->items[next].kind == ')')
        return next + 1;
    error_at(front, line->items[MINIMUM(next, line->count - 1)].position, "expected ')' after the macro's parameters");
    return 0;
}

bool starts_optional(const Macro *macro, const Token *body, size_t count) {
    return macro->is_variadic && count >= 3 && body->name && body[1].kind == '(' &&
           !strcmp(body->name->text, "__VA_OPT__");
}

static bool read_body(Front *front, Macro *macro, const Token *tokens, size_t count) {
    macro->body = (Tokens){arena_copy(&front->arena, tokens, count * sizeof *tokens), count, count};
    for (size_t i = count; i-- > 0;) {
        Token *token = &macro->body.items[i];
        if (token->name && token->name->parameter)
            *token = (Token){TOKEN_PARAMETER, token->follows_space, .length = token->name->parameter - 1,
                             .text = token->name->text};
        if (token->name && !strcmp(token->name->text, "__VA_ARGS__"))
            warn_at(front, WARNING_CONSTRAINT, token->position, "__VA_ARGS__ can only be used in a variadic macro");
        if (token->kind == TOKEN_PASTE && (i == 0 || i == count - 1)) {
            error_at(front, token->position, "'##' cannot be at either end of a macro");
            return false;
        }
        if (token->kind == '#' && macro->is_function && !front->job->is_assembly &&
            (i == count - 1 ||
             (token[1].kind != TOKEN_PARAMETER && !starts_optional(macro, token + 1, count - i - 1)))) {
            error_at(front, token->position, "'#' must be followed by a macro parameter");
            return false;
        }
    }
    return true;
}

static bool same_definition(const Macro *left, const Macro *right) {
    if (left->is_function != right->is_function || left->is_variadic != right->is_variadic || left->special ||
        left->parameters.count != right->parameters.count)
        return false;
    Text spellings[2] = {{0}, {0}};
    for (int side = 0; side < 2; side++) {
        const Macro *macro = side ? right : left;
        for (size_t i = 0; i < macro->parameters.count; i++)
            text_format(&spellings[side], "%s,", macro->parameters.items[i]->text);
        text_add(&spellings[side], ")");
        spell_tokens(&macro->body, &spellings[side]);
    }
    bool is_same = !strcmp(spellings[0].data, spellings[1].data);
    text_free(&spellings[0]);
    text_free(&spellings[1]);
    return is_same;
}

void define_macro(Preprocessor *preprocessor, Token name) {
    Front *front = preprocessor->front;
    Tokens line = read_rest_of_line(preprocessor);
    Macro *macro = NEW(&front->arena, Macro), *old = name.name->macro;
    *macro = (Macro){name.name, name.position,
                     .is_function = line.count && line.items[0].kind == '(' && !line.items[0].follows_space};
    size_t start = macro->is_function ? read_parameters(front, macro, &line) : 0;
    bool is_valid = (start || !macro->is_function) &&
                    (start == line.count || read_body(front, macro, line.items + start, line.count - start));
    for (size_t i = 0; i < macro->parameters.count; i++)
        macro->parameters.items[i]->parameter = 0;
    if (!strcmp(name.name->text, "defined")) {
        error_at(front, name.position, "'defined' cannot be a macro's name");
    } else if (is_valid) {
        if (old && !same_definition(old, macro) &&
            warn_at(front, WARNING_MACRO_REDEFINED, name.position, "macro '%s' is redefined", name.name->text))
            note_at(old->position, "the earlier definition is here");
        name.name->macro = macro;
        macro->reads_clock = !strcmp(name.position.source->name, BUILT_IN_NAME) &&
                             is_among(name.name->text, "__DATE__ __TIME__ __TIMESTAMP__");
        note_definition(front, &name);
    }
}
