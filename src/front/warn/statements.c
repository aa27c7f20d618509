// Warnings about statements: values that go unused, misleading layout, and switches.
#include "warn.h"

#include <stdlib.h>
#include <string.h>

enum { TAB_WIDTH = 8 };

static const Entity *called_function(const Expression *value) {
    const Expression *callee = value->kind == EXPRESSION_CALL ? value->left : NULL;
    return callee && callee->kind == EXPRESSION_ADDRESS && callee->left->kind == EXPRESSION_ENTITY
               ? callee->left->entity
               : NULL;
}

// Assigning to a variable, or to a part of it, is not yet a use.
static void note_assignment(const Expression *target) {
    while (target->kind == EXPRESSION_MEMBER ||
           (target->kind == EXPRESSION_DEREFERENCE && target->left->kind == EXPRESSION_ELEMENT &&
            target->left->left->kind == EXPRESSION_ADDRESS))
        target = target->kind == EXPRESSION_MEMBER ? target->left : target->left->left->left;
    if (target->kind == EXPRESSION_ENTITY)
        target->entity->assignments++;
}

static bool only_computes(const Expression *value) {
    int written = value->written;
    if (written == TOKEN_AND || written == TOKEN_OR ||
        (value->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)))
        return false;
    return binary_precedence(written) > 0 || written == TOKEN_IDENTIFIER || written == TOKEN_NUMBER || written == '[' ||
           written == '.' || written == '!' || written == '~' || written == WRITTEN_PREFIX || written == KEYWORD_SIZEOF;
}

void check_discarded(Parser *parser, const Expression *value) {
    while (value->written == ',' && value->kind == EXPRESSION_COMMA)
        value = value->right;
    const Entity *function = called_function(value->type->kind == TYPE_VOID ? unconverted(value) : value);
    if (function && may_run(parser) && function->type->target->kind != TYPE_VOID &&
        (function->attributes.needs_use || (function->attributes.needs_use_or_cast && value->type->kind != TYPE_VOID)))
        warn_at(parser->front, WARNING_UNUSED_RESULT, value->position, "the result of '%s' must be used",
                function->name->text);
    if (value->kind == EXPRESSION_ASSIGN)
        note_assignment(value->left);
    if (value->type->kind != TYPE_VOID && only_computes(value) && !parser->at.unevaluated_depth)
        warn_at(parser->front, WARNING_UNUSED_VALUE, value->position, "this value is computed but not used");
}

void check_returned(Parser *parser, const Expression *value) {
    while ((value->kind == EXPRESSION_CONVERT && is_pointer(value->type)) || value->kind == EXPRESSION_ELEMENT)
        value = value->left;
    const Expression *object = value->kind == EXPRESSION_ADDRESS ? value->left : NULL;
    while (object && object->kind == EXPRESSION_MEMBER)
        object = object->left;
    if (object && object->kind == EXPRESSION_DEREFERENCE)
        check_returned(parser, object->left);
    if (object && object->kind == EXPRESSION_ENTITY && !object->entity->is_static)
        warn_at(parser->front, WARNING_RETURN_LOCAL_ADDRESS, value->position,
                "this returns the address of the local variable '%s'", object->entity->name->text);
}

// ---- Layout

static uint32_t indentation(const char *line) {
    uint32_t width = 0;
    for (; *line == ' ' || *line == '\t'; line++)
        width = *line == ' ' ? width + 1 : (width / TAB_WIDTH + 1) * TAB_WIDTH;
    return width;
}

static const char *line_of(const Token *token) { return token->text - (token->position.column - 1); }

static bool is_in_own_text(const Token *token, const Source *source) {
    return !token->position.expansion && token->position.source == source && !token->is_from_macro;
}

