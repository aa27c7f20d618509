// The names around each branch, which the networks read as a programmer would. Enumerators are gone from the syntax
// tree, so the parser keeps a log of the names that it passes, and the tree points into that. Macros do not count, so
// that a file gives the same code when it has been preprocessed first, as under distcc.
#include "lower.h"

#include <ctype.h>
#include <string.h>

enum { OPERAND_NAMES = 6, NAMES_AHEAD = 10, STRING_WORDS = 4, LONGEST_NAME = 48, LONGEST_WAY = 4 };

void log_token(Unit *unit, const Token *token) {
    bool speaks = token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_STRING || token->kind == KEYWORD_SIZEOF ||
                  (token->kind >= KEYWORD_CASE && token->kind <= KEYWORD_RETURN);
    if (speaks)
        PUSH(&unit->front->arena, unit->log, ((LoggedToken){token->text, token->length}));
}

typedef struct Phrase {
    Text text;
    size_t start; // of the present role's names
    uint32_t count;
} Phrase;

static void begin_role(Phrase *phrase, const char *role) {
    if (!phrase->count) // the last role got no names
        phrase->text.length = phrase->start;
    phrase->start = phrase->text.length;
    phrase->count = 0;
    text_format(&phrase->text, "%s:", role);
}

static void add_name(Phrase *phrase, const char *name, size_t length) {
    char spaced[LONGEST_NAME + 3] = " ";
    for (size_t i = 0; i < MINIMUM(length, LONGEST_NAME); i++)
        spaced[i + 1] = (unsigned char)name[i] < 128 && isalnum((unsigned char)name[i]) ? name[i] : '_';
    length = strlen(spaced);
    // These would give away the answer where the programmer has stated it, and say nothing elsewhere.
    if (strcasestr(spaced, "likely") || strcasestr(spaced, "_expect") || starts_with(spaced, " __FILE"))
        return;
    for (const char *found = phrase->text.data + phrase->start; (found = strstr(found, spaced)); found++)
        if (found[length] == ' ' || !found[length])
            return;
    text_add(&phrase->text, spaced);
    phrase->count++;
}

// A path must not count: the same source gives the same code in any directory.
static void add_string(Phrase *phrase, const char *text, size_t length) {
    add_name(phrase, "string", strlen("string"));
    bool is_path = memchr(text, '/', length) || (length > 3 && text[length - 3] == '.');
    for (size_t i = 1, words = 0; !is_path && i < length && words < STRING_WORDS; i++) {
        size_t start = i;
        while (i < length && (unsigned char)text[i] < 128 && isalpha((unsigned char)text[i]))
            i++;
        if (i - start > 2 && text[start - 1] != '%' && text[start - 1] != '\\') {
            add_name(phrase, text + start, i - start);
            words++;
        }
    }
}

static void add_span(Phrase *phrase, const Unit *unit, Span span, uint32_t most) {
    for (uint32_t i = span.start; i < MINIMUM(span.end, span.start + 4 * most) && phrase->count < most; i++) {
        const LoggedToken *token = &unit->log.items[i];
        (token->text[token->length - 1] == '"' ? add_string : add_name)(phrase, token->text, token->length);
    }
}

// A call is known by its callee, and a long operand by its two ends.
static void add_operand(Phrase *phrase, const Unit *unit, const Expression *operand) {
    while (operand->kind == EXPRESSION_CONVERT && !operand->span.end)
        operand = operand->left;
    Span span = operand->span;
    while (operand->kind == EXPRESSION_CONVERT)
        operand = operand->left;
    if (operand->kind == EXPRESSION_CALL && operand->left->kind == EXPRESSION_ADDRESS)
        span.end = MINIMUM(span.end, span.start + 1);
    uint32_t before = phrase->count;
    add_span(phrase, unit, span, before + OPERAND_NAMES / 2);
    span.start = MAXIMUM(span.start + OPERAND_NAMES / 2, span.end) - OPERAND_NAMES / 2;
    add_span(phrase, unit, span, before + OPERAND_NAMES);
}

