// The preprocessor's own outputs: -E, -dM and --emit=tokens.
#include "preprocessor.h"

#include <ctype.h>
#include <string.h>

enum { MOST_BLANK_LINES = 8 };

typedef struct Printer {
    Text *output;
    bool has_markers;
    const Source *source;
    uint32_t line;
    size_t line_start;
} Printer;

static bool line_is_empty(const Printer *printer) { return printer->output->length == printer->line_start; }

static void end_line(Printer *printer) {
    text_add(printer->output, "\n");
    printer->line++;
    printer->line_start = printer->output->length;
}

static void print_marker(Printer *printer, const Source *source, uint32_t line) {
    if (!line_is_empty(printer))
        end_line(printer);
    if (printer->has_markers) {
        text_format(printer->output, "# %u \"", line);
        // ccache and distcc read these names, and undo only these escapes.
        for (const char *next = source->name; *next; next++)
            text_format(printer->output, *next == '\n' ? "\\n" : *next == '"' || *next == '\\' ? "\\%c" : "%c", *next);
        text_add(printer->output, source->is_system ? "\" 3" : "\"");
        end_line(printer);
    }
    printer->source = source;
    printer->line = line;
}

static void move_to(Printer *printer, Position position) {
    bool goes_back = position.line < printer->line && line_is_empty(printer);
    if (position.source != printer->source || goes_back || position.line > printer->line + MOST_BLANK_LINES)
        print_marker(printer, position.source, position.line);
    if (!printer->has_markers && printer->line < position.line)
        print_marker(printer, position.source, position.line); // which only ends the line
    while (printer->line < position.line)
        end_line(printer);
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' || character == '\\' ||
           character & 0x80;
}

// Whether two tokens would read as something else without a space between them.
static bool would_join(const Token *left, const Token *right) {
    char last = left->text[left->length - 1], first = *right->text;
    // A lone backslash starts no universal name. In assembly it names a macro's parameter, which may end a word.
    if (left->text + left->length == right->text || (first == '\\' && right->length == 1))
        return false;
    if (left->kind == TOKEN_IDENTIFIER)
        return is_word_character(first) || first == '"' || first == '\'';
    if (left->kind == TOKEN_NUMBER)
        return is_word_character(first) || strchr(".+-", first);
    return (last == '.' && isdigit((unsigned char)first)) ||
           (strchr("+-*/%<>=!&|^#.:", last) && strchr("+-*/%<>=&|#.:", first));
}

static void spell_definition(const Macro *macro, Text *output) {
    text_format(output, "#define %s%s", macro->name->text, macro->is_function ? "(" : "");
    for (size_t i = 0; i < macro->parameters.count; i++) {
        const char *name = macro->parameters.items[i]->text;
        text_format(output, "%s%s", i ? "," : "", strcmp(name, "__VA_ARGS__") ? name : "");
    }
    text_add(output, macro->is_variadic ? "...) " : macro->is_function ? ") " : " ");
    spell_tokens(&macro->body, output);
}

void note_definition(Front *front, const Token *name) {
    bool is_printed = front->options->keeps_definitions && front->job->output == FRONT_PREPROCESSED;
    if (!is_printed && !front->options->describes_macros)
        return;
    Text text = {0};
    if (name->name->macro)
        spell_definition(name->name->macro, &text);
    else
        text_format(&text, "#undef %s", name->name->text);
    const char *directive = arena_string(&front->arena, text.data, text.length);
    if (is_printed)
        PUSH(&front->arena, front->asides, ((Aside){name->position, directive}));
    describe_macro(front, name->position, strchr(directive, ' ') + 1, name->name->macro);
    text_free(&text);
}

static void print_directive(Printer *printer, Position position, const char *start, const char *rest) {
    if (!line_is_empty(printer))
        end_line(printer);
    move_to(printer, position);
    text_format(printer->output, "%s%s", start, rest);
    end_line(printer);
}

static void print_asides(Front *front, Printer *printer) {
    for (size_t i = 0; i < front->asides.count; i++) {
        Aside aside = front->asides.items[i];
        if (*aside.text == '#') {
            print_directive(printer, aside.position, aside.text, "");
            continue;
        }
        move_to(printer, aside.position);
        text_format(printer->output, line_is_empty(printer) ? "%s" : " %s", aside.text);
        for (const char *next = aside.text; *next; next++)
            printer->line += *next == '\n';
        if (starts_with(aside.text, "//"))
            end_line(printer);
    }
    front->asides.count = 0;
}

void print_preprocessed(Front *front, Text *output) {
    Printer printer = {output, .has_markers = !front->options->no_line_markers};
    const Source *main_source = front->preprocessor->inclusions.items[0].lexer.source;
    // To an assembler or a script a newline has meaning, so a line that goes on past one is not split there.
    bool keeps_lines_whole = front->job->is_assembly || !printer.has_markers;
    print_marker(&printer, main_source, 1);
    for (Token token, previous = {0}; (token = next_token(front)).kind != TOKEN_END; previous = token) {
        // Scripts and the assembler count on a whole expansion standing where the macro's name did.
        token.position = is_within_macro(front->preprocessor) ? front->preprocessor->use : token.position;
        print_asides(front, &printer);
        if (token.kind == TOKEN_PRAGMA) {
            print_directive(&printer, token.position, "#pragma ", token.text);
            continue;
        }
        move_to(&printer, keeps_lines_whole ? front->preprocessor->line_start : token.position);
        if (line_is_empty(&printer))
            text_format(output, "%*s", (int)MINIMUM(token.position.column - 1, 120), "");
        else if (token.follows_space || !previous.length || would_join(&previous, &token))
            text_add(output, " ");
        text_append(output, token.text, token.length);
    }
    print_asides(front, &printer);
    // A header that gave no tokens is named too, so that a cache knows of it.
    for (size_t i = 1; printer.has_markers && i < front->job->dependencies.count; i++)
        print_marker(
            &printer,
            &(Source){front->job->dependencies.items[i].path, .is_system = front->job->dependencies.items[i].is_system},
            1);
    if (front->job->dependencies.count > 1 || !line_is_empty(&printer))
        print_marker(&printer, main_source, front->preprocessor->inclusions.items[0].lexer.line);
}

void print_macros(Front *front, Text *output) {
    while (next_token(front).kind != TOKEN_END)
        continue;
    for (size_t n = 0; n < front->all_names.count; n++) {
        const Macro *macro = front->all_names.items[n]->macro;
        if (!macro || macro->special || macro->reads_clock)
            continue;
        spell_definition(macro, output);
        text_add(output, "\n");
    }
}

void print_tokens(Front *front, Text *output) {
    static const char *const KINDS[] = {"identifier", "number", "character", "string", "other", "pragma"};
    for (Token token; (token = next_token(front)).kind != TOKEN_END;) {
        const char *kind = token.name && token.name->keyword ? "keyword"
                           : token.kind >= TOKEN_IDENTIFIER && token.kind <= TOKEN_PRAGMA
                               ? KINDS[token.kind - TOKEN_IDENTIFIER]
                               : "punctuator";
        text_format(output, "%s:%u:%u\t%s\t%.*s\n", token.position.source->name, token.position.line,
                    token.position.column, kind, (int)token.length, token.text);
    }
}
