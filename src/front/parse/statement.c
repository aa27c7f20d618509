// Statements and labels.
#include "front/warn/warn.h"

#include <stdlib.h>

static Statement *parse_statement(Parser *parser);

Statement *new_statement(Parser *parser, StatementKind kind, Position position) {
    Statement *statement = NEW(parser->arena, Statement);
    statement->kind = kind;
    statement->cleanups = statement->outer_cleanups = parser->at.cleanups;
    statement->position = position;
    return statement;
}

static Label *new_label(Parser *parser, Name *name) {
    Label *label = NEW(parser->arena, Label);
    label->position = parser->token.position;
    label->cleanups = parser->at.cleanups;
    if ((label->name = name)) {
        PUSH(parser->arena, parser->labels, ((SavedLabel){label, name->label}));
        name->label = label;
    }
    return label;
}

static Label *parse_label_name(Parser *parser) {
    Name *name = at(parser, TOKEN_IDENTIFIER) ? parser->token.name : expect_identifier(parser);
    Label *label = name->label ? name->label : new_label(parser, name);
    advance(parser);
    return label;
}

Label *use_label(Parser *parser) {
    Label *label = parse_label_name(parser);
    label->is_used = true;
    return label;
}

Label *use_jump_target(Parser *parser) {
    Jump jump = {parser->token.position, .barrier = parser->at.barrier};
    jump.label = use_label(parser);
    PUSH(parser->arena, parser->jumps, jump);
    return jump.label;
}

void raise_barrier(Parser *parser, const char *description) {
    parser->at.barrier =
        arena_copy(parser->arena, &(ClosedScope){parser->at.barrier, description}, sizeof(ClosedScope));
}

static void check_jump(Parser *parser, Position position, const ClosedScope *from, const ClosedScope *to) {
    while (from && from != to)
        from = from->outer;
    if (from != to)
        error_at(parser->front, position, "this jumps into %s", to->description);
}

void finish_labels(Parser *parser) {
    for (size_t i = 0; i < parser->jumps.count; i++)
        check_jump(parser, parser->jumps.items[i].position, parser->jumps.items[i].barrier,
                   parser->jumps.items[i].label->barrier);
    for (size_t i = 0; i < parser->labels.count; i++) {
        const Label *label = parser->labels.items[i].label;
        if (label->is_used && !label->is_defined)
            error_at(parser->front, label->position, "label '%s' is not defined", label->name->text);
        else if (!label->is_used)
            warn_at(parser->front, WARNING_UNUSED_LABEL, label->position, "unused label '%s'", label->name->text);
        label->name->label = NULL;
    }
    parser->jumps.count = parser->labels.count = 0;
}

static Int128 parse_case_value(Parser *parser) {
    Int128 value = parse_integer_constant(parser);
    return parser->at.in_switch ? ir_wrap(parser->at.in_switch->value->type->machine, value) : 0;
}

// case: "case" constant ["..." constant] | "default"
static Label *parse_case(Parser *parser) {
    Statement *owner = parser->at.in_switch;
    Label *label = new_label(parser, NULL);
    if (!owner)
        reject(parser->front, label->position, "'%s' is not inside a switch", parser->token.name->text);
    check_jump(parser, label->position, parser->at.switch_barrier, parser->at.barrier);
    if (accept(parser, KEYWORD_DEFAULT)) {
        if (owner->label)
            error_at(parser->front, label->position, "this switch already has a default");
        return owner->label = label;
    }
    advance(parser);
    Case range = {.low = parse_case_value(parser), .label = label};
    range.high = accept(parser, TOKEN_ELLIPSIS) ? parse_case_value(parser) : range.low;
    if (range.low <= range.high)
        PUSH(parser->arena, owner->cases, range);
    return label;
}

static Statement *accept_label(Parser *parser) {
    bool is_case = at(parser, KEYWORD_CASE) || at(parser, KEYWORD_DEFAULT);
    if (!is_case && !(at(parser, TOKEN_IDENTIFIER) && peek(parser)->kind == ':'))
        return NULL;
    Statement *statement = new_statement(parser, STATEMENT_LABEL, parser->token.position);
    uint32_t start = span_start(parser) + at(parser, KEYWORD_CASE) * parser->front->options->keeps_words;
    bool must_be_jumped_to = is_case && !may_be_fallen_into(parser);
    Label *label = statement->label = is_case ? parse_case(parser) : parse_label_name(parser);
    label->must_be_jumped_to = must_be_jumped_to;
    statement->span = span_since(parser, start);
    if (label->is_defined)
        error_at(parser->front, statement->position, "duplicate label '%s'", label->name->text);
    label->is_defined = true;
    label->position = statement->position;
    label->barrier = parser->at.barrier;
    label->cleanups = parser->at.cleanups;
    expect(parser, ':');
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    label->is_used |= attributes.is_unused;
    return statement;
}