void check_indentation(Parser *parser, const Token *guard, const Token *body) {
    const Token *next = &parser->token;
    const Source *source = guard->position.source;
    if (!is_wanted(parser, WARNING_MISLEADING_INDENTATION) || body->kind == '{' || body->kind == ';' ||
        next->kind == '}' || next->kind == ';' || next->kind == KEYWORD_ELSE || next->kind == TOKEN_END ||
        !is_in_own_text(guard, source) || !is_in_own_text(body, source) || !is_in_own_text(next, source))
        return;
    uint32_t guarded = indentation(line_of(body));
    bool misleads = next->position.line == body->position.line
                        ? guard->starts_line || guard->position.line < body->position.line
                        : body->starts_line && next->starts_line && indentation(line_of(next)) == guarded &&
                              indentation(line_of(guard)) < guarded;
    // A directive or a line further left in between shows where the body ends.
    for (const char *line = body->text; misleads && (line = strchr(line, '\n')) && ++line < next->text;)
        misleads =
            line[strspn(line, " \t")] != '#' && (indentation(line) >= guarded || line[strspn(line, " \t")] == '\n');
    if (misleads && warn_at(parser->front, WARNING_MISLEADING_INDENTATION, guard->position,
                            "this '%s' does not guard the statement that is laid out as if it did", guard->name->text))
        note_at(next->position, "that statement is here");
}

void check_dangling_else(Parser *parser, const Statement *statement) {
    const Statement *inner = statement->body;
    while (inner->kind == STATEMENT_LOOP && !inner->tests_last)
        inner = inner->body;
    if (!statement->otherwise && inner->kind == STATEMENT_IF && inner->otherwise)
        warn_at(parser->front, WARNING_DANGLING_ELSE, statement->position,
                "the 'else' belongs to the inner 'if'; add braces");
}

// ---- Switches

static bool can_complete(const Statement *statement);

static bool may_not_return(const Expression *value) {
    for (; value; value = value->kind == EXPRESSION_COMMA ? value->left : NULL) {
        const Expression *last = unconverted(value->kind == EXPRESSION_COMMA ? value->right : value);
        const Entity *function = called_function(last);
        if ((function && (function->attributes.symbol_flags & SYMBOL_NORETURN)) ||
            (last->kind == EXPRESSION_BLOCK && (!can_complete(last->block) || may_not_return(last->left))) ||
            (last->kind == EXPRESSION_PRIMITIVE && last->opcode == OP_UNREACHABLE) ||
            (last->kind == EXPRESSION_CALL && !function && last->type->kind == TYPE_VOID &&
             last->left->kind != EXPRESSION_CONVERT) ||
            (last->kind == EXPRESSION_COMMA && last != value && may_not_return(last)) ||
            ((last->kind == EXPRESSION_AND || last->kind == EXPRESSION_OR) && may_not_return(last->right)) ||
            (last->kind == EXPRESSION_CONDITIONAL && (may_not_return(last->left) || may_not_return(last->right))))
            return true;
    }
    return false;
}

// 0 or 1 if the test is a constant, as is `!"message"` or `x && 0` in an assertion; otherwise -1.
static int known_truth(const Expression *test) {
    if (!test || is_constant(test))
        return !test || !ir_number_is_zero(test->type->machine, test->number);
    int decisive = test->kind == EXPRESSION_OR;
    if (test->kind == EXPRESSION_AND || test->kind == EXPRESSION_OR)
        return known_truth(test->right) == decisive || (is_constant(test->left) && known_truth(test->left) == decisive)
                   ? decisive
                   : -1;
    return -1;
}

static bool can_complete(const Statement *statement) {
    bool completes = true;
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        for (const Statement *inner = statement->body; inner; inner = inner->next)
            completes = inner->kind == STATEMENT_LABEL || (completes && can_complete(inner));
        return completes && !statement->is_annotation;
    case STATEMENT_EXPRESSION:
        return !statement->is_annotation && !may_not_return(statement->value);
    case STATEMENT_IF:
        for (; statement && statement->kind == STATEMENT_IF; statement = statement->otherwise) {
            int truth = known_truth(statement->value);
            if (truth && can_complete(statement->body))
                return true;
            if (truth == 1)
                return false;
        }
        return !statement || can_complete(statement);
    case STATEMENT_LOOP:
        return statement->end->is_used ||
               (known_truth(statement->value) != 1 && (!statement->tests_last || can_complete(statement->body)));
    case STATEMENT_SWITCH:
        return statement->end->is_used || !statement->label;
    default:
        return statement->kind == STATEMENT_DECLARATION || statement->kind == STATEMENT_ASM ||
               statement->kind == STATEMENT_FACT;
    }
}