static const char *finish_phrase(Unit *unit, Phrase *phrase) {
    size_t length = phrase->count ? phrase->text.length : phrase->start;
    const char *words = length ? arena_string(&unit->module->arena, phrase->text.data, length - !phrase->count) : NULL;
    text_free(&phrase->text);
    return words;
}

static void add_role(Phrase *phrase, const char *role) {
    if (phrase->count)
        text_add(&phrase->text, " ");
    begin_role(phrase, role);
}

static void add_relation(Phrase *phrase, const Unit *unit, const Expression *test, bool holds) {
    bool compares = test->kind == EXPRESSION_OPERATION && (OPCODES[test->opcode].flags & OPCODE_COMPARES);
    Opcode relation = compares ? test->opcode : OP_NOT_EQUAL;
    relation = holds ? relation : ir_invert_comparison(relation);
    const Expression *sides[] = {compares ? test->left : test, compares ? test->right : NULL};
    for (int i = 0; i < 2 && sides[i]; i++) {
        const Expression *other = sides[!i];
        bool is_truth =
            !other || (other->kind == EXPRESSION_CONSTANT && ir_number_is_zero(other->type->machine, other->number));
        bool is_less = (relation == OP_LESS || relation == OP_LESS_EQUAL) != i;
        add_role(phrase, relation == OP_EQUAL       ? (is_truth ? "zero" : "equal")
                         : relation == OP_NOT_EQUAL ? (is_truth ? "nonzero" : "unequal")
                         : is_less                  ? "less"
                                                    : "more");
        add_operand(phrase, unit, sides[i]);
    }
}

void describe_test(Lowering *lowering, Instruction *branch, const Expression *test) {
    for (uint32_t edge = 0; lowering->unit->front->options->keeps_words && edge < 2; edge++) {
        Phrase phrase = {0};
        add_relation(&phrase, lowering->unit, test, edge == 0);
        branch->exit.edges[edge].words = finish_phrase(lowering->unit, &phrase);
    }
}

typedef VECTOR(Span) Spans;

void note_span(Lowering *lowering, Span span) {
    if (span.start == span.end)
        return;
    Arena *arena = &lowering->unit->front->arena;
    void **place = map_place(arena, &lowering->block_spans, &lowering->at.block, sizeof(Block *));
    Spans *spans = *place ? *place : (*place = NEW(arena, Spans));
    if (spans->count < NAMES_AHEAD)
        PUSH(arena, *spans, span);
}

// Only what this edge alone leads to counts, but a case may fall through into the next.
static void add_what_follows(Phrase *phrase, const Lowering *lowering, const Block *block, bool is_case) {
    for (int step = 0; step < LONGEST_WAY; step++) {
        const Spans *spans = map_find(&lowering->block_spans, &block, sizeof(Block *));
        for (size_t i = 0; spans && i < spans->count; i++)
            add_span(phrase, lowering->unit, spans->items[i], NAMES_AHEAD);
        if (block->last->opcode != OP_JUMP)
            return;
        block = block->last->exit.edges[0].target;
        if (block->predecessors.count > 1 && !is_case)
            return;
    }
}

void describe_what_follows(Lowering *lowering) {
    FOR_EACH_BLOCK (block, lowering->function) {
        Instruction *ending = block->last;
        for (uint32_t i = 0; lowering->block_spans.count && ending->exit.edge_count > 1 && i < ending->exit.edge_count;
             i++) {
            Edge *edge = &ending->exit.edges[i];
            Phrase phrase = {.count = edge->words != NULL};
            text_add(&phrase.text, edge->words ? edge->words : "");
            add_role(&phrase, "then");
            add_what_follows(&phrase, lowering, edge->target, ending->opcode == OP_SWITCH);
            edge->words = finish_phrase(lowering->unit, &phrase);
        }
    }
}