static bool at_declaration(Parser *parser) {
    if (at(parser, KEYWORD_EXTENSION))
        return starts_declaration(peek(parser));
    if (!at(parser, TOKEN_IDENTIFIER))
        return starts_declaration(&parser->token);
    // Two words in a row are a declaration with a misspelled type.
    return peek(parser)->kind != ':' && (starts_declaration(&parser->token) ||
                                         (!parser->token.name->ordinary && peek(parser)->kind == TOKEN_IDENTIFIER));
}

static void end_cleanups(Parser *parser, Statement *statement) {
    statement->cleanups = parser->at.cleanups;
    parser->at.cleanups = statement->outer_cleanups;
}

// block-item: label | declaration | statement
static Statement *parse_block_item(Parser *parser) {
    Statement *label = accept_label(parser);
    while (!label && at(parser, KEYWORD_EXTENSION) && peek(parser)->kind == KEYWORD_EXTENSION)
        advance(parser);
    if (label || !at_declaration(parser)) {
        Statement *statement = label ? label : parse_statement(parser);
        parser->at.follows_statement = true;
        return statement;
    }
    uint32_t start = span_start(parser);
    bool is_late = parser->at.follows_statement, is_extension = at(parser, KEYWORD_EXTENSION);
    Statement *declaration = parse_declaration(parser);
    parser->at.follows_statement = declaration && declaration->is_annotation;
    if (is_late && !is_extension && declaration && !declaration->is_annotation)
        warn_at(parser->front, WARNING_LATE_DECLARATION, declaration->position, "this declaration follows a statement");
    if (declaration)
        declaration->span = span_since(parser, start);
    return declaration;
}

// block: "{" {"__label__" name {"," name} ";"} {block-item} "}"
Statement *parse_block(Parser *parser, bool opens_scope) {
    Statement *block = new_statement(parser, STATEMENT_BLOCK, parser->token.position), **tail = &block->body;
    const ClosedScope *barrier = parser->at.barrier;
    Expression *outer_sizes = parser->pending_sizes;
    parser->pending_sizes = NULL;
    parser->at.follows_statement = false;
    expect(parser, '{');
    if ((block->is_scope = opens_scope))
        enter_scope(parser);
    size_t first_local = parser->labels.count;
    while (accept(parser, KEYWORD_LABEL)) {
        do
            new_label(parser, expect_identifier(parser));
        while (accept(parser, ','));
        expect(parser, ';');
    }
    size_t last_local = parser->labels.count;
    while (!at(parser, '}')) {
        if (at(parser, TOKEN_END))
            fatal_at(parser->front, block->position, "this '{' has no matching '}'");
        if ((*tail = parse_or_recover(parser, parse_block_item)))
            tail = &(*tail)->next;
    }
    *tail = take_flow_facts(parser, &(Statement){0});
    while (last_local-- > first_local)
        parser->labels.items[last_local].label->name->label = parser->labels.items[last_local].hidden;
    if (opens_scope)
        leave_scope(parser);
    parser->at.barrier = barrier;
    end_cleanups(parser, block);
    parser->pending_sizes = outer_sizes;
    parser->block_end = parser->token.position;
    advance(parser);
    return block;
}

static Expression *parse_test(Parser *parser) {
    Expression *test = parse_expression(parser);
    if (test->kind == EXPRESSION_ASSIGN && !test->has_parentheses)
        warn_at(parser->front, WARNING_PARENTHESES, test->position,
                "assignment used as a condition; did you mean '=='?");
    return make_condition(parser, test);
}

static Expression *parse_test_in_parentheses(Parser *parser) {
    expect(parser, '(');
    Expression *test = parse_test(parser);
    expect(parser, ')');
    return test;
}

// Since C99 it is a block even without braces, so a tag or an enumerator that it declares ends with it.
static Statement *parse_substatement(Parser *parser) {
    if (parser->front->options->standard < 1999 || at(parser, '{'))
        return parse_statement(parser);
    enter_scope(parser);
    Statement *statement = parse_statement(parser);
    leave_scope(parser);
    return statement;
}

// `is_skipped` says that a constant test keeps it from running.
static Statement *parse_guarded(Parser *parser, const Token *guard, bool is_skipped) {
    Token first = parser->token;
    parser->at.quiet_depth += is_skipped;
    Statement *body = parse_substatement(parser);
    parser->at.quiet_depth -= is_skipped;
    if (guard->kind != KEYWORD_DO)
        check_indentation(parser, guard, &first);
    return body;
}

