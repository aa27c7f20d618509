// The pragmas that the preprocessor acts on itself.
#include "preprocessor.h"

#include <string.h>

static void restore_macro(Preprocessor *preprocessor, Name *name) {
    for (size_t i = preprocessor->saved_macros.count; i-- > 0;) {
        SavedMacro *saved = &preprocessor->saved_macros.items[i];
        if (saved->name == name) {
            name->macro = saved->macro;
            saved->name = NULL;
            return;
        }
    }
}

static void poison(Front *front, Position position, const char *word) {
    Name *name = intern(front, word, strlen(word));
    if (name->macro)
        warn_at(front, WARNING_OTHER, position, "the macro '%s' is poisoned, and so no longer defined", word);
    name->macro = NULL;
    name->is_poisoned = true;
}

static Tokens tokens_of(Preprocessor *preprocessor, const Token *pragma) {
    Front *front = preprocessor->front;
    SourceText input = {pragma->text, .length = pragma->length};
    Lexer lexer = start_lexer(front, &input, pragma->position.source);
    Tokens tokens = {0};
    for (Token token; (token = lex(&lexer)).kind != TOKEN_END;) {
        token.position = pragma->position;
        PUSH(&preprocessor->scratch, tokens, token);
    }
    return tokens;
}

// The words of such a fact stay as they are, since many programs have macros called min and max.
static void expand_counts(Preprocessor *preprocessor, Token *pragma) {
    Tokens tokens = tokens_of(preprocessor, pragma);
    Strings words = split_string(&preprocessor->scratch, "loopbound min max recursion depth", " ");
    size_t next_word = starts_with(tokens.items[0].text, "loopbound") ? 0 : 3, stop = next_word ? 5 : 3;
    for (Token *token = tokens.items; token < END(tokens) && next_word < stop; token++) {
        token->is_painted = token->name && !strcmp(token->name->text, words.items[next_word]);
        next_word += token->is_painted;
    }
    tokens = expand_all(preprocessor, tokens);
    Text text = {0};
    for (size_t i = 0; i < tokens.count; i++)
        text_format(&text, "%s%.*s", i ? " " : "", (int)tokens.items[i].length, tokens.items[i].text);
    pragma->text = arena_string(&preprocessor->front->arena, text.data, text.length);
    pragma->length = (uint32_t)text.length;
    text_free(&text);
}

// The strings in the pragma, joined, after its macros are expanded.
static const char *message_of(Preprocessor *preprocessor, const Token *pragma) {
    Front *front = preprocessor->front;
    Tokens tokens = expand_all(preprocessor, tokens_of(preprocessor, pragma));
    Text text = {0};
    for (size_t i = 0; i < tokens.count; i++)
        if (tokens.items[i].kind == TOKEN_STRING)
            read_string(front, &tokens.items[i], ENCODING_PLAIN, &text);
    const char *message = text.length ? arena_string(&front->arena, text.data, text.length) : "";
    text_free(&text);
    return message;
}

bool run_pragma(Preprocessor *preprocessor, Token *pragma) {
    Front *front = preprocessor->front;
    Inclusion *inclusion = &LAST(preprocessor->inclusions);
    Strings words = split_string(&preprocessor->scratch, pragma->text, " \t()\"");
    const char *first = words.count ? words.items[0] : "", *second = words.count > 1 ? words.items[1] : "";
    const char *of_gcc = !strcmp(first, "GCC") ? second : "";
    if (!strcmp(first, "once")) {
        inclusion->file->is_once = true;
    } else if (!strcmp(first, "push_macro")) {
        Name *name = intern(front, second, strlen(second));
        PUSH(&front->arena, preprocessor->saved_macros, ((SavedMacro){name, name->macro}));
    } else if (!strcmp(first, "pop_macro")) {
        restore_macro(preprocessor, intern(front, second, strlen(second)));
    } else if (!strcmp(first, "message") && front->job->output != FRONT_PREPROCESSED) {
        note_at(pragma->position, "#pragma message: %s", message_of(preprocessor, pragma));
    } else if (!strcmp(of_gcc, "system_header")) {
        Source *source = arena_copy(&front->arena, inclusion->lexer.source, sizeof *source);
        source->is_system = true;
        inclusion->lexer.source = source;
    } else if (!strcmp(of_gcc, "error")) {
        error_at(front, pragma->position, "%s", message_of(preprocessor, pragma));
    } else if (!strcmp(of_gcc, "warning")) {
        warn_at(front, WARNING_CPP, pragma->position, "%s", message_of(preprocessor, pragma));
    } else if (!strcmp(of_gcc, "poison")) {
        for (size_t i = 2; i < words.count; i++)
            poison(front, pragma->position, words.items[i]);
    } else {
        if (front->options->keeps_flow_facts && is_among(first, "loopbound recursion"))
            expand_counts(preprocessor, pragma);
        return true;
    }
    return false;
}
