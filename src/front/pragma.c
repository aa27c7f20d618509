// The pragmas that the parser acts on: pack, weak, visibility, diagnostics and flow facts. Others are ignored.
#include "parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool word_is(const Strings *words, size_t index, const char *wanted) {
    return index < words->count && !strcmp(words->items[index], wanted);
}

static bool read_count(const char *word, uint64_t *count) {
    errno = 0;
    *count = strtoull(word, NULL, 10);
    return !word[strspn(word, "0123456789")] && !errno;
}

static void handle_pack(Parser *parser, const Token *pragma, const Strings *words) {
    if (word_is(words, 1, "pop")) {
        parser->packing = parser->saved_packings.count ? POP(parser->saved_packings) : 0;
        return;
    }
    if (word_is(words, 1, "push"))
        PUSH(parser->arena, parser->saved_packings, parser->packing);
    uint64_t packing = 0;
    const Macro *macro = intern(parser->front, LAST(*words), strlen(LAST(*words)))->macro;
    if (words->count > 1 && !read_count(LAST(*words), &packing) && !macro)
        return;
    if (macro || packing > 16 || (packing & (packing - 1)))
        warn_at(parser->front, WARNING_OTHER, pragma->position,
                "#pragma pack takes 1, 2, 4, 8 or 16, and is ignored here");
    else
        parser->packing = (uint32_t)packing;
}

static void handle_diagnostic(Front *front, const Strings *words) {
    if (word_is(words, 2, "push"))
        PUSH(&front->arena, front->saved_warnings, front->warnings);
    else if (word_is(words, 2, "pop") && front->saved_warnings.count)
        front->warnings = POP(front->saved_warnings);
    else if (words->count == 4 && starts_with(words->items[3], "-W"))
        apply_warning_option(front, arena_format(&front->arena, "%s%s",
                                                 word_is(words, 2, "ignored") ? "no-"
                                                 : word_is(words, 2, "error") ? "error="
                                                                              : "no-error=",
                                                 words->items[3] + 2));
}

void handle_pragma(Parser *parser, const Token *pragma) {
    Strings words = split_string(parser->arena, pragma->text, " \t(),\"=");
    bool is_gcc = word_is(&words, 0, "GCC");
    if (word_is(&words, 0, "pack")) {
        handle_pack(parser, pragma, &words);
    } else if (word_is(&words, 0, "weak") && words.count >= 2) {
        PUSH(parser->arena, parser->unit->weak_pragmas,
             ((WeakPragma){words.items[1], words.count > 2 ? words.items[2] : NULL, pragma->position}));
    } else if (word_is(&words, 0, "redefine_extname") || word_is(&words, 0, "scalar_storage_order")) {
        error_at(parser->front, pragma->position, "#pragma %s is not supported", words.items[0]);
    } else if (is_gcc && word_is(&words, 1, "diagnostic")) {
        handle_diagnostic(parser->front, &words);
    } else if (is_gcc && word_is(&words, 1, "visibility")) {
        if (word_is(&words, 2, "push"))
            PUSH(parser->arena, parser->hides_symbols, word_is(&words, 3, "hidden") || word_is(&words, 3, "internal"));
        else if (parser->hides_symbols.count)
            parser->hides_symbols.count--;
    } else if (parser->front->options->keeps_flow_facts) {
        parser->saw_entry_point |= word_is(&words, 0, "entrypoint");
        if (word_is(&words, 0, "loopbound") || word_is(&words, 0, "marker") || word_is(&words, 0, "flowrestriction"))
            PUSH(parser->arena, parser->flow_facts, *pragma);
    }
}

// Returns the markers and restrictions that stand before this statement, and puts its loop bound, if any, in `bound`.
Statement *take_flow_facts(Parser *parser, Statement *bound) {
    Statement *facts = NULL;
    while (parser->flow_facts.count) {
        Token pragma = POP(parser->flow_facts);
        Strings words = split_string(parser->arena, pragma.text, " \t");
        if (word_is(&words, 0, "loopbound")) {
            if (words.count != 5 || !word_is(&words, 1, "min") || !word_is(&words, 3, "max") ||
                !read_count(words.items[2], &bound->minimum) || !read_count(words.items[4], &bound->maximum) ||
                bound->minimum > bound->maximum)
                error_at(parser->front, pragma.position,
                         "expected 'loopbound min N max M', with whole numbers and N at most M");
            else if (!at(parser, KEYWORD_FOR) && !at(parser, KEYWORD_WHILE) && !at(parser, KEYWORD_DO))
                error_at(parser->front, pragma.position, "a loopbound must stand just before its loop");
            bound->loop_number = ++parser->bounded_loops;
            continue;
        }
        Statement *fact = new_statement(parser, STATEMENT_FACT, pragma.position);
        fact->fact = word_is(&words, 0, "marker") ? FACT_MARKER : FACT_RESTRICTION;
        if (words.count < 2 || (fact->fact == FACT_MARKER && words.count > 2))
            error_at(parser->front, pragma.position, "expected 'marker NAME' or 'flowrestriction A*X <= B*Y'");
        const char *rest = strstr(pragma.text, words.items[0]) + strlen(words.items[0]);
        fact->text = fact->fact == FACT_MARKER ? LAST(words) : rest + strspn(rest, " \t");
        fact->next = facts;
        facts = fact;
    }
    return facts;
}