static Expression *parse_discarded(Parser *parser) {
    Expression *value = parse_expression(parser);
    if (!parser->at.barrier || peek(parser)->kind != '}') // or it may be the value of a statement expression
        check_discarded(parser, value);
    return discard(parser, value);
}

// if: "if" "(" expression ")" statement ["else" statement]. A chain of else-ifs is not nesting.
static void parse_if(Parser *parser, Statement *statement, Token guard) {
    uint32_t chain = parser->at.chain;
    for (;; statement = statement->otherwise = new_statement(parser, STATEMENT_IF, parser->previous_end)) {
        statement->kind = STATEMENT_IF;
        statement->value = parse_test_in_parentheses(parser);
        statement->body = parse_guarded(parser, &guard, is_known_to_be(statement->value, false));
        guard = parser->token;
        if (!accept(parser, KEYWORD_ELSE)) {
            check_dangling_else(parser, statement);
            break;
        }
        if (parser->flow_facts.count || !accept(parser, KEYWORD_IF)) {
            statement->otherwise = parse_guarded(parser, &guard, is_known_to_be(statement->value, true));
            break;
        }
        if (++parser->at.chain > LONGEST_CHAIN)
            fatal_at(parser->front, parser->token.position, "more than %d else-ifs in a chain", LONGEST_CHAIN);
    }
    parser->at.chain = chain;
}

static void parse_loop_body(Parser *parser, Statement *loop, const Token *keyword) {
    Surroundings outer = parser->at;
    loop->kind = STATEMENT_LOOP;
    loop->label = new_label(parser, NULL);
    loop->end = new_label(parser, NULL);
    parser->at.loop = parser->at.breakable = loop;
    loop->body = parse_guarded(parser, keyword, false);
    parser->at = outer;
}

// for: "for" "(" (declaration | [expression] ";") [expression] ";" [expression] ")" statement
static void parse_for(Parser *parser, Statement *loop, const Token *keyword) {
    expect(parser, '(');
    if (at(parser, KEYWORD_STATIC) || at(parser, KEYWORD_EXTERN) || at(parser, KEYWORD_TYPEDEF))
        error_at(parser->front, parser->token.position, "a for loop can declare only automatic variables");
    if (at_declaration(parser)) {
        loop->otherwise = parse_declaration(parser);
    } else {
        loop->otherwise = new_statement(parser, STATEMENT_EXPRESSION, parser->token.position);
        loop->otherwise->value = at(parser, ';') ? NULL : parse_discarded(parser);
        expect(parser, ';');
    }
    loop->value = at(parser, ';') ? NULL : parse_test(parser);
    expect(parser, ';');
    loop->step = at(parser, ')') ? NULL : parse_discarded(parser);
    expect(parser, ')');
    parse_loop_body(parser, loop, keyword);
    end_cleanups(parser, loop);
}

static int compare_cases(const void *left, const void *right) {
    const Case *a = left, *b = right;
    return a->low != b->low ? (a->low > b->low) - (a->low < b->low)
                            : (int)(a->label->position.line - b->label->position.line);
}

// switch: "switch" "(" expression ")" statement
static void parse_switch(Parser *parser, Statement *statement) {
    expect(parser, '(');
    statement->kind = STATEMENT_SWITCH;
    Expression *written = parse_expression(parser);
    statement->value = promote(parser, written);
    if (!is_integer(statement->value->type))
        reject(parser->front, statement->value->position, "a switch needs an integer, not '%s'",
               type_text(parser->front, statement->value->type));
    expect(parser, ')');
    Surroundings outer = parser->at;
    statement->end = new_label(parser, NULL);
    parser->at.in_switch = parser->at.breakable = statement;
    parser->at.switch_barrier = parser->at.barrier;
    statement->body = parse_substatement(parser);
    parser->at = outer;
    Case *cases = statement->cases.items;
    if (cases)
        qsort(cases, statement->cases.count, sizeof *cases, compare_cases);
    for (size_t i = 1; i < statement->cases.count; i++) {
        if (cases[i].low <= cases[i - 1].high) {
            error_at(parser->front, cases[i].label->position, "duplicate case value");
            note_at(cases[i - 1].label->position, "the other case is here");
        }
    }
    check_switch(parser, statement, written->type);
}