bool may_be_fallen_into(const Parser *parser) {
    Position comment = parser->front->fallthrough_comment;
    return !is_wanted(parser, WARNING_FALLTHROUGH) || parser->token.position.expansion ||
           (comment.source == parser->previous_end.source && comment.line >= parser->previous_end.line);
}

static bool is_empty(const Statement *statement) {
    return !statement->is_annotation &&
           (statement->kind == STATEMENT_LABEL || (statement->kind == STATEMENT_EXPRESSION && !statement->value) ||
            (statement->kind == STATEMENT_BLOCK && !statement->body));
}

// Falling into a case that only leaves is harmless.
static bool only_leaves(const Statement *statement) {
    while (statement && (is_empty(statement) || statement->kind == STATEMENT_BLOCK))
        statement = is_empty(statement) ? statement->next : statement->body;
    return !statement || statement->kind == STATEMENT_GOTO ||
           (statement->kind == STATEMENT_RETURN && !statement->value);
}

static void check_fallthrough(Parser *parser, const Statement *body) {
    const Statement *last = NULL;
    bool is_reached = false;
    for (const Statement *statement = body; statement; statement = statement->next) {
        if (statement->kind == STATEMENT_LABEL) {
            if (last && is_reached && statement->label->must_be_jumped_to && !only_leaves(statement) &&
                warn_at(parser->front, WARNING_FALLTHROUGH, last->position, "this statement may fall through"))
                note_at(statement->position, "into this case");
            last = NULL;
            is_reached = true;
        } else if (!is_empty(statement)) {
            last = statement;
            is_reached = is_reached && can_complete(statement);
        }
    }
}

static int compare_with_case(const void *value, const void *element) {
    const Case *range = element;
    return (*(const Int128 *)value > range->high) - (*(const Int128 *)value < range->low);
}

static void check_enumerators(Parser *parser, const Statement *statement, const Type *type) {
    const Entities *enumerators = &type->record->enumerators;
    bool *is_named = NEW_ARRAY(parser->arena, bool, statement->cases.count);
    for (size_t i = 0; i < enumerators->count; i++) {
        const Entity *enumerator = enumerators->items[i];
        Int128 value = ir_wrap(statement->value->type->machine, enumerator->constant->number.integer);
        const Case *found = statement->cases.count ? bsearch(&value, statement->cases.items, statement->cases.count,
                                                             sizeof(Case), compare_with_case)
                                                   : NULL;
        if (found)
            is_named[found - statement->cases.items] = true;
        else if (!enumerator->attributes.is_unused && *enumerator->name->text != '_')
            warn_at(parser->front,
                    statement->label || !is_wanted(parser, WARNING_SWITCH) ? WARNING_SWITCH_ENUM : WARNING_SWITCH,
                    statement->position, "this switch does not handle '%s'", enumerator->name->text);
    }
    for (size_t i = 0; i < statement->cases.count; i++)
        if (!is_named[i])
            warn_at(parser->front, WARNING_SWITCH, statement->cases.items[i].label->position,
                    "this case is not a value of '%s'", type_text(parser->front, type));
}

void check_switch(Parser *parser, const Statement *statement, const Type *written_type) {
    if (!statement->label)
        warn_at(parser->front, WARNING_SWITCH_DEFAULT, statement->position, "this switch has no default");
    if (is_wanted(parser, WARNING_FALLTHROUGH) && statement->body->kind == STATEMENT_BLOCK)
        check_fallthrough(parser, statement->body->body);
    if ((is_wanted(parser, WARNING_SWITCH) || is_wanted(parser, WARNING_SWITCH_ENUM)) && written_type->record &&
        !is_constant(statement->value))
        check_enumerators(parser, statement, written_type);
}