// return: "return" [expression] ";"
static void parse_return(Parser *parser, Statement *statement) {
    const Entity *function = parser->function->entity;
    const Type *result = function->type->target;
    statement->kind = STATEMENT_RETURN;
    if (at(parser, ';')) {
        if (result->kind != TYPE_VOID && parser->front->options->standard >= 1999)
            warn_at(parser->front, WARNING_RETURN_MISMATCH, statement->position, "'%s' must return a value",
                    function->name->text);
    } else if (result->kind != TYPE_VOID) {
        statement->value = convert_as_if_assigned(parser, parse_expression(parser), result, "return");
        check_returned(parser, statement->value);
    } else {
        statement->value = discard(parser, parse_expression(parser));
        warn_at(parser->front, statement->value->type->kind == TYPE_VOID ? WARNING_PEDANTIC : WARNING_RETURN_MISMATCH,
                statement->position, "'%s' returns void, and so cannot return a value", function->name->text);
    }
    expect(parser, ';');
}

// goto: "goto" (name | "*" expression) ";"
static void parse_goto(Parser *parser, Statement *statement) {
    if (accept(parser, '*')) {
        statement->kind = STATEMENT_COMPUTED_GOTO;
        statement->value = value_of(parser, parse_expression(parser));
        if (!is_pointer(statement->value->type))
            error_at(parser->front, statement->position, "a computed goto needs a pointer");
    } else {
        statement->kind = STATEMENT_GOTO;
        statement->label = use_jump_target(parser);
    }
    expect(parser, ';');
}

static void parse_loop_jump(Parser *parser, Statement *statement, bool is_break) {
    const Statement *owner = is_break ? parser->at.breakable : parser->at.loop;
    if (!owner)
        reject(parser->front, statement->position,
               is_break ? "'break' is not inside a loop or switch" : "'continue' is not inside a loop");
    statement->kind = STATEMENT_GOTO;
    statement->label = is_break ? owner->end : owner->label;
    statement->label->is_used = true;
    expect(parser, ';');
}

static void parse_keyword_statement(Parser *parser, Statement *statement) {
    Token keyword = parser->token;
    advance(parser);
    switch (keyword.kind) {
    case KEYWORD_IF:
        parse_if(parser, statement, keyword);
        break;
    case KEYWORD_SWITCH:
        parse_switch(parser, statement);
        break;
    case KEYWORD_FOR:
        parse_for(parser, statement, &keyword);
        break;
    case KEYWORD_GOTO:
        parse_goto(parser, statement);
        break;
    case KEYWORD_RETURN:
        parse_return(parser, statement);
        break;
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE:
        parse_loop_jump(parser, statement, keyword.kind == KEYWORD_BREAK);
        break;
    case KEYWORD_WHILE:
        statement->value = parse_test_in_parentheses(parser);
        parse_loop_body(parser, statement, &keyword);
        break;
    case KEYWORD_DO:
        statement->tests_last = true;
        parse_loop_body(parser, statement, &keyword);
        expect(parser, KEYWORD_WHILE);
        statement->value = parse_test_in_parentheses(parser);
        expect(parser, ';');
        break;
    default:
        reject(parser->front, statement->position, "'else' without an 'if' before it");
    }
}

static Statement *parse_unlabelled(Parser *parser, Statement *statement) {
    if (at(parser, '{'))
        return parse_block(parser, true);
    if (at(parser, KEYWORD_ASM)) {
        parse_asm_statement(parser, statement);
    } else if (parser->token.kind >= KEYWORD_IF && parser->token.kind <= KEYWORD_RETURN) {
        const ClosedScope *barrier = parser->at.barrier;
        bool is_block = parser->front->options->standard >= 1999 || at(parser, KEYWORD_FOR);
        if (is_block)
            enter_scope(parser);
        parse_keyword_statement(parser, statement);
        if (is_block)
            leave_scope(parser);
        parser->at.barrier = barrier;
    } else {
        statement->is_annotation = at(parser, KEYWORD_ATTRIBUTE);
        parse_attributes(parser, &(Attributes){0});
        statement->value = at(parser, ';') ? NULL : parse_discarded(parser);
        expect(parser, ';');
    }
    return statement;
}

// statement: {label} (block | if | switch | while | do | for | goto | continue | break | return | asm | [expression]
// ";")
static Statement *parse_statement(Parser *parser) {
    enter_nesting(parser);
    Statement *first = NULL, **tail = &first;
    while ((*tail = accept_label(parser)))
        tail = &(*tail)->next;
    Statement *statement = new_statement(parser, STATEMENT_EXPRESSION, parser->token.position);
    for (*tail = take_flow_facts(parser, statement); *tail;)
        tail = &(*tail)->next;
    uint32_t start = span_start(parser);
    statement = *tail = parse_unlabelled(parser, statement);
    note_statement_end(parser, statement);
    if (!statement->body && statement->kind != STATEMENT_BLOCK)
        statement->span = span_since(parser, start);
    if (first != statement) {
        statement = new_statement(parser, STATEMENT_BLOCK, first->position);
        statement->body = first;
    }
    leave_nesting(parser);
    return statement;
}
